"""Let `executing` read code under `%time` and `%%time`, which IPython compiles without keeping its text."""

import ast
import re
from types import CodeType, SimpleNamespace, TracebackType
from typing import Any

from executing import Source
from IPython.core.inputtransformer2 import TransformerManager

from .cells import Cell

_LINE_MAGIC = re.compile(r"[^\n'\"#]*%time[ \t]+((?:.*\\\n)*.*)")


class _GivenSource(Source):
    @classmethod
    def for_frame(cls, frame: Any, use_cache: bool = True) -> Any:
        return frame.source


def executing(link: TracebackType, cell: Cell, lines_above: int) -> Any:
    """Return what a timed frame was executing. Its code starts after `lines_above` lines of the cell."""
    bytecode = link.tb_frame.f_code
    source = Source(bytecode.co_filename, _compiled_text(cell, lines_above).splitlines(keepends=True))
    if source.tree and bytecode.co_name == "<module>":
        bytecode = _narrow_to_running_part(source.tree, bytecode, link.tb_lasti)
    frame: Any = SimpleNamespace(source=source, f_code=bytecode, f_lineno=link.tb_lineno, f_lasti=link.tb_lasti)
    return _GivenSource.executing(frame)


def _compiled_text(cell: Cell, lines_above: int) -> str:
    body = "\n".join(cell.source.split("\n")[lines_above:])
    line_magic = _LINE_MAGIC.match(body)
    if line_magic:
        body = line_magic.group(1).replace("\\\n", " ")
    return TransformerManager().transform_cell(body)


def _narrow_to_running_part(tree: ast.Module, bytecode: CodeType, offset: int) -> CodeType:
    """Cut the tree down to the statements that were running, and return their bytecode.

    IPython compiles a last expression apart from the rest, and in `eval` mode, which `executing` does not know.
    Compiled as a statement, it has the same instructions up to the one that failed.
    """
    whole = tree.body
    for statements in (whole[:-1], whole[-1:], whole):
        tree.body = statements
        part = compile(tree, bytecode.co_filename, "exec", dont_inherit=True)
        if _signature_up_to(part, offset) == _signature_up_to(bytecode, offset):
            return part
    return bytecode


def _signature_up_to(bytecode: CodeType, offset: int) -> object:
    """Return a value that is equal for two code objects that are the same up to this instruction."""
    return bytecode.co_firstlineno, bytecode.co_names, bytecode.co_code[: offset + 2]
