"""Keep what the learners of the betas meant: the unit of a bare rate, and the order of their arguments."""

from typing import Iterator, List, Optional

from cntk_nbhelp.edits import append_item, by_keyword, prefix, rename, swap
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .era import Era
from .meaning import Meaning, Speller
from .usage import Usage, Use

RATE_STORY = (
    "In the betas of CNTK 2.0 a bare learning rate or momentum counted per sample; now it counts per minibatch, "
    "which makes each step smaller by the size of the minibatch."
)

_WITH_MOMENTUM = ("momentum_sgd", "nesterov", "fsadagrad", "adam")
_PER_SAMPLE = {
    "lr": "cntk.learners.learning_parameter_schedule_per_sample",
    "momentum": "cntk.learners.momentum_schedule_per_sample",
}
_OLD_KEYWORDS = {
    "lr_per_sample": ("lr", _PER_SAMPLE["lr"]),
    "momentum_per_sample": ("momentum", _PER_SAMPLE["momentum"]),
    "momentum_time_constant": ("momentum", "cntk.learners.momentum_as_time_constant_schedule"),
}
_NUMERIC = ("builtins.float", "builtins.max", "builtins.min", "builtins.pow")


def meanings(usage: Usage, era: Era, spell: Speller) -> Iterator[Meaning]:
    # From beta 4 to 2.1 a bare rate was refused, so in beta code it is from the first three.
    has_bare_units = era.is_beta and not era.is_since("2.0.beta11")
    for call in usage.calls("sgd", "adagrad", "rmsprop", *_WITH_MOMENTUM):
        use = usage.uses[call.function]
        has_momentum = use.route.path.endswith(_WITH_MOMENTUM)
        yield from _old_keywords(call, use, spell)
        if has_bare_units and not call.keyword("minibatch_size"):
            rate = call.argument(1, "lr")
            if rate and _is_unknown(rate):  # With this keyword a number counts per sample, and a schedule as it says.
                yield Meaning(rate, RATE_STORY, [append_item(call, "minibatch_size=1")])
            else:
                yield from _per_sample(rate, "lr", use, spell)
            if has_momentum and _is_bare(rate):
                yield from _per_sample(call.argument(2, "momentum"), "momentum", use, spell)
        if has_momentum and era.is_beta:
            yield from _fourth_argument(call, use)
    if era.is_beta:
        for call in usage.calls("learning_rate_schedule"):
            yield from _schedule(call, usage.uses[call.function], spell)
    learners = usage.calls("sgd", "adagrad", "rmsprop", *_WITH_MOMENTUM) if has_bare_units else []
    if not learners:
        return
    for call in usage.find("call", "reset_learning_rate"):
        yield from _per_sample(call.argument(0, "learning_rate"), "lr", usage.uses[learners[0].function], spell)


def _per_sample(value: Optional[Expr], parameter: str, use: Use, spell: Speller) -> Iterator[Meaning]:
    """Yield the change that makes a bare rate or momentum count per sample, or a remark if it may be a schedule."""
    if value is None:
        return
    if _is_bare(value):
        yield Meaning(value, RATE_STORY, _wrapped(value, spell(_PER_SAMPLE[parameter], use)))
    elif _is_unknown(value):
        yield Meaning(value, f"If `{value.text}` is a number and not a schedule: {RATE_STORY}")


def _is_unknown(value: Expr) -> bool:
    """Return whether it may be a number or a schedule, as a parameter or a setting from a file may."""
    origin = value.origin
    is_from_library = origin.target.partition(".")[0] not in ("", "cntk")
    return not _is_bare(value) and (not origin.is_call or is_from_library)


def _is_bare(value: Optional[Expr]) -> bool:
    """Return whether it is a number or a list, and so no schedule."""
    if value is None:
        return False
    origin = value.origin
    binding = origin.binding if origin.is_name else None
    if binding and binding.iterable:
        return any(map(_is_bare, binding.iterable.origin.items))
    is_updated = binding is not None and binding.target.statement.operator not in ("", "=")
    is_computed = bool(origin.operands or origin.element) or origin.is_call_of(*_NUMERIC)
    return is_updated or is_computed or value.is_a(int, float, list)


def _wrapped(value: Expr, function: str) -> List[TextEdit]:
    return [prefix(value, f"{function}("), TextEdit(value.cell, value.node.end, value.node.end, ")")]


def _old_keywords(call: Expr, use: Use, spell: Speller) -> Iterator[Meaning]:
    for old, (new, schedule) in _OLD_KEYWORDS.items():
        keyword, value = call.keyword(old), call.keywords.get(old)
        if keyword and value:
            unit = _wrapped(value, spell(schedule, use)) if _is_bare(value) else []
            story = f"The argument `{old}` of the first betas is now `{new}`, with the unit in its schedule."
            yield Meaning(keyword, story, [rename(keyword, new), *unit])


def _fourth_argument(call: Expr, use: Use) -> Iterator[Meaning]:
    fourth = call.argument(3)
    if fourth is None or fourth.is_a(bool):
        return
    old = "variance_momentum" if use.route.path.endswith("fsadagrad") else "l1_regularization_weight"
    story = f"Up to CNTK 2.0 beta 8 this learner's fourth argument was `{old}`; now it is `unit_gain`."
    is_sure = len(call.positional) == 4 and (_is_bare(fourth) or fourth.origin.is_call)
    yield Meaning(fourth, story, [by_keyword(fourth, old)] if is_sure else [])


def _schedule(call: Expr, use: Use, spell: Speller) -> Iterator[Meaning]:
    story = "Up to CNTK 2.0 beta 3 the form was `learning_rate_schedule(lr, epoch_size, unit)`, per sample by default."
    second, third = call.argument(1), call.argument(2)
    if call.starred() or (second and _is_unit(second)):
        return
    if second and third and _is_unit(third):
        yield Meaning(call, story, swap(second, third))
    elif not third and (second is None or _is_bare(second)):
        changes = [by_keyword(second, "epoch_size")] if second else []
        units = call.keyword("units")
        if units:
            changes.append(rename(units, "epoch_size"))
        if not call.keyword("unit"):
            changes.append(append_item(call, f"unit={spell('cntk.learners.UnitType', use)}.sample"))
        if changes:
            yield Meaning(call, story, changes)


def _is_unit(code: Expr) -> bool:
    owner = code.origin.owner
    return owner is not None and owner.refers_to("cntk.UnitType")
