"""The layers that a function surely consists of, and the options that they were given.

A part that is in doubt stays in the row as a gap. `layer_calls.py` passes over such parts, to find all layers that
may lie behind a value.
"""

from types import FunctionType
from typing import List, Optional

from cntk_nbhelp.live.endings import LINEAR, SIGMOID, SOFTMAX
from cntk_nbhelp.semantic.containers import appended
from cntk_nbhelp.semantic.expr import Expr

MAX_DEPTH = 12
ACTIVATIONS = (SOFTMAX, SIGMOID, "relu", "tanh")

_REARRANGING = ("pop", "insert", "remove", "reverse")


def sure_origin(code: Expr) -> Optional[Expr]:
    """Return the origin of a value, or None if the way there leads through a branch."""
    trail = code.trail
    return trail[-1] if all(each.was_reached for each in trail[1:]) else None


def stages_of(function: Expr, depth: int) -> List[Expr]:
    """Return the layers that a function is made of, in order; of those that a loop makes, the last."""
    made = sure_origin(function) if depth < MAX_DEPTH else None
    parts: List[Optional[Expr]] = []
    if made and made.operator in (">>", "+"):
        parts = [*made.children]
    elif made and made.is_call_of("cntk.layers.Sequential"):
        parts = [made["layers"]]
    elif made and made.is_name:
        binding = made.binding
        statement = binding.target.parent if binding and binding.target.was_reached else None
        parts = [None, statement.children[1]] if statement and statement.operator in ("+=", ">>=") else []
    elif made and made.kind == "comprehension":
        is_whole = not any(made.find("comp_if"))
        parts = [made.children[0] if is_whole else None, *_added(made, function)]
    elif made and made.is_list and not _is_rearranged(made):
        parts = [*made.children, *_added(made, function)]
    stages = [stages_of(part, depth + 1) if part else [function] for part in parts]
    return [stage for row in stages for stage in row] or [function]


def _added(display: Expr, use: Expr) -> List[Optional[Expr]]:
    """Return what is appended to a list, with None for an item that may have been left out."""
    added = (item for item in appended(display, use) if not item.was_skipped)
    return [item if item.was_reached else None for item in added]


def _is_rearranged(made: Expr) -> bool:
    """Return whether the cell takes items out of a list, or changes their order, after making it."""
    name = made.assigned_to
    owners = (part for part in made.root.parts if name and part.owner and part.owner.text == name.text)
    return any(_is_set_or_deleted(part) if part.is_subscript else part.spelling in _REARRANGING for part in owners)


def _is_set_or_deleted(item: Expr) -> bool:
    return item.statement.kind == "del_stmt" or item in item.statement.operands[:-1]


def layer_option(call: Expr, name: str) -> Optional[Expr]:
    """Return what a layer was given, in its call or by `default_options` around it or around a call that led to it.

    A `**options` that cannot be followed comes back as it is.
    """
    blocks = (
        place.at(node) for place in call.call_stack for node in place.node.ancestors() if node.kind == "with_stmt"
    )
    defaults = (
        found for block in blocks for item in block.children[:-1] for found in item.calls("cntk.default_options")
    )
    for giver in (call, *defaults):
        found = giver[name] or next(iter(giver.starred()), None)
        if found:
            return found
    return None


def activation_named(given: Expr) -> str:
    """Return the activation's name, or nothing if the source and the live value disagree, as after `d.update(...)`."""
    named, value = sure_origin(given), given.value
    written = ""
    if named and not named.is_call and not is_over_steps(named):
        written = named.target.rpartition(".")[2] or named.name or named.text
    is_known = value is None or type(value) is FunctionType
    if is_known and written != _live_name(value):
        return ""
    if written in ("None", "identity"):
        return LINEAR
    return written if written in ACTIVATIONS else ""


def _live_name(activation: Optional[FunctionType]) -> str:
    """Return the name of an operation of CNTK's, "None" for None, and "" for any other function."""
    if activation is None:
        return "None"
    return activation.__name__ if activation.__module__ == "cntk.ops" else ""


def is_over_steps(activation: Expr) -> bool:
    """Return whether an activation works along a sequence's steps, or along an axis not given as a plain number."""
    axis = activation.argument(1, "axis")
    return activation.target == "cntk.sequence.softmax" or (axis is not None and axis.kind not in ("literal", "unary"))
