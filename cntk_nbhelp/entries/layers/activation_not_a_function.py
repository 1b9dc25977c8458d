from typing import Dict, List, Optional, Tuple

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, live, ref, roles, safe_if

from ._making import is_passed_directly, layer_being_made, passed_anywhere

_NAMES = ("relu", "sigmoid", "tanh", "softmax", "elu", "selu", "leaky_relu", "softplus", "softsign", "log_softmax")
_ACTIVATIONS = tuple(f"cntk.{name}" for name in _NAMES)
_SOFTMAXES = ("softmax", "log_softmax")  # The loss may apply its own.
_DOUBTFUL = (*_SOFTMAXES, "leaky_relu")  # The slope of `leaky_relu` differs between libraries.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report `relu()`, and a string, a NumPy function or a size that is passed as a layer's activation."""
    call, layer, passed = ctx.failing_call(), layer_being_made(ctx), ctx.argument("activation")
    if call and call.is_call_of(*_ACTIVATIONS) and not call.arguments:
        return _called_early(call, ctx)
    if call is None or passed is None or not layer:
        return None
    value = ctx.locals_of(layer).get("activation")  # This may come from `default_options`.
    if type(value) in (int, float, tuple):
        variant, fix = _size_for_activation(call, ctx)
        return ctx.finding(variant, at=passed.code, fixes=[fix], layer=layer, value=code(value), call=call)
    if type(value) is not str and live.package_of(type(value)) != "numpy":
        return None
    functions = {place: _as_function(place) for place in passed_anywhere(passed, ctx) if _activation_name(place)}
    is_certain = all(is_passed_directly(place) and _activation_name(place) not in _DOUBTFUL for place in functions)
    fixes = _fixes("pass", functions, is_certain, ctx) if functions else []
    given = live.describe_setting(value) if type(value) is str else ctx.say("numpy_function")
    return ctx.finding(at=passed.code, fixes=fixes, layer=layer, given=given)


def _called_early(call: Expr, ctx: ErrorContext) -> Finding:
    """Return the finding for `relu()`, where the function itself was meant."""
    functions = {each: each.function.text for each in (call, *ctx.calls(*_ACTIVATIONS)) if not each.arguments}
    # Anywhere else, it may be the operand that was forgotten.
    is_certain = all(_stands_as_activation(each) and _activation_name(each) not in _SOFTMAXES for each in functions)
    return ctx.finding("called", fixes=_fixes("uncall", functions, is_certain, ctx), call=call, function=call.function)


def _stands_as_activation(call: Expr) -> bool:
    holder = call.holder or call
    if holder.is_list:
        return holder.holder is not None and holder.holder.is_call_of("cntk.layers.Sequential")
    return is_passed_directly(call) and holder["activation"] == call


def _fixes(key: str, functions: Dict[Expr, str], is_certain: bool, ctx: ErrorContext) -> List[FixDraft]:
    """Return the fixes that write each function in its place.

    Where the loss applies its own softmax, the first fix leaves the model's softmax out.
    """
    changes = {place: edits.replace(place, function) for place, function in functions.items()}
    as_written = ctx.fix(key, changes.values(), safety=safe_if(is_certain), function=next(iter(functions.values())))
    softmaxes = [place for place in functions if _activation_name(place) == "softmax"]
    if len(softmaxes) != 1 or not any(ctx.calls("cntk.cross_entropy_with_softmax")):
        return [as_written]
    changes[softmaxes[0]] = edits.replace(softmaxes[0], _no_activation(softmaxes[0]))
    return [ctx.fix("all_but_softmax" if len(changes) > 1 else "no_softmax", changes.values()), as_written]


def _activation_name(written: Expr) -> str:
    """Return the name of the activation that a string, a NumPy function or an empty call stands for, or nothing."""
    if written.is_literal:
        name = str(written.value).lower()
    elif written.is_call:
        name = written.name if written.is_call_of(*_ACTIVATIONS) and not written.arguments else ""
    else:
        name = written.target.rpartition(".")[2] if written.target.startswith("numpy.") else ""
    return name if name in (*_NAMES, "linear") else ""


def _as_function(written: Expr) -> str:
    name = _activation_name(written)
    return _no_activation(written) if name == "linear" else ref(f"cntk.{name}")


def _no_activation(place: Expr) -> str:
    """Return the code for no activation: `None` for a keyword, and `identity` elsewhere."""
    return "None" if place.holder and place in place.holder.keywords.values() else ref("cntk.layers.identity")


def _size_for_activation(call: Expr, ctx: ErrorContext) -> Tuple[str, Optional[FixDraft]]:
    """Return the variant and the fix for sizes that are passed as another library takes them."""
    if ctx.failed_in(roles.DENSE):
        alike = [each for each in ctx.calls(roles.DENSE) if type(ctx.value(each.argument(1))) is int]
        return "dense", ctx.fix("no_inputs", [edits.remove_item(each.positional[0]) for each in alike])
    if not _has_keras_sizes(call):
        return "convolution", None
    changes = []
    for count, rows, columns in (each.positional for each in ctx.calls(call.target) if _has_keras_sizes(each)):
        changes.append(edits.replace_run(count, columns, f"({rows.text}, {columns.text}), {count.text}"))
    return "keras", ctx.fix("shape_first", changes)


def _has_keras_sizes(call: Expr) -> bool:
    """Return whether it is `Convolution2D(32, 3, 3)`. PyTorch's (in, out, size) has another number in the middle."""
    sizes = live.as_shape([each.value for each in call.positional])
    return call.is_call_of("cntk.layers.Convolution2D") and len(sizes) == 3 and sizes[0] > sizes[1] == sizes[2]
