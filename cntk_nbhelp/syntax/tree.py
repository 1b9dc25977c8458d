"""A cell's syntax tree, in which every expression is a node with an exact range.

Python 3.6's `ast` has no end positions, and parso has no node for the `a.b` in `a.b(c)`; so parso's tree is recast.

    kind           value        children
    name           the name
    literal                     in an f-string, the expressions between its braces
    attribute      the name     object
    call                        function, arguments...
    keyword        the name     value                       in a call: `name=value`
    star           * or **      value
    subscript                   object, index
    slice                       start, stop, step           an absent one has the kind `empty`
    tuple, list, set            items...
    dict                        pairs...                    a `pair` has a key and a value
    binary, unary  operator     operands...
    conditional                 test, if true, if false
    comprehension               elements..., loops...       a `for` has target, iterable, the rest
    assign         = or +=...   targets..., value
    for                         target, iterable, body...
    def, lambda    the name     params..., body             a `param` has its name as value, and its default
    class          the name     bases..., body
    import                      aliases...                  an `alias` has the bound name as value, and a `path`
    return                      the value, if any
    jump           the keyword                              `break` or `continue`

Anything else keeps parso's type as its kind.
"""

import gc
import re
from collections import OrderedDict
from itertools import accumulate
from typing import Any, Dict, Iterator, List, Optional

import parso
from parso.utils import split_lines

from .magics import masked

MAX_KEPT_TREES = 100
MAX_KEPT_CHARACTERS = 300_000
MAX_PARSED_CHARACTERS = 250_000  # The time budget cannot interrupt a parse, and this much takes about all of it.

_UNPARSED = "unparsed"
_BINARY = {"arith_expr", "term", "shift_expr", "and_expr", "xor_expr", "expr", "comparison", "and_test", "or_test"}
_BARE_TUPLES = {"testlist", "testlist_star_expr", "exprlist"}
_LOOPS = {"comp_for", "sync_comp_for"}
_CONSTANTS = {"True", "False", "None", "..."}


class SyntaxNode:
    __slots__ = ("_kinds", "annotation", "bindings", "children", "end", "kind", "parent", "path", "start", "value")

    def __init__(self, kind: str, start: int, end: int, children: List["SyntaxNode"], value: str = "") -> None:
        self.kind, self.start, self.end, self.children, self.value = kind, start, end, children, value
        self.path = ""
        # A parameter's annotation is no child, as it is not in the function's scope.
        self.annotation: Optional[SyntaxNode] = None
        self.parent: Optional[SyntaxNode] = None
        self.bindings: Optional[Dict[str, List[Any]]] = None  # `semantic/scopes.py` fills this in.
        self._kinds: Optional[Dict[str, List[SyntaxNode]]] = None
        for child in children:
            child.parent = self

    def of_kind(self, kind: str) -> List["SyntaxNode"]:
        """Return the nodes of a kind, in the order of `walk`."""
        if self._kinds is None:
            kinds: Dict[str, List[SyntaxNode]] = {}
            for node in self.walk():
                kinds.setdefault(node.kind, []).append(node)
            self._kinds = kinds
        return self._kinds.get(kind, [])

    def walk(self) -> Iterator["SyntaxNode"]:
        """Yield this node and all below it, each before its children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def ancestors(self) -> Iterator["SyntaxNode"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


_recent: "OrderedDict[str, SyntaxNode]" = OrderedDict()


def parse(source: str) -> SyntaxNode:
    """Return the tree of a cell. This never fails.

    What does not parse becomes an `error_node`, as does each line unless `is_within_limits`.
    """
    if source not in _recent:
        while len(_recent) >= MAX_KEPT_TREES or sum(map(len, _recent)) > MAX_KEPT_CHARACTERS:
            _recent.popitem(last=False)
        _recent[source] = _tree(source) or _bare_lines(source)
    _recent.move_to_end(source)
    return _recent[source]


def is_within_limits(source: str) -> bool:
    """Return whether the source is neither too long nor nested too deeply to have a tree."""
    return parse(source).value != _UNPARSED


def _tree(source: str) -> Optional[SyntaxNode]:
    """Return the tree, or None if the source is too long or nested too deeply."""
    if len(source) > MAX_PARSED_CHARACTERS:
        return None
    python, was_collecting = masked(source), gc.isenabled()
    gc.disable()  # So many new objects set off full collections, which take a third of the time for a long cell.
    try:
        return _Recaster(python).recast(parso.parse(python))
    except RecursionError:
        return None
    finally:
        if was_collecting:
            gc.enable()


def _bare_lines(source: str) -> SyntaxNode:
    """Return a tree in which each line is an `error_node`."""
    lines = [SyntaxNode("error_node", line.start(), line.end(), []) for line in re.finditer(r"\S[^\r\n]*", source)]
    return SyntaxNode("file_input", 0, len(source), lines, _UNPARSED)


def _is_bare_return(old: Any) -> bool:
    return bool(old.type == "keyword" and old.value == "return" and old.parent.type != "return_stmt")


def _is_bare_except(old: Any) -> bool:
    return bool(old.type == "keyword" and old.value == "except" and old.parent.type == "try_stmt")


def _is_jump(old: Any) -> bool:
    return bool(old.type == "keyword" and old.value in ("break", "continue"))


def _is_punctuation(old: Any) -> bool:
    is_token = old.type in ("operator", "keyword", "newline", "endmarker")
    return is_token and not (old.value in _CONSTANTS or _is_bare_return(old) or _is_bare_except(old) or _is_jump(old))


class _Recaster:
    """Turns parso's nodes into SyntaxNodes. A method `_recast_<type>` handles parso's nodes of that type."""

    def __init__(self, source: str) -> None:
        self._line_starts = [0, *accumulate(map(len, split_lines(source, keepends=True)))]
        if source.startswith("\ufeff"):  # parso counts columns from after a byte order mark.
            self._line_starts[0] = 1

    def recast(self, old: Any) -> SyntaxNode:
        if old.type in _BINARY:
            return self._binary(old.children)
        if old.type in _BARE_TUPLES:
            return self._node("tuple", old, old.children)
        if _is_bare_return(old):
            return self._node("return", old, [])
        if _is_bare_except(old):
            return self._node("except_clause", old, [])
        if _is_jump(old):
            return self._node("jump", old, [], old.value)
        special = getattr(self, "_recast_" + old.type, None)
        if special:
            return special(old)
        if old.type in ("number", "string", "strings") or getattr(old, "value", "") in _CONSTANTS:
            return self._node("literal", old, [])
        return self._node(old.type, old, getattr(old, "children", []))

    def _offset(self, position: Any) -> int:
        return self._line_starts[position[0] - 1] + position[1]

    def _node(self, kind: str, old: Any, children: Any, value: str = "") -> SyntaxNode:
        return SyntaxNode(kind, self._offset(old.start_pos), self._offset(old.end_pos), self._all(children), value)

    def _all(self, olds: Any) -> List[SyntaxNode]:
        return [self.recast(old) for old in olds if not _is_punctuation(old)]

    def _binary(self, parts: Any) -> SyntaxNode:
        start, left = self._offset(parts[0].start_pos), self.recast(parts[0])
        for operator, right in zip(parts[1::2], parts[2::2]):
            symbol = " ".join(operator.get_code(include_prefix=False).split())
            left = SyntaxNode("binary", start, self._offset(right.end_pos), [left, self.recast(right)], symbol)
        return left

    def _recast_name(self, old: Any) -> SyntaxNode:
        return self._node("name", old, [], old.value)

    def _recast_dotted_name(self, old: Any) -> SyntaxNode:
        """Return the attributes of a decorator's `C.Function`, which has its own grammar rule before Python 3.9."""
        node = self.recast(old.children[0])
        for name in old.children[2::2]:
            node = SyntaxNode("attribute", node.start, self._offset(name.end_pos), [node], name.value)
        return node

    def _recast_fstring(self, old: Any) -> SyntaxNode:
        return self._node("literal", old, [part.children[1] for part in old.children if part.type == "fstring_expr"])

    def _recast_factor(self, old: Any) -> SyntaxNode:
        return self._node("unary", old, old.children[1:], old.children[0].value)

    _recast_not_test = _recast_factor

    def _recast_power(self, old: Any) -> SyntaxNode:
        return self._binary(old.children) if old.children[1] == "**" else self._recast_atom_expr(old)

    def _recast_atom_expr(self, old: Any) -> SyntaxNode:
        first, *trailers = old.children[1:] if old.children[0] == "await" else old.children
        start, node = self._offset(first.start_pos), self.recast(first)
        for trailer in trailers:
            opener, inner, end = trailer.children[0], trailer.children[1], self._offset(trailer.end_pos)
            if opener == ".":
                node = SyntaxNode("attribute", start, end, [node], inner.value)
            elif opener == "[":
                index = self._recast_subscript(inner) if inner == ":" else self.recast(inner)
                node = SyntaxNode("subscript", start, end, [node, index])
            else:
                arguments = inner.children if inner.type == "arglist" else [inner]
                node = SyntaxNode("call", start, end, [node, *self._all(arguments)])
        return node

    def _recast_subscriptlist(self, old: Any) -> SyntaxNode:
        parts = [self._recast_subscript(part) if part == ":" else self.recast(part) for part in old.children[::2]]
        return SyntaxNode("tuple", self._offset(old.start_pos), self._offset(old.end_pos), parts)

    def _recast_subscript(self, old: Any) -> SyntaxNode:
        start, end = self._offset(old.start_pos), self._offset(old.end_pos)
        bounds = [SyntaxNode("empty", end, end, []) for _ in range(3)]
        index = 0
        for part in getattr(old, "children", [old]):
            for piece in part.children if part.type == "sliceop" else [part]:
                if piece == ":":
                    index += 1
                else:
                    bounds[index] = self.recast(piece)
        return SyntaxNode("slice", start, end, bounds)

    def _recast_argument(self, old: Any) -> SyntaxNode:
        first, second = old.children[:2]
        if first in ("*", "**"):
            return self._node("star", old, [second], first.value)
        if second == "=":
            return self._node("keyword", old, old.children[2:], first.get_code(include_prefix=False))
        return self._node("comprehension" if second.type in _LOOPS else old.type, old, old.children)

    def _recast_star_expr(self, old: Any) -> SyntaxNode:
        return self._node("star", old, old.children[1:], "*")

    def _recast_atom(self, old: Any) -> SyntaxNode:
        opener, inner = old.children[0].get_code(include_prefix=False), old.children[1:-1]
        grouped = inner and inner[0].type in ("testlist_comp", "dictorsetmaker")
        parts = inner[0].children if grouped else inner
        if opener == "(" and inner and not grouped:
            return self.recast(inner[0])
        if parts and parts[-1].type in _LOOPS:
            return self._node("comprehension", old, parts, opener)
        if opener == "{" and (not parts or ":" in parts or "**" in parts):
            return SyntaxNode("dict", self._offset(old.start_pos), self._offset(old.end_pos), self._pairs(parts))
        return self._node({"(": "tuple", "[": "list", "{": "set"}.get(opener, "literal"), old, parts)

    def _pairs(self, parts: Any) -> List[SyntaxNode]:
        pairs = []
        for index, part in enumerate(parts):
            if part in (":", "**"):
                first, last = parts[index - 1] if part == ":" else part, parts[index + 1]
                start, end = self._offset(first.start_pos), self._offset(last.end_pos)
                kind, value = ("pair", "") if part == ":" else ("star", "**")
                pairs.append(SyntaxNode(kind, start, end, self._all([first, last]), value))
        return pairs

    def _recast_test(self, old: Any) -> SyntaxNode:
        if_true, _, test, _, if_false = old.children
        return self._node("conditional", old, [test, if_true, if_false])

    def _recast_for_stmt(self, old: Any) -> SyntaxNode:
        return self._node("for", old, old.children)

    _recast_sync_comp_for = _recast_for_stmt

    def _recast_expr_stmt(self, old: Any) -> SyntaxNode:
        second = old.children[1]
        if second.type != "annassign":
            return self._node("assign", old, old.children, second.value)
        has_value = len(second.children) == 4
        return self._node("assign" if has_value else "annotation", old, [old.children[0], second.children[-1]], "=")

    def _recast_return_stmt(self, old: Any) -> SyntaxNode:
        return self._node("return", old, old.children)

    def _recast_funcdef(self, old: Any) -> SyntaxNode:
        return self._node("def", old, [*old.get_params(), old.children[-1]], old.name.value)

    def _recast_lambdef(self, old: Any) -> SyntaxNode:
        return self._node("lambda", old, [*old.get_params(), old.children[-1]], "<lambda>")

    def _recast_param(self, old: Any) -> SyntaxNode:
        param = self._node("param", old, [old.default] if old.default else [], "*" * old.star_count + old.name.value)
        if old.annotation:
            param.annotation = self._node("annotation", old, [old.annotation]).children[0]
            param.annotation.parent = param
        if old.children[-1] == ",":
            param.end = self._offset(old.children[-2].end_pos)
        return param

    def _recast_classdef(self, old: Any) -> SyntaxNode:
        return self._node("class", old, old.children[2:], old.name.value)

    def _recast_import_name(self, old: Any) -> SyntaxNode:
        aliases = []
        for name, path in zip(old.get_defined_names(), old.get_paths()):
            aliases.append(self._node("alias", name, [], name.value))
            # `import a.b` binds `a`.
            aliases[-1].path = name.value if name is path[0] else ".".join(part.value for part in path)
        return SyntaxNode("import", self._offset(old.start_pos), self._offset(old.end_pos), aliases)

    def _recast_import_from(self, old: Any) -> SyntaxNode:
        if not old.is_star_import():
            return self._recast_import_name(old)
        star = self._node("alias", old.children[-1], [], "*")
        star.path = ".".join(part.value for part in old.get_from_names())
        return SyntaxNode("import", self._offset(old.start_pos), self._offset(old.end_pos), [star])
