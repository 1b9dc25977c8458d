import sys

import pytest

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.names import FirstNames
from cntk_nbhelp.facts.surroundings import texts_passed, uses_cntk
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell


def context_of(source, namespace):
    history = Notebook()
    history.add(Cell(source, 1))
    return Context(history, namespace, FirstNames(), 60)


@pytest.mark.parametrize(
    ("source", "is_used"),
    [
        ("import cntk as C", True),
        ("import os, cntk.layers", True),
        ("from cntk.layers import *", True),
        ("from cntk import input_variable\nprint 'Python 2'", True),
        ("def build():\n    import cntk", True),
        ("# import cntk", False),
        ("cntk = 'cntk'", False),
        ("from tools import cntk", False),
    ],
)
def test_a_notebook_uses_cntk_if_it_has_an_import_of_it(monkeypatch, source, is_used):
    monkeypatch.delitem(sys.modules, "cntk", raising=False)
    assert uses_cntk(context_of(source, {})) == is_used


@pytest.mark.parametrize(
    ("start", "opener", "texts"),
    [
        ("", "open", ["rows.csv"]),
        ("import gzip", "gzip.open", ["rows.csv"]),
        ("from gzip import open as unpack", "unpack", ["rows.csv"]),
        ("from builtins import len as open", "open", []),
        ("def open(title):\n    yield 1", "open", []),
    ],
)
def test_a_path_is_found_behind_a_librarys_open(start, opener, texts):
    namespace = {}
    exec(start, namespace)
    ctx = context_of(f"{start}\nread({opener}('rows.csv'))", namespace)
    ctx.running = list(ctx.calls_spelled("read"))
    assert [text for text, _ in texts_passed(ctx)] == texts
