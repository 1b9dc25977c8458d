"""The betas gave every input a sequence axis; since 2.0 only `sequence.input_variable` does."""

from typing import List, Optional, Sequence

from cntk_nbhelp.catalog.api_names import SEQUENCE, api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic.expr import Expr

from .era import Era
from .usage import Usage, Use

SEQUENCE_INPUT = f"{SEQUENCE}.input_variable"
AXIS_DOUBT = (
    "In the betas an input had a sequence axis by default, and now it has none; if this one holds sequences, use "
    "`cntk.sequence.input_variable`."
)

_OVER_SEQUENCES = {"Recurrence", "RecurrenceFrom", "Fold", "Delay", "PastValueWindow", "optimized_rnnstack"}


def beta_inputs(usage: Usage, era: Era, has_sequences: bool) -> List[Use]:
    """Return the inputs that had the default sequence axis, which `input_variable` gave up to RC 2."""
    routes = [use.route for use in usage.uses.values()]
    routes += [usage.route_of(item) for item in usage.cntk_items]
    is_old = era.is_beta or (has_sequences and era.is_before("2.0.rc3"))
    if not is_old or any(route.path == SEQUENCE_INPUT for route in routes):
        return []
    return [use for use in _inputs(usage) if use.code.call and not use.code.call.argument(4, "dynamic_axes")]


def declares_axes(usage: Usage) -> bool:
    """Return whether some input names its own dynamic axes."""
    return any(_own_axes(_input_calls(usage)))


def declares_sequence(usage: Usage) -> bool:
    """Return whether some input is declared as a sequence in today's way."""
    return any(use.route.path == SEQUENCE_INPUT for use in usage.uses.values())


def inputs_behind(code: Expr, usage: Usage) -> List[Expr]:
    """Return the calls that made the inputs which a model is computed from."""
    calls = set(_input_calls(usage))
    return [step for step in code.upstream if step in calls]


def gives_sequence(model: Expr, usage: Usage, has_sequences: bool) -> Optional[bool]:
    """Return whether a model's inputs still have a sequence axis, or None if they had none in the betas either."""
    if not declares_axes(usage):
        return has_sequences
    calls = inputs_behind(model, usage) or _input_calls(usage)
    own = _own_axes(calls)
    if any(map(_has_sequence_axis, own)):
        return True
    return None if len(own) == len(calls) else has_sequences


def _has_sequence_axis(axes: Expr) -> bool:
    return axes.spelling != "default_batch_axis" and len(axes.items) != 1


def lacks_sequence_input(usage: Usage, paths: Sequence[str]) -> bool:
    """Return whether the program works on sequences that can come only from the default axis."""
    names = {
        SEQUENCE if f"{path}.".startswith(f"{SEQUENCE}.") else last_name(path) for path in paths if path != SEQUENCE
    }
    has_own_axis = any(map(_has_sequence_axis, _own_axes(_input_calls(usage))))
    has_other_source = has_own_axis or SEQUENCE_INPUT in paths
    return bool(names & {SEQUENCE, *_OVER_SEQUENCES}) and not has_other_source and "to_sequence" not in names


def _own_axes(calls: Sequence[Expr]) -> List[Expr]:
    """Return the axes that inputs are given. Those taken from another node, as `z.dynamic_axes` is, are no new ones."""
    given = (call.argument(4, "dynamic_axes") for call in calls)
    return [axes.origin for axes in given if axes and axes.origin.spelling != "dynamic_axes"]


def _input_calls(usage: Usage) -> List[Expr]:
    return [use.code.call for use in _inputs(usage) if use.code.call]


def _inputs(usage: Usage) -> List[Use]:
    forms = api_names().spellings("cntk.input_variable")
    return [use for use in usage.uses.values() if use.route.path in forms and "input" not in use.names]
