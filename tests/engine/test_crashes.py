"""Which cause is named for a dead kernel, from its source and its last frames alone."""

import contextlib

import pytest

from cntk_nbhelp.capture.live_failure import running_platform
from cntk_nbhelp.catalog import bundled
from cntk_nbhelp.context.crash import CrashContext, DeadFrame
from cntk_nbhelp.engine.crashes import diagnose_crash
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell

SEGV, FPE, ABRT = "Segmentation fault", "Floating point exception", "Aborted"


def crash_of(source, signal="", function="forward", sizes=None):
    """Died in CNTK's `function`, on the last line."""
    history = Notebook()
    for number, text in enumerate(source.split("\n--\n"), 1):
        history.add(Cell(text, number))
    last = history.runs[-1]
    frames = [
        DeadFrame("<cell>", last.source.count("\n") + 1, "<module>", last),
        DeadFrame("/lib/cntk/ops/functions.py", 1, function, None),
    ]
    return CrashContext(history, sizes or {}, 10, signal, frames, "", running_platform())


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("options = dict(width=8)\nsize = min(50, options['width'] // 16)", 0),
        ("x = input_variable((2, 6))\nrows, columns = x.shape\nsize = columns", 6),
        ("for index, size in enumerate([4, 2]):\n    pass", 2),
        ("for size in [4, 2]:\n    break", None),
        ("def half(n, exact):\n    if exact:\n        return n / 2\n    return n // 2\nsize = half(5, False)", 2),
        ("size = 3\nif size > 5:\n    size = 5", 3),
        ("size = size + 1", None),
    ],
)
def test_a_size_is_worked_out_from_the_source(source, value):
    ctx = crash_of(source + "\nsize")
    found = ctx.value(list(ctx.failing.statement.find("name"))[-1])
    assert (found if type(found) is int else None) == value


def test_a_recorded_size_counts_unless_the_fatal_cell_set_it_again():
    for fatal, value in (("size", 7), ("size = 2\nsize", 2)):
        ctx = crash_of(f"size = measure()\n--\n{fatal}", sizes={"size": 7})
        assert ctx.value(list(ctx.failing.statement.find("name"))[-1]) == value


@pytest.mark.parametrize(
    ("entry_id", "signal", "function", "source", "mention"),
    [
        (
            "splice-without-operands",
            SEGV,
            "splice",
            "from cntk import splice as join\nparts = []\njoin(*parts)",
            "`parts`",
        ),
        ("zero-data-partitions", FPE, "next_minibatch", "fetch = reader.next_minibatch\nfetch(*options)", "probably"),
        (
            "reshape-to-size-zero",
            FPE,
            "clone",
            "def flat(t, rows=0):\n    return reshape(t, (rows, -1))\nnet(x)",
            "probably",
        ),
        ("layer-of-size-zero", FPE, "forward", "net = [Dense(n) for n in (4, 0, 2)]\nz.eval(X)", "`Dense(n)`"),
        (
            "onnx-loaded-without-format",
            ABRT,
            "load_model",
            "kind = ModelFormat.CNTKv2\nload_model('a.onnx', format=kind)",
            "`a.onnx`",
        ),
        ("kernel-crashed", ABRT, "load_model", "kind = ModelFormat.ONNX\nload_model('a.onnx', format=kind)", "aborted"),
        ("kernel-crashed", FPE, "next_minibatch", "reader.next_minibatch(4)", "floating point"),
        ("graph-too-deep", SEGV, "forward", "for _ in range(3000):\n    h = tanh(h + 1)\nh.eval(X)", "3,000 times"),
        (
            "sparse-index-far-out-of-range",
            SEGV,
            "forward",
            "m = csr_matrix(A)\nm.indices += shift\nz.eval(m)",
            "`m.indices`",
        ),
        (
            "loop-without-delay",
            SEGV,
            "forward",
            "p = placeholder()\nh = x + p\nh.replace_placeholder(h)\nh.eval(X)",
            "`h`",
        ),
    ],
)
def test_the_cause_is_named(entry_id, signal, function, source, mention):
    card = diagnose_crash(crash_of(source, signal, function), bundled(), contextlib.ExitStack)
    assert card.id == entry_id
    assert mention in " ".join([card.title, card.cause, *card.evidence])


@pytest.mark.parametrize("library", ["/envs/cntk/lib/python3.6/site-packages", r"C:\envs\cntk\Lib\site-packages"])
def test_an_environment_named_cntk_does_not_make_every_library_cntks(library):
    ctx = crash_of("f()")
    ctx.frames = [
        ctx.frames[0],
        DeadFrame(f"{library}/cntk/core.py", 1, "create", None),
        DeadFrame(f"{library}/numpy/core/numeric.py", 1, "asarray", None),
    ]
    assert ctx.cntk_functions == ["create"]
