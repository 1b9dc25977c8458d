import pytest

from cntk_nbhelp.upgrade.sources import shared_era, upgrade_sources

C = "import cntk as C\n"
MODEL = C + "z = C.layers.Dense(2)(x)\n"

CONVERTED = {
    "a module": ("from cntk.learner import sgd  # why", "from cntk.learners import sgd  # why"),
    "stars that become one": (
        "from cntk.blocks import *\nfrom cntk.layers import *\nfrom cntk.models import *\nDense(2)",
        "from cntk.layers import *\nDense(2)",
    ),
    "an unused import with no successor": ("from cntk import Trainer, cntk_device", "from cntk import Trainer"),
    "a random crop": (
        C + "C.io.ImageDeserializer.crop(crop_type='Random', ratio=0.8)",
        C + "C.io.transforms.crop(crop_type='randomside', side_ratio=0.8)",
    ),
    "a module's alias": ("import cntk.learner as L\nL.adam_sgd(p)", "import cntk.learners as L\nL.fsadagrad(p)"),
    "a variable that holds a module": (C + "L = C.layers\nL.LayerStack(n, f)", C + "L = C.layers\nL.For(range(n), f)"),
    "an import and its uses": (
        "from cntk.device import cpu, set_default_device\nset_default_device(cpu())",
        "from cntk.device import cpu, try_set_default_device\ntry_set_default_device(cpu())",
    ),
    "an import that splits": (
        "def f():\n    from cntk.ops import (relu,  # one\n        squared_error, tanh)",
        "def f():\n    from cntk.ops import (relu,  # one\n        tanh)\n    from cntk.losses import squared_error",
    ),
    "an import on the line of an if": (
        "if a: from cntk import relu, StreamDef",
        "if a: from cntk import relu; from cntk.io import StreamDef",
    ),
    "a new name that the user has taken": (
        "from cntk import placeholder_variable\nplaceholder = placeholder_variable()",
        "from cntk import placeholder as placeholder_variable\nplaceholder = placeholder_variable()",
    ),
    "a name that a star no longer gives": (
        "from cntk import *\nProgressPrinter(); past_value(x)",
        "from cntk import *\nfrom cntk.logging import ProgressPrinter\nProgressPrinter(); sequence.past_value(x)",
    ),
    "a function that became a method": (
        "from cntk import save_model, relu\nsave_model(a + b, 'f')",
        "from cntk import relu\n(a + b).save('f')",
    ),
    "old names inside each other": (
        C + "C.save_model(C.reduce_log_sum(x), 'f')",
        C + "C.reduce_log_sum_exp(x).save('f')",
    ),
    "a method": (MODEL + "z.save_model('f')", MODEL + "z.save('f')"),
    "the published Adam": (C + "C.adam_sgd(p, f(), m, low_memory=False)", C + "C.learners.adam(p, f(), m)"),
    "a trainer": (C + "C.Trainer(z, (a + b), e, C.sgd(p, f()))", C + "C.Trainer(z, ((a + b), e), C.sgd(p, f()))"),
    "arguments in parentheses": (
        C + "C.splice([(a), C.reduce_log_sum(b),], (0))",
        C + "C.splice((a), C.reduce_log_sum_exp(b), axis=(0))",
    ),
    "a branch that is switched off": (
        "if False:\n    from cntk import reduce_log_sum\nreduce_log_sum(x)",
        "if False:\n    from cntk import reduce_log_sum_exp\nreduce_log_sum_exp(x)",
    ),
    "a function above a later namesake": (
        C + "def f(x): return C.reduce_log_sum(x)\nf(x)\nC = 3",
        C + "def f(x): return C.reduce_log_sum_exp(x)\nf(x)\nC = 3",
    ),
    "a minibatch's value": (
        C + "def f(source): return source.next_minibatch(4)[x].value",
        C + "def f(source): return source.next_minibatch(4)[x].asarray()",
    ),
    "a list to splice": (C + "xs = [a, b]\nC.splice(xs, 0)", C + "xs = [a, b]\nC.splice(*xs, axis=0)"),
    "a reader's second argument": (
        C + "C.MinibatchSource(d, False, epoch_size=9)",
        C + "C.io.MinibatchSource(d, randomize=False, max_samples=9)",
    ),
    "a new name that another star may give": (
        "from pylab import *\nfrom cntk.graph import output_function_graph\nplot(x)",
        "from pylab import *\nfrom cntk.logging.graph import plot as output_function_graph\nplot(x)",
    ),
    "two axes to swap": (C + "C.transpose(x, 0, 1)", C + "C.swapaxes(x, 0, 1)"),
    "a window in samples": (
        C + "C.io.MinibatchSource(d, randomization_window=9, sample_based_randomization_window=True)",
        C + "C.io.MinibatchSource(d, randomization_window_in_samples=9, randomization_window_in_chunks=0)",
    ),
    "the inputs of a recurrence": (
        C + "x = C.Input(3)\ny = C.input_variable(2, dynamic_axes=[b])\nC.layers.Recurrence(f)(x)",
        C + "x = C.sequence.input_variable(3)\ny = C.input_variable(2, dynamic_axes=[b])\nC.layers.Recurrence(f)(x)",
    ),
    "code between magics": (
        C + "%matplotlib inline\n!ls\n%time C.reduce_log_sum(x)",
        C + "%matplotlib inline\n!ls\n%time C.reduce_log_sum_exp(x)",
    ),
    "Python 2": (C + "if a: print 'é', C.reduce_log_sum(x)", C + "if a: print 'é', C.reduce_log_sum_exp(x)"),
}

B = "import cntk as C\nimport cntk.learner\n"
N = "import cntk as C\nimport cntk.learners\n"
EARLY, LATE = "C.Trainer(z, a, b, [C.sgd(p, f())])\n", "C.Trainer(z, (a, b), [C.sgd(p, f())])\n"
SAMPLE = "C.learners.learning_parameter_schedule_per_sample"
OUT = "out = z.eval({x: X})\n"

CONVERTED.update(
    {
        "a bare rate": (B + "r = 0.1\nr /= 4\nC.sgd(p, r)", N + f"r = 0.1\nr /= 4\nC.sgd(p, {SAMPLE}(r))"),
        "a bare momentum": (
            B + "C.nesterov(p, lr=[0.1] * 2, momentum=0.9)",
            N + f"C.nesterov(p, lr={SAMPLE}([0.1] * 2), momentum=C.learners.momentum_schedule_per_sample(0.9))",
        ),
        "a bare rate beside later forms": (B + LATE + "C.sgd(p, 0.1)", N + LATE + "C.sgd(p, 0.1)"),
        "a schedule with no unit": (
            B + "C.learning_rate_schedule([1, 2], 50)",
            N + "C.learning_rate_schedule([1, 2], epoch_size=50, unit=C.learners.UnitType.sample)",
        ),
        "a setting that is named like a unit": (
            B + "C.learning_rate_schedule(r, args.minibatch, C.UnitType.sample)",
            N + "C.learning_rate_schedule(r, C.UnitType.sample, args.minibatch)",
        ),
        "the variance's momentum": (
            C + "C.adam_sgd(p, f(), f(), g())",
            C + "C.learners.fsadagrad(p, f(), f(), variance_momentum=g())",
        ),
        "gaussian": (C + "C.gaussian(1, scale=2)", C + "C.initializer.he_normal(output_rank=1, scale=0.1414 * 2)"),
        "a step": (C + "f = C.layers.LSTM(3)\nf(x, (h, c))", C + "f = C.layers.LSTM(3)\nf(h, c, x)"),
        "an initializer in second place": (
            C + "C.layers.Dense(3, C.he_normal(), f)",
            C + "C.layers.Dense(3, init=C.he_normal(), activation=f)",
        ),
        "a leading axis": (B + OUT + "out[0, :5, :]; out[0]; out[0, :, :]", N + OUT + "out[:5, :]; out; out"),
        "a middle axis": (
            B + OUT + "out[:, 0, 1]; [row[0] for row in out]; out.argmax(axis=2)[i][0]",
            N + OUT + "out[:, 1]; [row for row in out]; out.argmax(axis=1)[i]",
        ),
        "one sample through a function": (
            B + "def f(s): return z.eval([s])\nf(s)[0][0][1]; f(s)[0]",
            N + "def f(s): return z.eval([s])\nf(s)[0][1]; f(s)",
        ),
        "the whole batch in an early beta": (C + EARLY + OUT + "out[0]", C + LATE + OUT + "out"),
        "the first sample in a late beta": (B + LATE + OUT + "out[0]", N + LATE + OUT + "out[0]"),
        "the number of samples": (B + OUT + "out[0, :2]; out.shape[1]", N + OUT + "out[:2]; out.shape[0]"),
        "a rate that a helper is given": (
            B + "def f(rate): C.sgd(p, rate)",
            N + "def f(rate): C.sgd(p, rate, minibatch_size=1)",
        ),
        "NumPy's sum": (
            "from numpy import *\nfrom cntk import *\nsum(a, axis=0)",
            "from numpy import *\nfrom cntk import *\nfrom numpy import sum\nsum(a, axis=0)",
        ),
        "columns": (B + OUT + "out[:, 0]; out[:, 1]", N + OUT + "out[:, 0]; out[:, 1]"),
        "a one-hot batch": (B + "C.one_hot(a.reshape(1, n), 5)", N + "C.Value.one_hot(a.reshape(n, 1), 5)"),
        "hidden names": (
            "import random\nfrom cntk import *\nsum(a); random.seed(1)",
            "import random\nfrom cntk import *\nfrom builtins import sum\nimport random\nsum(a); random.seed(1)",
        ),
        "an import that may not run": (
            C + "if a:\n    import cntk\nC.ops.squared_error(a, b)\nfrom cntk.ops import relu",
            C + "if a:\n    import cntk\nC.losses.squared_error(a, b)\nfrom cntk.ops import relu",
        ),
        "a star that may not be enough": (
            "from cntk.ops import *\nif a:\n    import cntk\nsquared_error(a, b)",
            "from cntk.ops import *\nfrom cntk.losses import squared_error\n"
            "if a:\n    import cntk\nsquared_error(a, b)",
        ),
        "a star above a magic": (
            "from cntk.utils import *\n%matplotlib inline\nget_train_loss(t); ProgressPrinter(); squared_error(a, b)",
            "from cntk.logging import *\nfrom cntk.losses import squared_error\n%matplotlib inline\n"
            "t.previous_minibatch_loss_average; ProgressPrinter(); squared_error(a, b)",
        ),
        "a label on the output's axes": (
            B + "x = C.input_variable(1)\nz = C.sequence.last(x)\nC.input_variable(1, dynamic_axes=z.dynamic_axes)",
            N + "x = C.sequence.input_variable(1)\nz = C.sequence.last(x)\n"
            "C.input_variable(1, dynamic_axes=z.dynamic_axes)",
        ),
    }
)

P2 = "import cPickle\n"
NUMBERS = "import numpy as np\nfrom numpy import size as count\nfrom data import X\n"
CONVERTED.update(
    {
        "a result that shares a function": (
            C + EARLY + "def top(p): return p[0]\ntop(z.eval(X)); top(Y)",
            C + LATE + "def top(p): return p[0]\ntop(z.eval(X)[None]); top(Y)",
        ),
        "a result that shares a name": (
            B + LATE + "out = Y\nif a: out = z.eval(X)\nout[:, 0]",
            N + LATE + "out = Y\nif a: out = z.eval(X)[:, None]\nout[:, 0]",
        ),
        "an index after a reduction": (
            C + EARLY + OUT + "out.mean(axis=1)[0]",
            C + LATE + "out = z.eval({x: X})[None]\nout.mean(axis=1)[0]",
        ),
        "results in a list": (
            C + EARLY + "r = []\nr.append(z.eval(X))\nfor o, y in zip(r, Y): o[0]",
            C + LATE + "r = []\nr.append(z.eval(X))\nfor o, y in zip(r, Y): o",
        ),
        "results that are joined": (
            "import numpy\n" + C + EARLY + "numpy.concatenate([z.eval(b) for b in X], axis=1)[0]",
            "import numpy\n" + C + LATE + "numpy.concatenate([z.eval(b) for b in X], axis=0)",
        ),
        "results in an array": (
            "import numpy\n" + C + EARLY + "numpy.array([z.eval([s]) for s in X])[:, 0, 0, 1]",
            "import numpy\n" + C + LATE + "numpy.array([z.eval([s]) for s in X])[:, 0, 1]",
        ),
        "the order of padded axes": (
            B + "C.convolution(k, x, auto_padding=[True, True, False]); C.pooling(x, m, s, t, [True, True])",
            N + "C.convolution(k, x, auto_padding=[False, True, True]); C.pooling(x, m, s, t, [True, True])",
        ),
        "a result of forward": (
            C + EARLY + "_, d = z.forward(X)\nd[z.output][0]",
            C + LATE + "_, d = z.forward(X)\nd[z.output]",
        ),
        "a result beside a label with its own axes": (
            C + EARLY + "x = C.input_variable(3)\nC.input_variable(2, dynamic_axes=[b])\nC.relu(x).eval(X)[0]",
            C + LATE + "x = C.input_variable(3)\nC.input_variable(2, dynamic_axes=[b])\nC.relu(x).eval(X)",
        ),
        "sequences as one array": (
            "import numpy\n" + C + EARLY + "C.layers.Recurrence(f)(x).eval(X)[0, -1]",
            "import numpy\n" + C + LATE + "numpy.asarray(C.layers.Recurrence(f)(x).eval(X))[0, -1]",
        ),
        "whole numbers in Python 2": (
            P2 + "n, k = X.shape\nn /= 2\ndef f(a, b=2): return a / b\nf(n); f(len(X), k); n / 2.0; X.mean() / n",
            P2 + "n, k = X.shape\nn //= 2\ndef f(a, b=2): return a // b\nf(n); f(len(X), k); n / 2.0; X.mean() / n",
        ),
        "sizes that are a library's": (
            P2 + NUMBERS + "a = np.ones(4)\na.size / 2; count(a) / 2; X.shape[0] / 2; a.astype('int32')[0] / 2",
            P2 + NUMBERS + "a = np.ones(4)\na.size // 2; count(a) // 2; X.shape[0] // 2; a.astype('int32')[0] // 2",
        ),
        "a dict that its loop changes": (
            P2 + "e = d\nfor k in d.keys(): del a[k], e[k]\nfor k in s.d.keys(): s.d.pop(k)",
            P2 + "e = d\nfor k in list(d.keys()): del a[k], e[k]\nfor k in list(s.d.keys()): s.d.pop(k)",
        ),
        "a function that is named like one that reads once": (
            P2 + "def update(p): return p[0]\nupdate(zip(a, b))",
            P2 + "def update(p): return p[0]\nupdate(list(zip(a, b)))",
        ),
        "a division among Python 2's syntax": (
            "f = lambda (a, b): len(a) / 2 <> 0777L\nraise E, `f`",
            "f = lambda (a, b): len(a) // 2 <> 0777L\nraise E, `f`",
        ),
        "an iterator that is used up": (
            "p = zip(a, b)\nfor e in r:\n    for x in p: f(x)",
            "p = list(zip(a, b))\nfor e in r:\n    for x in p: f(x)",
        ),
        "an iterator's class": (
            "class A:\n    def __iter__(s): pass\n    def next(s): pass",
            "class A:\n    def __iter__(s): pass\n    def next(s): pass\n    __next__ = next",
        ),
        "tabs among spaces": (
            C + "if a:\n        b\n\tC.reduce_log_sum(c)",
            C + "if a:\n        b\n        C.reduce_log_sum_exp(c)",
        ),
        "None as the least number": (
            P2 + "a = None\nb = None\nif x > a or b is None or x < b: f()",
            P2 + "a = float('-inf')\nb = None\nif x > a or b is None or x < b: f()",
        ),
        "Python 2's lists": (
            P2 + "pairs = zip(a, b)\nfor x in zip(a, b): map(f, d.keys())",
            P2 + "pairs = list(zip(a, b))\nfor x in zip(a, b): list(map(f, d.keys()))",
        ),
    }
)

UNTOUCHED = {
    "a division in Python 3": "7 / 2; 'print x'; series.iteritems()",
    "a fallback for Python 2": "try: import cPickle\nexcept ImportError: pass\nxrange = range\nxrange(7 / 2)",
    "a division from the future": "from __future__ import division\n" + P2 + "7 / 2",
    "a total of floats": P2 + "t = 0\nfor a in b: t += a.mean()\nt / 2",
    "floats of a library": P2 + "import math\nfrom math import sqrt as root\nmath.pi / 2; root(a) / 2; np.exp(a) / 2",
    "a loop that changes another dict": P2 + "for k in d.keys(): del old[k], old[d[k]]; odd.pop(k)",
    "a member that the program sets": C + "C.my_seed = 1\nprint(C.my_seed)",
    "today's rate and result": C + "C.sgd(p, 0.1)\n" + OUT + "out[0]",
    "CNTK's own sum": "from cntk import *\nsum(a, b)",
    "the user's function": "from cntk.layers import *\ndef Input(n): pass\nInput(3)",
    "a parameter": "from cntk import *\ndef f(past_value): return past_value(1)",
    "another library's name": "from cntk.layers import *\nfrom keras.layers import Input\nInput(3)",
    "another library's method": C + "import xgboost\nxgboost.train(d).save_model('f')",
    "the user's method": C + "class A:\n    def save_model(self): pass\ndef f(a): a.save_model()",
    "a rebound alias": C + "C = Config()\nC.past_value",
    "a variable that is never set": "from cntk import *\nlearner.reset(); graph.add(1)",
    "strings and comments": C + "'C.past_value'  # C.past_value",
    "a trainer with a printer": C + "C.Trainer(z, loss, C.sgd(p, r), printer)",
    "inputs of today": C + "x = C.input_variable(3)\nC.layers.Recurrence(f)",
    "a cell that is meant to fail": "%%cntk_expect name-removed\nimport cntk.learner",
}

LEFT = {
    "no successor": ("from cntk.io import ReaderConfig\nReaderConfig([])", 2, "MinibatchSource"),
    "never there": (C + "\nC.layers.Transformer()", 3, "Transformer"),
    "a rival star": ("from keras.layers import *\nfrom cntk.layers import *\nInput(3)", 3, "another `import *`"),
    "an unknown receiver": (C + "def f(model): model.save_model('f')", 2, "If `model` is a CNTK model"),
    "an unclear trainer": (C + "def f(a, b): C.Trainer(z, loss, a, b)", 2, "If `a` is a metric"),
    "shifted arguments": ("from cntk.layers import Deconvolution\nDeconvolution(s, 1, 8)", 2, "by name"),
    "a keyword with no successor": (C + "C.convolution(w, x, lower_pad=p)", 2, "cntk.pad"),
    "a magic's line": (C + "%timeit C.past_value(x); C.adam_sgd(p)", 2, "adam_sgd"),
    "tabs and spaces": ("if a:\n    b\n\tc", 3, "mixes tabs and spaces"),
    "too deep": (C + "x = " + "-" * 900 + "1", 1, "nested too deeply"),
    "not Python": (C + "try: pass\nexcept E e: pass", 3, "not valid Python 3"),
    "Python 2's syntax": (C + "try: pass\nexcept E, e: pass", 3, "Python 2's syntax"),
    "a division of unknown numbers": (P2 + "a / 2", 2, "write `//`"),
    "a division by callers who differ": (P2 + "def f(a): return a / 2\nf(1); f(0.5)", 2, "write `//`"),
    "a module's setting": (P2 + "import cfg\ncfg.size / 2", 3, "write `//`"),
    "a module's setting beside a namesake": (P2 + "import cfg\na.size = 3\ncfg.size / 2", 4, "write `//`"),
    "an imported setting": (P2 + "from cfg import size\nsize / 2", 3, "write `//`"),
    "a module's function": (P2 + "import cfg\ncfg.argmax() / 2", 3, "write `//`"),
    "the size of an unknown object": (P2 + "def f(args): return args.size / 2", 2, "write `//`"),
    "a shape that is one number": (P2 + "def f(args): return args.shape / 2", 2, "write `//`"),
    "a setting that is named like a float": (P2 + "def f(args): return args.mean / 2", 2, "write `//`"),
    "a function that is passed in": (P2 + "def f(size): return size() / 2", 2, "write `//`"),
    "a type that is not known": (P2 + "def f(a, point_type): return a.astype(point_type) / 2", 2, "write `//`"),
    "a tally that is divided": (P2 + "c = 0\nfor a in b: c += 1\nc / len(b)", 4, "write `//`"),
    "an item of a list that is filled": (P2 + "c = [0]\nc[0] = a\nc[0] / 2", 4, "write `//`"),
}


@pytest.mark.parametrize(("old", "new"), CONVERTED.values(), ids=CONVERTED)
def test_converts_once(old, new):
    assert upgrade_sources([old]).sources == [new]
    assert upgrade_sources([new]).sources == [new]


@pytest.mark.parametrize("source", UNTOUCHED.values(), ids=UNTOUCHED)
def test_leaves_alone(source):
    result = upgrade_sources([source])
    assert (result.sources, result.remarks) == ([source], [])


@pytest.mark.parametrize(("source", "line", "words"), LEFT.values(), ids=LEFT)
def test_lists_what_it_cannot_convert(source, line, words):
    result = upgrade_sources([source])
    assert result.sources == [source]
    assert any(remark.is_left and remark.line == line and words in remark.text for remark in result.remarks)


def test_leaves_an_index_that_the_era_does_not_decide():
    (remark,) = upgrade_sources([B + OUT + "out[0]"]).remarks
    assert remark.is_left
    assert "keeps only the first sample" in remark.text


@pytest.mark.parametrize("use", ["len(out)", "_, n, k = out.shape", "(a,) = out", "f(out.T)", "def g(): return out"])
def test_lists_a_use_of_a_result_that_it_cannot_mend(use):
    (remark,) = upgrade_sources([C + EARLY + OUT + use]).remarks
    assert (remark.is_left, remark.line) == (True, 4)


def test_only_lists_an_index_in_code_that_may_be_later_than_the_betas():
    result = upgrade_sources([C + "C.device.set_default_device(d)\nx = C.input_variable(2)", OUT + "out[:, 0]"])
    assert result.sources[1] == OUT + "out[:, 0]"
    assert [(remark.is_left, remark.line) for remark in result.remarks] == [(True, 2)]


def test_takes_the_era_from_a_helper_module():
    notebook = [OUT + "out[0]"]
    assert upgrade_sources(notebook, shared_era([notebook, [C + EARLY]])).sources == [OUT + "out"]


def test_follows_imports_and_shadowing_across_cells():
    cells = ["from cntk import reduce_log_sum", "a = reduce_log_sum(x)", "reduce_log_sum = max", "reduce_log_sum(x)"]
    assert upgrade_sources(cells).sources == [
        "from cntk import reduce_log_sum_exp",
        "a = reduce_log_sum_exp(x)",
        *cells[2:],
    ]


def test_keeps_old_names_for_a_cell_that_it_cannot_read():
    result = upgrade_sources(["from cntk import reduce_log_sum", "reduce_log_sum(x) ur''"])
    assert result.sources[0] == "from cntk import reduce_log_sum_exp as reduce_log_sum"


def test_says_when_it_cannot_know_whether_an_input_holds_sequences():
    result = upgrade_sources(["from cntk.layers import Input", "x = Input(3)"])
    assert result.sources[1] == "x = input_variable(3)"
    assert [(remark.cell, "sequence axis" in remark.text) for remark in result.remarks] == [(1, True)]


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ("C.relu(x)", "2.0"),
        ("C.pad(C.top_k(x))", "2.4"),
        ("C.reduce_sum(x, keepdims=False)", "2.6"),
        ("np.tan(x)", "2.0"),
    ],
)
def test_reports_the_oldest_release_needed(code, release):
    assert upgrade_sources([C + code]).oldest_release == release


@pytest.mark.parametrize(("module", "is_cntks"), [("nets", True), ("tensorflow", False)])
def test_a_model_that_a_helper_module_builds_loses_the_extra_axis_too(module, is_cntks):
    helper = "from cntk.learner import sgd\nfrom cntk import Trainer\nTrainer(z, loss, metric, [sgd(p, 0.1)])"
    notebook = C + f"from {module} import build\nx = C.input_variable(2)\nscores = build(x).eval({{x: [X]}})[0]"
    (upgraded,) = upgrade_sources([notebook], related=shared_era([[notebook], [helper]])).sources
    assert upgraded.endswith("[X]})" if is_cntks else "[0]")
