"""Setup runs this inside a new environment. It fails unless that can be a kernel and CNTK trains in it."""

import importlib
import sys

from cntk_nbhelp.catalog import bundled

STEPS = 50


def main(version: str) -> None:
    for module in ("ipykernel.kernelapp", "ipywidgets", "parso", "executing"):
        importlib.import_module(module)
    bundled()  # This fills the catalog's cache, so that the first card comes as quickly as later ones.

    import cntk
    import numpy

    if cntk.__version__ != version:
        sys.exit(f"The environment holds CNTK {cntk.__version__}, not {version}.")
    features, labels = cntk.input_variable(2), cntk.input_variable(2)
    model = cntk.layers.Dense(2)(features)
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.5))
    trainer = cntk.Trainer(model, (cntk.cross_entropy_with_softmax(model, labels), None), [learner])
    data = numpy.eye(2, dtype=numpy.float32)
    losses = []
    for _ in range(STEPS):
        trainer.train_minibatch({features: data, labels: data})
        losses.append(trainer.previous_minibatch_loss_average)
    if not losses[-1] < losses[0] / 2:
        sys.exit(f"CNTK does not learn: the loss went from {losses[0]} to {losses[-1]}.")


if __name__ == "__main__":
    main(sys.argv[1])
