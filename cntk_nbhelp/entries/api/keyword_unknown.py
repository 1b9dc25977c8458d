from itertools import takewhile
from typing import List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.catalog.api_answers import nearest_name
from cntk_nbhelp.catalog.api_names import api_names
from cntk_nbhelp.catalog.signatures import signature_of
from cntk_nbhelp.facts.upgrading import cells_in_use
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, ref, roles

from ._names import is_explained_elsewhere

_INPUT_SIZES = [
    "input_shape",
    "input_dim",
    "input_length",
    "input_size",
    "in_features",
    "in_channels",
    "batch_input_shape",
]
_MEANINGFUL_ENDINGS = ("format", "filename", "device")  # These mean the same whatever word is put before them.
_METRICS = ("metric", "metrics", "eval_metric", "evaluation_function")
_PADDINGS = {"same": "True", "valid": "False", 0: "False"}
_CONSTANT_INITIALIZERS = {"zeros": "0", "ones": "1"}


class _UnknownKeyword(NamedTuple):
    keyword: str
    parameter: str = ""  # This is the parameter that the keyword stands for, if any.
    reason: str = ""
    changes: Sequence[TextEdit] = ()  # With none, the user must decide.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a misspelt keyword, or another library's, and mend all such keywords in the cells that have run."""
    call = ctx.failing_call()
    signature = call.signature if call else None
    if call is None or signature is None or signature.is_open or not ctx.is_cntk_error or is_explained_elsewhere(ctx):
        return None
    shown, unknown = signature.shown(call.name), _unknown_keywords(ctx, call)
    if not unknown:  # It came in `**options`.
        keyword = ctx.captures.get("keyword", "")
        if keyword in signature.names or _is_in_last_release(call, keyword):
            return None
        parameter, reason = _parameter_for(ctx, keyword, signature.names)
        relay = _call_that_wrote(ctx, keyword)
        changes = _renamed_at_callers(call, relay, keyword, parameter) if relay and parameter else []
        return ctx.finding(
            at=relay and relay.keyword(keyword),
            fixes=[ctx.fix("write", changes, keyword=keyword, parameter=parameter)] if changes else [],
            function=call.name,
            keyword=keyword,
            reason=reason,
            signature=shown,
        )
    first = unknown[0]
    fix = ctx.fix("write" if first.parameter else "leave_out", keyword=first.keyword, parameter=first.parameter)
    if all(each.changes for each in unknown):
        mends = _mends_everywhere(ctx, call)
        title = ctx.say("and_others", title=fix.title) if len(mends) > 1 else fix.title
        changes = [change for place, each in mends for change in (*each.changes, *_quoted_activation(place))]
        fix = fix._replace(title=title, changes=changes)
    return ctx.finding(
        at=call.keyword(first.keyword),
        evidence=[each.reason for each in unknown[1:]],
        fixes=[fix],
        function=call.name,
        keyword=first.keyword,
        reason=first.reason,
        signature=shown,
    )


def _call_that_wrote(ctx: ErrorContext, keyword: str) -> Optional[Expr]:
    """Return the call of the user's function that wrote a keyword, if each call from there on unpacks its options."""
    for call in takewhile(lambda each: each.is_call, reversed(ctx.running)):
        if keyword in call.keywords:
            return call
        if not call.starred("**"):
            break
    return None


def _renamed_at_callers(failed: Expr, relay: Expr, keyword: str, parameter: str) -> List[TextEdit]:
    """Return the edits that rename the keyword in each call of the function that `relay` calls.

    There are none if the parameter is passed already, or the value would then mean something else.
    """
    calls = [relay, *(relay.definition.callers if relay.definition else ())]
    written = {call: call.keyword(keyword) for call in calls if keyword in call.keywords}
    is_taken = failed[parameter] or any(parameter in call.keywords for call in written)
    if is_taken or failed.is_call_of(*roles.POOLINGS) or _value_changes(relay, keyword, parameter) != []:
        return []
    return list(dict.fromkeys(edits.rename(each, parameter) for each in written.values() if each))


def _mends_everywhere(ctx: ErrorContext, failed: Expr) -> List[Tuple[Expr, _UnknownKeyword]]:
    """Return each unknown keyword that can be mended, with its call."""
    calls = [call for cell in cells_in_use(ctx) for call in ctx.root(cell).calls() if call.keywords and call != failed]
    certain = [failed, *(call for call in calls if call.is_resolved)]
    return [(call, each) for call in certain for each in _unknown_keywords(ctx, call) if each.changes]


def _unknown_keywords(ctx: ErrorContext, call: Expr) -> List[_UnknownKeyword]:
    ctx.check_deadline()
    signature = call.signature
    if signature is None or signature.is_open:
        return []
    written = (
        call.keyword(name)
        for name in call.keywords
        if name not in signature.names and not _is_in_last_release(call, name)
    )
    return [_interpret_keyword(ctx, call, keyword, signature.names) for keyword in written if keyword]


def _is_in_last_release(call: Expr, keyword: str) -> bool:
    """Return whether the last release has the keyword. If this kernel's lacks it, that is no slip."""
    last = signature_of(call.target)
    return last is not None and keyword in last.names


def _interpret_keyword(ctx: ErrorContext, call: Expr, written: Expr, parameters: Sequence[str]) -> _UnknownKeyword:
    """Return the parameter that one unknown `name=value` stands for, with the reason and the edits."""
    keyword = written.spelling
    if keyword in _INPUT_SIZES and call.target.startswith("cntk.layers."):
        return _UnknownKeyword(keyword, "", ctx.say("inferred", keyword=keyword), [edits.remove_item(written)])
    if keyword in _METRICS and call.is_call_of(roles.TRAINER):
        return _UnknownKeyword(keyword, "criterion", ctx.say("metric"), _join_criterion(call, call.keywords[keyword]))
    parameter, reason = _parameter_for(ctx, keyword, parameters)
    if not parameter:
        return _UnknownKeyword(keyword)
    if call[parameter]:
        return _UnknownKeyword(keyword, parameter, ctx.say("taken", reason=reason, earlier=call[parameter]))
    values = _value_changes(call, keyword, parameter)
    changes = [] if values is None else [edits.rename(written, parameter), *values]
    return _UnknownKeyword(keyword, parameter, reason, changes)


def _parameter_for(ctx: ErrorContext, keyword: str, parameters: Sequence[str]) -> Tuple[str, str]:
    """Return the parameter that an unknown keyword stands for, which may be empty, and a sentence on why."""
    for name in api_names().borrowed_keywords.get(keyword, ()):
        if name in parameters:
            return name, ctx.say("borrowed", keyword=keyword, parameter=name)
    near, last_word = nearest_name(keyword, parameters), keyword.rpartition("_")[2]
    if not near and last_word in _MEANINGFUL_ENDINGS and last_word in parameters:
        near = last_word
    longer = [name for name in parameters if name.partition("_")[0] == keyword]
    if not near and len(longer) == 1:
        near = longer[0]
    return near, ctx.say("nearest", keyword=keyword, parameter=near or None)


def _join_criterion(trainer: Expr, passed: Expr) -> List[TextEdit]:
    """Return the edits that move a Trainer's one metric into a tuple with its loss."""
    loss = trainer["criterion"] or trainer.keywords.get("loss")
    metric = passed.items[0] if passed.is_list and len(passed.items) == 1 else passed
    if loss is None or loss.is_a(tuple, list) or metric.is_list or metric.is_literal:
        return []
    return [edits.replace(loss, f"({loss.text}, {metric.text})"), edits.remove_item(passed)]


def _value_changes(call: Expr, keyword: str, parameter: str) -> Optional[List[TextEdit]]:
    """Return what else must change for the value to mean the same in CNTK, or None if that cannot be told."""
    written = call.keywords[keyword]
    value = written.value
    if parameter == "filter_shape" and call.is_call_of(*roles.POOLINGS):  # Elsewhere the stride defaults to the window.
        if type(value) is not tuple:
            return None
        has_stride = call["strides"] or "stride" in call.keywords
        return [] if has_stride else [edits.set_argument(call, "strides", written.text)]
    if parameter in ("axis", "perm") and keyword in ("dim", "axes"):  # Elsewhere axis 0 is the batch.
        return [] if type(value) is int and value < 0 else None
    if parameter == "pad" and type(value) is not bool:
        text = _PADDINGS.get(value) if type(value) in (str, int) else None
    elif parameter == "format" and type(value) is str:
        text = f"{ref('cntk.ModelFormat')}.ONNX" if value.lower() == "onnx" else None
    elif parameter in ("init", "init_bias") and type(value) is str:
        is_function = value.startswith(("glorot_", "he_"))
        text = ref(f"cntk.{value}") + "()" if is_function else _CONSTANT_INITIALIZERS.get(value)
    else:
        return []
    return [edits.replace(written, text)] if text else None


def _quoted_activation(call: Expr) -> List[TextEdit]:
    """Return the edit for an activation that is named in quotes, as in Keras, which would be the next error."""
    written = call.keywords.get("activation")
    if written and type(written.value) is str and written.value in api_names().exports["cntk.ops"]:
        return [edits.replace(written, ref(f"cntk.{written.value}"))]
    return []
