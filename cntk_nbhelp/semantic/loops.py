"""Find what a loop variable stands for."""

from typing import Any, List, NamedTuple, Optional, Sequence, Union

from .bindings import Binding
from .classes import method_of
from .containers import appended, written_pairs
from .expr import Expr

Item = Union[Expr, Sequence[Any]]  # A loop takes one expression in a round, or several side by side.


def looped_over(name: Expr) -> Optional[Expr]:
    """Return the data that a loop variable takes its values from, or None.

    That is `X` for `x` in `for x, y in zip(X, Y)`, or `X[rows]` if a generator yields `X[rows], Y[rows]`.
    """
    binding = name.binding
    iterable = binding and binding.iterable
    if binding is None or iterable is None:
        return None
    unpacked = binding.unpacked
    if iterable.is_call_of("builtins.enumerate") and iterable.positional and unpacked[:1] == (1,):
        iterable, unpacked = iterable.positional[0], unpacked[1:]
    generator = _generator(iterable)
    yields = generator.find("yield_expr") if generator else ()
    yielded = next((each.children[0] for each in yields if each.children), None)
    if not unpacked:
        return yielded or iterable
    yielded_parts = yielded.items if yielded else []
    parts = iterable.positional if iterable.is_call_of("builtins.zip") else yielded_parts
    return parts[unpacked[0]] if len(unpacked) == 1 and unpacked[0] < len(parts) else None


def _generator(iterable: Expr) -> Optional[Expr]:
    """Return the user's function that a loop takes its items from: one that was called, or an object's `__iter__`."""
    made = iterable.origin
    return (made.definition or method_of(made, "__iter__", made)) if made.is_call else None


def yielded_to(name: Expr) -> Optional[Expr]:
    """Return what the user's generator yields for this loop variable."""
    looped = looped_over(name) if name.is_name else None
    return looped if looped and looped.enclosing("yield_expr") else None


def can_end_early(iterable: Expr) -> bool:
    """Return whether the loop over it may stop before its last item, or skip that."""
    loop = iterable.parent
    return loop is not None and any(jump.enclosing_loop == loop for jump in loop.find("jump"))


def last_item(binding: Binding) -> Optional[Expr]:
    """Return the expression that a loop's variable stood for in the last round, if that is written out."""
    iterable, unpacked = binding.iterable, list(binding.unpacked)
    if iterable is None or can_end_early(iterable):
        return None
    while unpacked and iterable.is_call_of("builtins.enumerate", "builtins.zip"):
        place = unpacked.pop(0)
        if iterable.name == "enumerate":
            place -= 1  # The count comes first.
        if not 0 <= place < len(iterable.positional):
            return None
        iterable = iterable.positional[place]
    added = appended(iterable.origin, iterable)
    if added and not (added[-1].holder and added[-1].holder.spelling == "append" and added[-1].was_reached):
        return None
    items = added or _items_looped(iterable)
    return _unpacked(items[-1], unpacked) if items else None


class Round(NamedTuple):
    """One round of a `for` over items that are written out."""

    loop: Expr
    item: Item

    def stands_for(self, expr: Expr) -> Optional[Expr]:
        """Return the item that an expression comes to in this round, or None if it does not vary by round."""
        for step in expr.trail:
            binding = step.binding
            if binding and self.loop.children[0].contains(binding.target):
                return _unpacked(self.item, binding.unpacked)
            holder, key = map(self.stands_for, step.children) if step.is_subscript else (None, None)
            if holder or key:
                return expr.program.tracer.item(holder or step.children[0], (key or step.children[1]).value)
        return None


def rounds_of(loop: Optional[Expr]) -> List[Round]:
    """Return the rounds of a `for`, or none unless its items are written out."""
    return [Round(loop, item) for item in _items_looped(loop.iterable)] if loop and loop.iterable else []


def items_taken_by(name: Expr) -> List[Expr]:
    """Return the item that a loop's variable stands for in each round."""
    binding = name.binding
    loop = binding.target.enclosing("for") if binding and binding.iterable else None
    return list(filter(None, (each.stands_for(name) for each in rounds_of(loop))))


def _unpacked(item: Item, places: Sequence[int]) -> Optional[Expr]:
    """Return the part of an item at these nested places, or None if it is not written out."""
    for place in places:
        parts = item.origin.items if isinstance(item, Expr) else item
        if place >= len(parts):
            return None
        item = parts[place]
    return item if isinstance(item, Expr) else None


def _items_looped(iterable: Expr) -> Sequence[Item]:
    """Return the item of each round of a loop, if the items are written out."""
    origin = iterable.origin
    if origin.is_call_of("builtins.zip"):
        return list(zip(*map(_items_looped, origin.positional)))
    if origin.receiver and origin.is_method_call("items", "keys", "values"):
        pairs = written_pairs(origin.receiver)
        if origin.name == "items":
            return pairs
        return [value if origin.name == "values" else key for key, value in pairs]
    return origin.items or [key for key, _ in written_pairs(origin)]
