"""Find what the user has put into a list or a dict, however they built it up."""

from typing import List, Tuple

from cntk_nbhelp.syntax.cells import Cell

from .bindings import key_of, set_by
from .expr import Expr


def written_items(use: Expr) -> List[Expr]:
    """Return the items of a list or tuple that is written out, and then those appended before this use of it."""
    made = use.origin
    return [*made.items, *appended(made, use)]


def appended(made: Expr, use: Expr) -> List[Expr]:
    """Return what `append` and `extend` are given between the making of a list and a use of it."""
    return [item for call in called_on(made, use, "append", "extend") for item in call.positional]


def called_on(made: Expr, use: Expr, *methods: str) -> List[Expr]:
    """Return the calls of these methods on a list or a dict, between its making and a use of it."""
    unpacked = set_by(made.statement) if made.holder and made.holder.is_tuple else ()
    name = made.assigned_to or next((each.target for each in unpacked if each.value and each.source == made), None)
    if name is None:
        return []
    is_elsewhere = use.scope != made.scope and made.enclosing_function is not None
    return [
        call
        for call in made.scope.find("call", *methods)
        if call.receiver and key_of(call.receiver) == key_of(name) and made.precedes(call)
        if is_elsewhere or call.cell is not use.cell or use.position < made.position or call.position < use.position
        if not call.contains(use)
    ]


def written_pairs(use: Expr) -> List[Tuple[Expr, Expr]]:
    """Return the keys and values of a dict.

    It may be `{k: v}`, `dict(k=v)`, `dict(zip(keys, values))` or a `**keywords` parameter, and may be followed by
    `mapping[k] = v` under any name that it was given since. A keyword becomes a literal that stands in no cell.
    """
    assigned = (pair for step in reversed(use.trail) for pair in _assigned_pairs(step))
    return [*_pairs_at_start(use.origin), *dict.fromkeys(assigned)]


def _pairs_at_start(made: Expr) -> List[Tuple[Expr, Expr]]:
    """Return the keys and values that a dict was made with."""
    keywords = made.keywords if made.is_call_of("builtins.dict") else {}
    parameter = made.binding.target if made.binding else None
    if parameter and parameter.spelling.startswith("**") and parameter.parent and parameter.caller:
        named = {each.spelling for each in parameter.parent.parameters}
        keywords = {name: value for name, value in parameter.caller.keywords.items() if name not in named}
    if keywords:
        return [(made.program.root(Cell(repr(name))).children[0], value) for name, value in keywords.items()]
    zipped = made.argument(0) if made.is_call_of("builtins.dict") else None
    if zipped and zipped.is_call_of("builtins.zip") and len(zipped.positional) == 2:
        keys, values = map(written_items, zipped.positional)
        return list(zip(keys, values))
    return made.pairs


def _assigned_pairs(made: Expr) -> List[Tuple[Expr, Expr]]:
    """Return the key and value of each later `mapping[k] = v` on the name that this code is assigned to."""
    name = made.assigned_to
    later = (each.operands for each in made.scope.find("assign") if made.precedes(each)) if name else ()
    return [
        (item.children[1], rest[-1])
        for item, *rest in later
        if name and item.is_subscript and item.children[0].text == name.text
    ]
