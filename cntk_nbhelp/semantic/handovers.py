"""Find where a value changes hands on its way to a use, what travels beside it there, and where else it goes."""

import re
from typing import Iterator, List, NamedTuple, Optional, Set

from .bindings import Binding, set_by
from .expr import Expr
from .flow import field_names, option_name, receiving_parameters
from .loops import yielded_to
from .uses import runs_of

MAX_LEGS = 8
MAX_USES = 60

_FILLER_WORDS = frozenset({"n", "num", "dim", "size", "self"})


class OrderedValue(NamedTuple):
    """One of several values that are told apart only by their order."""

    written: Expr  # This is an argument, an item of a list, or a name that is unpacked into.
    counterpart: Optional[Expr] = None  # This is the parameter that it goes to, or the item that it is given.


def route(use: Expr) -> List[Expr]:
    """Return the trail of a value, continued through the user's generators and through selections of rows."""
    steps = use.trail
    for _ in range(MAX_LEGS):
        last = steps[-1]
        earlier = yielded_to(last) or (last.owner if row_index(last) else _yielded_item(last))
        if earlier is None or earlier.origin in steps:
            break
        steps = steps + earlier.trail
    return steps


def _yielded_item(use: Expr) -> Optional[Expr]:
    """Return what `batch['x']` stands for, where a generator yields the dict or tuple."""
    whole = use.owner and yielded_to(use.owner.origin)
    return use.program.tracer.item(whole, use.index.value) if whole and use.index else None


def row_index(data: Expr) -> Optional[Expr]:
    """Return the index by which rows are selected, such as the `i : i + 32` of `X[i : i + 32, :]`, or None."""
    index = data.index
    if index and index.items:
        first, *rest = index.items
        index = first if all(part.text in (":", "...") for part in rest) else None
    return index if index and not index.is_literal else None


def values_passed_beside(step: Expr) -> List[OrderedValue]:
    """Return the arguments of the user's call that a step is one of, or the items of a list that is passed to one."""
    holder = step.holder
    if holder and holder.is_list and holder.holder and holder.holder.is_call and receiving_parameters(holder.holder):
        return list(map(OrderedValue, holder.items))
    if holder is None or step not in holder.positional:
        return []
    fields = map(step.program.expression, field_names(holder))
    return list(map(OrderedValue, holder.positional, receiving_parameters(holder) or fields))


def values_unpacked_beside(step: Expr) -> List[OrderedValue]:
    """Return the names that a result was unpacked into along with this one."""
    binding = step.binding
    targets = binding.target.holder if binding and binding.unpacked else None
    if binding is None or targets is None or (binding.value and binding.value.items):
        return []
    beside = (Binding(each, binding.value, (*binding.unpacked[:-1], at)) for at, each in enumerate(targets.items))
    return [OrderedValue(each.target, _given_to(each)) for each in beside]


def _given_to(binding: Binding) -> Optional[Expr]:
    return binding.source or yielded_to(binding.target)


def final_uses(step: Expr) -> List[Expr]:
    """Return the places that do something with a value, as opposed to handing it on under another name."""
    pending, found = [step], []
    for each in pending:
        step.program.check_deadline()
        label = _handed_on_as(each)
        if label is None:
            found.append(each)
        elif len(pending) < MAX_USES:
            runs = (run for read in reads_of(step, label) for run in runs_of(read))
            pending += [run for run in dict.fromkeys(filter(lambda run: step in run.trail, runs)) if run not in pending]
    return found


def reads_of(place: Expr, label: str) -> Iterator[Expr]:
    """Yield each name, attribute or item in the notebook that is read under this label."""
    for root in place.program.cells_with(label):
        items = (each for each in root.find("subscript") if label_of(each) == label)
        written = (*root.find("name", label), *root.find("attribute", label), *items)
        yield from (each for each in written if not each.is_assigned)


def label_of(expr: Optional[Expr]) -> str:
    """Return the name or key that an expression goes by, or "".

    That is `hidden` for `hidden`, `cfg.hidden`, `cfg['hidden']`, `hidden[i : i + 8]` and `len(hidden)`.
    """
    if expr and expr.is_call_of("builtins.len"):
        return label_of(expr.argument(0))
    if expr is None or expr.index is None:
        return expr.spelling if expr else ""
    key = expr.index.value if expr.index.is_literal else None
    return key if type(key) is str else label_of(expr.owner)


def receiver_label(step: Expr) -> str:
    """Return the name, parameter, keyword or key that is given this value."""
    parent = step.parent
    if parent and parent.kind == "keyword":
        return parent.spelling
    key = parent.children[0] if parent and parent.kind == "pair" and parent.children[0] != step else None
    if key:
        return key.value if key.is_literal and type(key.value) is str else label_of(key)
    return _handed_on_as(step) or ""


def _handed_on_as(step: Expr) -> Optional[str]:
    """Return the name under which the value is only handed on, or None if something is done with it here."""
    parent, holder = step.parent, step.holder
    if parent is None or holder is None:
        return None
    if parent.kind == "keyword":
        if parent.spelling == "default" and holder.spelling == "add_argument":
            return option_name(holder)
        is_library = holder.target.partition(".")[0] in ("cntk", "numpy", "scipy") and holder.name != "Record"
        return None if is_library else parent.spelling
    if parent.kind == "pair":
        key = parent.children[0].value
        return key if type(key) is str and parent.children[0] != step else None
    if parent.is_parameter:
        return parent.spelling
    if step.statement.is_assignment:
        given = (each.target for each in set_by(step.statement) if _is_given(each, step))
        target = next(given, None)
        if target:
            return label_of(target)
    passed = next((passed for passed in values_passed_beside(step) if passed.written == step), None)
    return passed.counterpart.spelling if passed and passed.counterpart else None


def _is_given(binding: Binding, step: Expr) -> bool:
    return binding.value is not None and binding.value.contains(step) and binding.source == step


def names_agree(one: str, other: str) -> bool:
    """Return whether two names share a word. This is a last resort, and may only order fixes that are all shown."""
    return bool(one) and (one == other or not _words(one).isdisjoint(_words(other)))


def _words(name: str) -> Set[str]:
    """Return the stems of the words in a name, without the filler words."""
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name))
    stems = (re.sub(r"(?<=.)(ses|s)+$", "", word) for word in words if word not in _FILLER_WORDS)
    return {stem[0] if len(stem) == 2 else stem for stem in stems}  # `xb` is a batch of `x`.
