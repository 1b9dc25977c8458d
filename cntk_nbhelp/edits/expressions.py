"""Edits to an expression, at the very place where it is written."""

import re
from typing import List, Sequence

from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.code import Code


def replace(code: Code, text: str) -> TextEdit:
    return TextEdit(code.cell, code.node.start, code.node.end, text)


def replace_run(first: Code, last: Code, text: str) -> TextEdit:
    """Return the edit that replaces neighbouring arguments or items, from the first to the last."""
    return TextEdit(first.cell, first.node.start, last.node.end, text)


def wrap(code: Code, function: str, *more_arguments: str) -> TextEdit:
    """Return the edit that turns `code` into `function(code, more...)`."""
    first = code.operand if code.is_bare_tuple else code.text
    return replace(code, f"{function}({', '.join([first, *more_arguments])})")


def prefix(code: Code, text: str) -> TextEdit:
    """Return the edit that writes text directly in front of the code, which leaves the code open to other edits."""
    return TextEdit(code.cell, code.node.start, code.node.start, text)


def suffix(code: Code, text: str) -> TextEdit:
    """Return the edit that writes an attribute, index or call after the code, such as `.T`."""
    if code.operand != code.text:
        return replace(code, code.operand + text)
    return TextEdit(code.cell, code.node.end, code.node.end, text)


def enclose(first: Code, last: Code, brackets: str = "()") -> List[TextEdit]:
    """Return the edits that make one tuple or list of neighbouring arguments. The comments between them stay."""
    start, end = outer_start(first), outer_end(last)
    return [TextEdit(first.cell, start, start, brackets[0]), TextEdit(last.cell, end, end, brackets[1])]


def rewrite_around(call: Code, texts: Sequence[str]) -> List[TextEdit]:
    """Return the edits that write other texts before, between and after a call's arguments.

    A line break after a comma stays.
    """
    inner = (edge for argument in call.arguments for edge in (argument.node.start, argument.node.end))
    edges = [call.node.start, *inner, call.node.end]
    changes = []
    for start, end, text in zip(edges[::2], edges[1::2], texts):
        line_break = re.search(r",\s*?([\r\n]\s*)", call.cell.source[start:end])
        if line_break and text.endswith(", "):
            text = text[:-1] + line_break.group(1)
        changes.append(TextEdit(call.cell, start, end, text))
    return changes


def has_comment_between_arguments(call: Code) -> bool:
    return "#" in call.text_with(dict.fromkeys(call.arguments, ""))


def swap(one: Code, other: Code) -> List[TextEdit]:
    return [replace(one, other.text), replace(other, one.text)]


def rename(code: Code, name: str) -> TextEdit:
    """Return the edit that changes the last name of a name, attribute or call, or the name in `name=value`."""
    named = code.function
    start = named.node.start if named.kind == "keyword" else named.node.end - len(named.spelling)
    return TextEdit(code.cell, start, start + len(named.spelling), name)


def set_operator(operation: Code, symbol: str) -> TextEdit:
    """Return the edit that changes the operator between two operands."""
    start = operation.cell.source.index(operation.operator, operation.operands[0].node.end)
    return TextEdit(operation.cell, start, start + len(operation.operator), symbol)


def outer_start(argument: Code) -> int:
    """Return where an argument starts with the parentheses around it, which its node's range leaves out."""
    return next(iter(_own_parentheses(argument)), argument.node.start)


def outer_end(argument: Code) -> int:
    closing = re.compile(r"(?:\s|#.*\n)*\)" * len(_own_parentheses(argument)))
    found = closing.match(argument.cell.source, argument.node.end)
    return found.end() if found else argument.node.end


def _own_parentheses(argument: Code) -> List[int]:
    """Return where each parenthesis opens that stands round this one argument of a call."""
    parent = argument.node.parent
    if parent is None or parent.kind not in ("call", "keyword"):
        return []
    index = parent.children.index(argument.node)
    start = parent.children[index - 1].end if index else parent.start
    marks = re.compile(r"#.*|\(").finditer(argument.cell.source, start, argument.node.start)
    opening = [mark.start() for mark in marks if mark.group() == "("]
    return opening[1:] if index == 1 else opening  # Before the first argument stands the call's own.
