"""Print all the benchmarks as Markdown tables: `make bench`. Run it on an idle machine."""

from benchmarks import files, inspection, kernels, logs, notebooks, origins, scaling

for benchmark in (kernels, notebooks, origins, inspection, logs, files, scaling):
    benchmark.main()
    print()
