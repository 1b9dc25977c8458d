"""Edits to the arguments of a call, and to the items of a list, tuple or dict."""

import re
from typing import List

from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.tree import SyntaxNode

from .expressions import enclose, outer_start, replace
from .statements import line_start


def set_argument(call: Expr, parameter: str, text: str) -> TextEdit:
    """Return the edit that passes the text for a parameter, in place of anything that the call passes for it."""
    passed = call[parameter]
    return replace(passed, text) if passed else append_item(call, f"{parameter}={text}")


def remove_argument(call: Expr, parameter: str) -> List[TextEdit]:
    """Return the edits that stop passing a parameter. The positional arguments after it get keywords."""
    passed, signature = call[parameter], call.signature
    if passed is None:
        return []
    first = call.positional.index(passed) + 1 if passed in call.positional else len(call.positional)
    later = zip(call.positional[first:], signature.names[first:] if signature else ())
    return [remove_item(passed), *(by_keyword(argument, name) for argument, name in later)]


def by_keyword(argument: Code, parameter: str) -> TextEdit:
    """Return the edit that passes a positional argument by name."""
    return _write_before(argument, f"{parameter}=")


def by_position(keyword: Code) -> TextEdit:
    """Return the edit that takes the `name=` off an argument, which must already stand in its place."""
    return TextEdit(keyword.cell, keyword.node.start, outer_start(keyword.children[0]), "")


def unpack(argument: Code) -> List[TextEdit]:
    """Return the edits that pass the items of a list or tuple as separate arguments, still open to other edits."""
    items = argument.items
    if not items or "#" in argument.text:
        is_one_piece = argument.operand == argument.text or outer_start(argument) < argument.node.start
        return [_write_before(argument, "*"), *([] if is_one_piece else enclose(argument, argument))]
    first, last = items[0].node.start, _after_parentheses(argument, items[-1].node.end)
    opening = argument.cell.source[argument.node.start + 1 : first].lstrip()
    return [
        TextEdit(argument.cell, argument.node.start, first, opening),
        TextEdit(argument.cell, last, argument.node.end, ""),
    ]


def _write_before(argument: Code, text: str) -> TextEdit:
    start = outer_start(argument)
    return TextEdit(argument.cell, start, start, text)


def append_item(container: Code, text: str) -> TextEdit:
    """Return the edit that adds an argument to a call, or an item to a dict, list or tuple.

    It goes on its own line if the last one has its own.
    """
    items = _item_nodes(container)
    source, end = container.cell.source, container.node.end
    if not items:
        return TextEdit(container.cell, end - 1, end - 1, text + ("," if container.kind == "tuple" else ""))
    lead = source[source.rfind("\n", 0, items[-1].start) + 1 : items[-1].start]
    after = _after_parentheses(container, items[-1].end)
    commented = re.compile(r"(?:[ \t]*,)?([ \t]*#[^\r\n]*)").match(source, after, end)
    if commented and lead.isspace():  # The comment stays beside the item that it is about.
        return TextEdit(container.cell, after, commented.end(), f",{commented.group(1)}\n{lead}{text},")
    return TextEdit(container.cell, after, after, f",\n{lead}{text}" if lead.isspace() else f", {text}")


def insert_item_before(item: Code, text: str) -> TextEdit:
    """Return the edit that adds an argument or item in front of this one, on its own line if this one has its own."""
    lead = item.cell.source[line_start(item) : item.node.start]
    return TextEdit(item.cell, item.node.start, item.node.start, f"{text},\n{lead}" if lead.isspace() else f"{text}, ")


def remove_item(item: Code) -> TextEdit:
    """Return the edit that takes out an argument or an item, with its comma and its keyword or key."""
    if item.parent and item.parent.kind in ("keyword", "star", "pair"):
        item = item.parent
    container = item.parent or item
    siblings = _item_nodes(container)
    index = siblings.index(item.node)
    source, start, end = item.cell.source, item.node.start, item.node.end
    comma = re.compile(r"\s*,[ \t]*(\r?\n[ \t]*(?=[^\s#]))?").match(source, end)
    leaves_one = container.kind == "tuple" and not container.is_bare_tuple and (index, len(siblings)) == (0, 2)
    if comma and leaves_one and source[siblings[1].end] == ")" and siblings[1].start == comma.end():
        return TextEdit(item.cell, start, siblings[1].end, source[comma.end() : siblings[1].end] + ",")
    if comma:
        return TextEdit(item.cell, start, comma.end(), "")
    if index and "#" not in source[siblings[index - 1].end : start]:
        start = source.rindex(",", 0, start)
        if container.kind == "tuple" and len(siblings) == 2:
            start += 1  # A tuple of one keeps its comma.
    return TextEdit(item.cell, start, end, "")


def _item_nodes(container: Code) -> List[SyntaxNode]:
    return container.node.children[1:] if container.is_call else container.node.children


def _after_parentheses(container: Code, end: int) -> int:
    """Return where an item that ends at `end` really ends: a node's range leaves out parentheses around it."""
    last = container.node.end if container.is_bare_tuple else container.node.end - 1
    closing = re.compile(r"(\s*\))*").match(container.cell.source, end, last)
    return closing.end() if closing else end
