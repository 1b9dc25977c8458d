import re
from itertools import combinations
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, code, edits, live

from ._classes import function_label, function_source, is_class_method, own_method, plain_function
from ._hidden import FailedCallback, failed_callback
from ._results import as_bool

MAX_READINGS = 3
BAD_CALL = re.compile(r"([\w<>]+)\(\) (takes|missing|got an unexpected|got multiple)")


class Convention(NamedTuple):
    """What CNTK passes to a method or a callback."""

    names: Sequence[str]
    main: str = ""  # A function that takes only some of them likely wants this one.
    result_dict: str = ""  # If there is one, the results must be stored in it.


CALLBACK = Convention(("index", "average_error", "num_samples", "num_minibatches"), main="average_error")
FORWARD_TO_SEVERAL = Convention(("arguments", "outputs", "device", "outputs_to_retain"), result_dict="outputs")
BACKWARD_TO_SEVERAL = Convention(("state", "root_gradients", "variables"), result_dict="variables")
METHODS = {
    "forward": Convention(("argument", "device", "outputs_to_retain")),
    "backward": Convention(("state", "root_gradients"), main="root_gradients"),
    "update": Convention(("gradient_values", "training_sample_count", "sweep_end")),
    "next_minibatch": Convention(("num_samples", "number_of_workers", "worker_rank", "device")),
    "get_chunk": Convention(("chunk_id",)),
    "clone": Convention(("cloned_inputs",)),
    "on_write_training_update": Convention(
        ("samples", "updates", "aggregate_loss", "aggregate_metric"), "aggregate_loss"
    ),
}
DEFAULTS = {"device": "None", "outputs_to_retain": "None", "number_of_workers": "1", "worker_rank": "0"}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a method or callback whose parameters do not fit the call that CNTK makes."""
    hidden = failed_callback(ctx)
    called, convention = _what_was_called(hidden, ctx) if hidden and hidden.is_before_user_code else (None, None)
    function = plain_function(called)
    if hidden is None or convention is None or function is None:
        return None
    names, source = convention.names, function_source(ctx, function)
    self_count = 0 if convention is CALLBACK and function is called else 1
    taken = max(function.__code__.co_argcount - self_count, 0)
    lacks_self = _lacks_self(source, convention, hidden.owner) if source and self_count == 1 else False
    fixes: List[FixDraft] = []
    if source and convention is BACKWARD_TO_SEVERAL and taken == 2:
        fixes = [_fix(_gradients_stored(source, len(hidden.owner.inputs)), convention, ctx)]
    elif source and not convention.result_dict:  # With such a dict, the body would have to change too.
        # The result of these two would be refused next.
        results = as_bool(source) if convention in (CALLBACK, METHODS["update"]) else []
        if lacks_self is not False:
            changes = [edits.insert_item_before(source.parameters[0], "self"), *results]
            fixes = [
                _fix(changes, convention, ctx)
                if lacks_self
                else ctx.fix("add_self", changes, first=source.parameters[0])
            ]
        headers = () if lacks_self else _headers(source, self_count, convention)
        fixes += [_fix([*changes, *results], convention, ctx, meanings) for changes, meanings in headers]
    fixes = fixes or [_fix([], convention, ctx)]
    if taken > len(names):
        fixes.append(ctx.fix("bind"))
    if lacks_self:
        variant = "no_self"
    elif taken == len(names):
        variant = "by_name"
    else:
        variant = ""
    return ctx.finding(
        variant,
        at=source,
        fixes=fixes,
        evidence=[hidden.sentence],
        function=function_label(function),
        taken=taken,
        passed=len(names),
        names=list(map(code, names)),
        anyway=ctx.say("anyway") if len(names) > 1 else "",
        result_dict=convention.result_dict or None,
    )


def _what_was_called(hidden: FailedCallback, ctx: ErrorContext) -> Tuple[Any, Optional[Convention]]:
    """Return the user's function that refused CNTK's arguments, and what CNTK passes to it. Either may be None."""
    found = BAD_CALL.match(hidden.ctx.message)
    if found is None:
        return None, None
    method, owner = found[1], hidden.owner
    if hidden.caller == "on_cross_validation_end":
        return live.attributes(owner).get("cv_callback"), CALLBACK
    if owner is None:  # Native code called it directly, so there is no frame to ask.
        classes = [type(value) for _, value in ctx.variables if live.is_cntk(value)]
        classes += [value for value in ctx.namespace.values() if type(value) is type]
        return next(filter(None, (own_method(cls, method) for cls in classes)), None), METHODS.get(method)
    called = own_method(type(owner), method)
    if method == "forward" and len(hidden.variables.get("outputs", ())) > 1:
        return called, FORWARD_TO_SEVERAL
    if method == "backward" and len(owner.inputs) > 1:
        return called, BACKWARD_TO_SEVERAL
    return called, METHODS.get(method)


def _lacks_self(method: Expr, convention: Convention, owner: Any) -> Optional[bool]:
    """Return whether the first parameter is used as CNTK's first argument and not as the instance; None if unclear."""
    names = [parameter.spelling for parameter in method.parameters]
    if len(names) != len(convention.names) or "self" in names or is_class_method(method):
        return False  # A second `self` could not be added.
    holders = [use.holder for use in method.names(names[0]) if use.holder]
    members = [holder for holder in holders if holder.is_attribute]
    # Numbers are all that a callback is passed, and all that comes straight from native code.
    takes_numbers = convention is CALLBACK or owner is None
    if any(takes_numbers or each.is_assigned or _has_member(owner, each.spelling) for each in members):
        return False
    is_data = any(
        each.is_attribute or each.is_subscript or (each.operator and not each.is_assignment) for each in holders
    )
    return True if is_data or any(not use.is_local for use in method.names("self")) else None


def _has_member(instance: Any, name: str) -> bool:
    classes = live.ancestry(type(instance))
    return name in live.attributes(instance) or any(name in live.class_attributes(each) for each in classes)


def _fix(changes: List[TextEdit], convention: Convention, ctx: ErrorContext, meanings: Sequence[str] = ()) -> FixDraft:
    names = code(", ".join(convention.names), 90)
    return ctx.fix("take_as" if meanings else "take", changes, names=names, meanings=list(meanings))


def _headers(function: Expr, self_count: int, convention: Convention) -> Iterator[Tuple[List[TextEdit], List[str]]]:
    """Yield the edits for each way to mend the parameters, with what each one then gets if there is a choice."""
    kept, own = function.parameters[:self_count], function.parameters[self_count:]
    if any(parameter.spelling.startswith("*") for parameter in own):
        return
    elif len(own) == len(convention.names) == 1:  # CNTK passes it by its own name.
        yield [edits.replace(use, convention.names[0]) for use in (own[0], *function.names(own[0].spelling))], []
    elif len(own) < len(convention.names):
        readings = _readings(function, own, convention)[: MAX_READINGS if convention.main else 1]
        for reading in readings:
            written = [*(each.text for each in kept), *_completed(dict(zip(reading, own)), convention)]
            meanings = [
                f"{code(each.spelling)} as {code(name)}" for each, name in zip(own, reading) if len(readings) > 1
            ]
            yield [edits.set_parameters(function, ", ".join(written))], meanings


def _readings(function: Expr, own: List[Expr], convention: Convention) -> List[Tuple[str, ...]]:
    """Return each choice of CNTK's arguments that the user's parameters may stand for, the likeliest first."""
    options = [_options_for(parameter, function, convention) for parameter in own]
    # A new parameter must not hide a global that the function reads.
    read = {name.spelling for name in function.names()}.intersection(convention.names)
    hides_global = read.difference(parameter.spelling for parameter in own)
    readings = [
        reading
        for reading in combinations(convention.names, len(own))
        if all(name in allowed for name, allowed in zip(reading, options)) and hides_global <= set(reading)
    ]
    return sorted(readings, key=lambda reading: convention.main not in reading)


def _options_for(parameter: Expr, function: Expr, convention: Convention) -> Sequence[str]:
    """Return what a parameter may be. Of a callback's arguments, only the error is not a whole number."""
    if parameter.spelling in convention.names:
        return [parameter.spelling]
    if convention is not CALLBACK:
        return convention.names
    for use in function.names(parameter.spelling):
        holder = use.holder or use
        others = [operand.value for operand in holder.operands if operand != use]
        if holder.operator in ("<", "<=", ">", ">=") and any(type(other) is float for other in others):
            return [convention.main]
        is_compared_to_count = holder.operator in ("==", "%", "//", "<", "<=", ">", ">=") and int in map(type, others)
        if is_compared_to_count or holder.index == use:
            return [name for name in convention.names if name != convention.main]
    return convention.names


def _completed(own: Dict[str, Expr], convention: Convention) -> Iterator[str]:
    """Yield a parameter for each of CNTK's arguments. All after the first with a default need one too."""
    is_optional = False
    for name in convention.names:
        parameter, default = own.get(name), DEFAULTS.get(name, "None" if is_optional else "")
        text = parameter.text if parameter else name
        has_default = parameter is not None and parameter.default is not None
        yield f"{text}={default}" if default and not has_default else text
        is_optional = has_default or bool(default)


def _gradients_stored(method: Expr, operand_count: int) -> List[TextEdit]:
    """Return the edits for a `backward` that ends by returning one gradient for each operand."""
    if len(method.results) != 1 or len(method.results[0].items) != operand_count:
        return []
    result, parameters = method.results[0], [parameter.text for parameter in method.parameters]
    loop = (
        f"for operand, gradient in zip({parameters[0]}.inputs, {result.operand}):\n"
        "    if operand in variables:\n"
        "        variables[operand] = gradient"
    )
    stored = edits.replace_statement(result.statement, loop)
    return [edits.set_parameters(method, ", ".join([*parameters, "variables"])), stored] if stored else []
