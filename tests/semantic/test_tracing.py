import pytest

from cntk_nbhelp.semantic.imports import spell
from cntk_nbhelp.semantic.uses import other_uses
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.code import Code
from tests.programs import program_of, used


@pytest.mark.parametrize(
    ("cells", "origin"),
    [
        (["n = 4", "m = n", "use(m)"], "4"),
        (["n = 4", "n = 5", "use(n)\nn = 6"], "5"),
        (["a, (b, n) = 1, (2, 3)", "use(n)"], "3"),
        (["h = f(1)\nh = g(h)\nuse(h)"], "g(h)"),
        (["cfg = {'dim': 7}", 'use(cfg["dim"])'], "7"),
        (["cfg = dict(dim=7)\ncfg['dim'] = 8", "use(cfg['dim'])"], "8"),
        (["cfg = Record(dim=7)", "use(cfg.dim)"], "7"),
        (["sizes = [3, 9]", "use(sizes[-1])"], "9"),
        (["def make(n, k=2):\n    v = n\n    return v, k", "x, y = make(5)", "use(x)"], "5"),
        (["def make(n, k=2):\n    return n, k", "x, y = make(5)", "use(y)"], "2"),
        (["def make(n):\n    return n", "x, y = make(1), make(n=2)", "use(x)"], "1"),
        (["def run(size):\n    use(size)", "run(32)"], "32"),
        (["class Net:\n    def run(self, size):\n        use(size)", "Net().run(32)"], "32"),
        (["def run():\n    use(size)", "size = 16\nrun()"], "16"),
        (["%%time\nn = 4", "%time m = n\n!ls", "use(m)"], "4"),
        (["n = 4", "for n in range(3):\n    use(n)"], "n"),
        (["n = 4", "[use(n) for n in range(3)]"], "n"),
        (["class Config:\n    n = 4", "use(Config.n)"], "4"),
        (["class Config:\n    n = 4\n    def __init__(self):\n        self.m = 5", "c = Config()\nuse(c.n)"], "4"),
        (["class A:\n    def __init__(self, n):\n        use(n)", "A(4)"], "4"),
        (["Config = namedtuple('Config', 'n')\nc = Config(n=4)", "use(c.n)"], "4"),
        (["def outer(n):\n    inner = lambda: n\n    return inner()", "use(outer(4))\nouter(5)"], "4"),
        (["def f(n=1):\n    return n\ndef g(**more):\n    return f(**more)", "o = {'n': 4}\nuse(g(**o))"], "4"),
        (["def f(**more):\n    use(more['n'])\n    f(**more)"], "more['n']"),
        (["n = 4\nn += 1", "use(n)"], "n"),
        (["def loop():\n    return loop()", "use(loop())"], "loop()"),
    ],
)
def test_a_value_is_traced_to_the_expression_that_made_it(cells, origin):
    program = program_of(*cells)
    assert used(program).origin.text == origin


def test_statements_after_a_failure_are_not_origins():
    program = program_of("n = 1", "fail()\nn = 2", "use(n)")
    program.history.runs[1].failed_line = 1
    assert used(program).origin.where == "cell [1], line 1"


def test_an_earlier_run_of_a_cell_is_not_part_of_the_notebook():
    history = program_of().history
    for number, source in enumerate(["n = 1", "n = 2"], 1):
        history.add(Cell(source, number, "same-id"))
    assert [cell.source for cell in history.runs if history.is_latest_run(cell)] == ["n = 2"]


@pytest.mark.parametrize(
    ("imports", "taken", "spelling"),
    [
        ("import cntk as C", {"C"}, ("C.sequence.last", "")),
        ("import cntk.layers", {"cntk"}, ("cntk.sequence.last", "")),
        ("import cntk\nfrom cntk import sequence as seq", {"cntk", "seq"}, ("seq.last", "")),
        ("from cntk import *", {"sequence"}, ("sequence.last", "")),
        ("from cntk.layers import Dense", {"Dense"}, ("sequence.last", "from cntk import sequence")),
        ("import cntk as C\nC = sequence = 3", {"C", "sequence"}, ("cntk.sequence.last", "import cntk")),
    ],
)
def test_a_library_name_is_spelled_with_the_users_imports(imports, taken, spelling):
    program = program_of(imports, "pass", namespace=dict.fromkeys(taken))
    assert spell("cntk.sequence.last", program.history.runs[1], 0, program) == spelling


@pytest.mark.parametrize(
    ("path", "imports", "source", "spelling"),
    [
        ("cntk.relu", "import cntk as C", "def make(v, C): return HERE", ("relu", "from cntk import relu")),
        ("cntk.relu", "import cntk as C", "def f(v):\n  C, H = v\n  return HERE", ("relu", "from cntk import relu")),
        ("cntk.relu", "import cntk as C", "def f(C): pass\nHERE", ("C.relu", "")),
        ("cntk.tanh", "from cntk import *\nfrom numpy import tanh", "HERE", ("cntk.tanh", "import cntk")),
        ("builtins.str", "pass", "HERE", ("str", "")),
        ("builtins.str", "pass", "def f(str): return HERE", ("builtins.str", "import builtins")),
    ],
)
def test_a_name_that_means_something_else_there_is_not_written(path, imports, source, spelling):
    program = program_of(imports, source, namespace=dict.fromkeys(["C", "tanh"]))
    assert spell(path, program.history.runs[1], source.index("HERE"), program) == spelling


def test_an_excerpt_underlines_by_code_point():
    excerpt = next(Code(Cell("a = 1\nprint('🙂', f(x))", 3)).find("call", "f")).excerpt("here")
    assert (excerpt.where, excerpt.line, excerpt.text[excerpt.start : excerpt.end]) == ("cell [3]", 2, "f(x)")


@pytest.mark.parametrize(
    "source",
    [
        "a, \\\n  n = 1, 2",
        "(n,\n a) = 1, 2",
        "from m import (a,\n  n)",
        "with f() as n:\n  pass",
        "for (a,\n n) in b: pass",
    ],
)
def test_a_binding_is_found_however_it_is_laid_out(source):
    assert [binding.target.cell.number for binding in program_of(source, "print(n)").bindings("n")] == [1]


def test_other_methods_count_among_the_uses_of_an_attribute():
    cell = "class A:\n    def make(self):\n        self.n = 4\n        use(self.n)\n    def read(self):\n        self.n"
    assert [other.line for other in other_uses(used(program_of(cell)))] == [6]


def test_a_parameter_has_its_annotation_apart_from_its_default():
    typed, plain = Code(Cell("def f(x: Sequence[Tensor[3]] = None, y=1): pass")).body[0].parameters
    assert (typed.annotation.index.text, typed.default.text, plain.annotation) == ("Tensor[3]", "None", None)


@pytest.mark.parametrize(
    "built",
    [
        "os.path.join(d, 'a' + str(n))",
        "'%s/a%d' % (d, n)",
        "'{}/a{k}'.format(d, k=n)",
        "f'{d}/a{n}'",
        "str(Path(d) / 'a3')",
    ],
)
def test_a_built_path_is_worked_out_from_the_source(built):
    program = program_of("import os\nfrom pathlib import Path\nd, n = 'data', 3", f"use({built})")
    assert used(program).value == "data/a3"


@pytest.mark.parametrize(
    ("source", "was_reached", "was_skipped"),
    [
        ("if __name__ == '__main__':\n    use(1)", True, False),
        ("if __name__ != '__main__':\n    use(1)", False, True),
        ("go = True\nif __name__ == '__main__' and go:\n    use(1)", True, False),
        ("go = False\nif __name__ == '__main__' and go:\n    use(1)", False, True),
        ("try:\n    use(1)  # except on Sundays\nexcept KeyboardInterrupt:\n    pass", True, False),
        ("try:\n    use(1)\nexcept KeyboardInterrupt as stop:\n    pass\nfinally:\n    pass", True, False),
        ("try:\n    use(1)\nexcept (KeyboardInterrupt, ValueError):\n    pass", False, False),
        ("try:\n    use(1)\nexcept:\n    pass", False, False),
    ],
)
def test_whether_a_branch_ran_is_told_from_its_whole_test(source, was_reached, was_skipped):
    use = used(program_of(source))
    assert (use.was_reached, use.was_skipped) == (was_reached, was_skipped)


def test_a_function_of_the_users_is_not_taken_for_range():
    program = program_of("def trange(n):\n    return steps_of(n)", "use(trange(3))")
    assert program.items_of(used(program)) is None
