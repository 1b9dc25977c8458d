import sys
from typing import Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, ref

_GPU = "cntk.gpu"
_GPU_TYPE = 1  # This is CNTK's `DeviceKind.GPU`.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the choice of a GPU that CNTK does not see, by its id or by its place in `all_devices()`."""
    failed = ctx.failing
    if failed is None or "cntk.device" not in sys.modules:
        return None
    if type(ctx.exception) is IndexError:
        return _past_the_last_device(ctx, failed)
    if not failed.is_call or "Specified GPU device id" not in ctx.message:  # CUDA's own failures have other causes.
        return None
    # The failed call has listed the devices already, so this starts nothing.
    gpus = [device.id() for device in sys.modules["cntk.device"].all_devices() if device.type() == _GPU_TYPE]
    own = [failed] if ctx.argument("device_id") or failed.is_call_of(_GPU) else []
    choices = dict.fromkeys([*own, *(call for call in ctx.calls(_GPU) if call.is_resolved)])
    calls = [call for call in choices if ctx.value(call.argument(0, "device_id")) not in gpus]
    if gpus:
        fix = ctx.fix("first", [edits.replace(call, f"{call.function.text}({gpus[0]})") for call in calls], id=gpus[0])
        return ctx.finding("other_id", fixes=[fix], call=failed, count=len(gpus), ids=str(gpus))
    fixes = [
        _switch_off(ctx, failed),
        ctx.fix("cpu", [edits.replace(call, ref("cntk.cpu") + "()") for call in calls]),
        ctx.fix("default", [edits.replace(call, ref("cntk.use_default_device") + "()") for call in calls]),
    ]
    return ctx.finding(fixes=fixes, call=failed, why=_why_no_gpu(ctx))


def _past_the_last_device(ctx: ErrorContext, item: Expr) -> Optional[Finding]:
    """Return the finding for `all_devices()[1]`, or for the first of the GPUs picked out of that list."""
    if item.owner is None or not item.is_subscript or ctx.cntk_frames:
        return None
    devices = item.owner.origin
    loop = devices.element.enclosing_loop if devices.element and devices.element.is_name else None
    if loop and loop.iterable:
        devices = loop.iterable.origin
    if not devices.is_call_of("cntk.all_devices") or len(sys.modules["cntk.device"].all_devices()) > 1:
        return None
    fix = ctx.fix("cpu", edits.replace(item, ref("cntk.cpu") + "()"))
    return ctx.finding("no_item", fixes=[fix], item=item, why=_why_no_gpu(ctx))


def _why_no_gpu(ctx: ErrorContext) -> str:
    return ctx.say("gpu_build" if "GPU" in (ctx.failure.platform.build or "") else "cpu_build")


def _switch_off(ctx: ErrorContext, call: Expr) -> Optional[FixDraft]:
    """Return the fix for a notebook with a switch of its own: `gpu(0) if USE_GPU else cpu()`."""
    switch = call.condition
    if switch is None or not switch.origin.is_literal or switch.origin.value is not True:
        return None
    return ctx.fix("switch_off", edits.replace(switch.origin, "False"), switch=switch)
