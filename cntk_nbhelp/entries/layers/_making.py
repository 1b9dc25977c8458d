"""Inspect the call that was making a layer when it failed."""

from typing import List

from cntk_nbhelp.ruleapi import Argument, ErrorContext, Expr, roles


def layer_being_made(ctx: ErrorContext) -> str:
    """Return the name of the layer function that the user called, such as `Convolution2D`, or else nothing."""
    return ctx.entry_frame.function if ctx.entry_frame and ctx.failed_in(*roles.LAYERS) else ""


def passed_anywhere(option: Argument, ctx: ErrorContext) -> List[Expr]:
    """Return where an option's values are written: in the failing call, then in `default_options` and all layers."""
    calls = (*ctx.calls("cntk.default_options"), *ctx.calls(*roles.LAYERS, *roles.PARAMETERS))
    others = (call[option.name] for call in calls)
    return list(dict.fromkeys(value.origin for value in (option.code, *others) if value))


def is_passed_directly(value: Expr) -> bool:
    """Return whether a value is written in a call of CNTK's. One that has a name may serve other ends too."""
    return value.holder is not None and value.holder.is_call and value.holder.target.startswith("cntk.")
