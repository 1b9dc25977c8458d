from typing import List, Optional

from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.files.opening import read_bytes
from cntk_nbhelp.ruleapi import CrashContext, Expr, Finding, TextEdit, code, edits, ref, roles

_ONNX = ref("cntk.ModelFormat.ONNX")
_SAVED_BY = {"cntk.Function.restore": "save", "cntk.Trainer.restore_from_checkpoint": "save_checkpoint"}


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report an ONNX file, or its bytes, read as CNTK's own format."""
    call = ctx.failing_call(*roles.MODEL_LOADS, *_SAVED_BY)
    if call is None or _passes_onnx(call):
        return None
    path = _path(call, ctx)
    if not _loads_onnx(call, ctx):  # If the file cannot be worked out, a notebook that deals in ONNX makes it likely.
        is_likely = not read_bytes(path, 1) and _deals_in_onnx(ctx)
        return ctx.finding("suspected") if is_likely else None
    if call.target in _SAVED_BY:
        fixes = [
            ctx.fix("load", path=_model_argument(call) or "path", onnx=_ONNX),
            ctx.fix("own_format", saver=_SAVED_BY[call.target]),
        ]
        return ctx.finding("restored", fixes=fixes, path=code(path), function=call.name)
    loads = {
        call,
        *(each for each in ctx.calls("cntk.load_model") if not _passes_onnx(each) and _loads_onnx(each, ctx)),
    }
    changes = [change for each in sorted(loads, key=lambda load: load.position) for change in _as_onnx(each, ctx)]
    given = "bytes" if _file_read(call) else "file"
    return ctx.finding(given, fixes=[ctx.fix(given, changes, onnx=_ONNX)], path=code(path), function=call.name)


def _as_onnx(call: Expr, ctx: CrashContext) -> List[TextEdit]:
    """Return the edits that make a call load ONNX, and pass it the path in place of the file's bytes."""
    passed, file = _model_argument(call), _file_read(call)
    set_format = edits.set_argument(call, "format", _ONNX)
    if passed is None or file is None:
        return [set_format]
    if file.enclosing_function == call.enclosing_function:
        return [edits.replace(passed, file.text), set_format]
    path = text_of(file, ctx)
    return [edits.replace(passed, repr(path)), set_format] if path else []


def _model_argument(call: Expr) -> Optional[Expr]:
    return call["model"] or call["filename"]


def _file_read(call: Expr) -> Optional[Expr]:
    """Return the path behind `open(path, 'rb').read()` or `path.read_bytes()`, if the call is passed such bytes."""
    read = (_model_argument(call) or call).origin
    if read.receiver and read.is_method_call("read"):
        return read.receiver.origin.argument(0, "file")
    return read.receiver if read.is_method_call("read_bytes") else None


def _path(call: Expr, ctx: CrashContext) -> str:
    """Return the path that a call loads, or the code for it if its value cannot be worked out."""
    passed = _file_read(call) or _model_argument(call)
    return text_of(passed, ctx) or (passed.origin.text if passed else "")


def _loads_onnx(call: Expr, ctx: CrashContext) -> bool:
    """Return whether the file starts as ONNX does or, if it cannot be read, has `.onnx` in its path."""
    passed = _file_read(call) or _model_argument(call)
    path = text_of(passed, ctx)
    if not path:
        return passed is not None and any(map(_has_extension, passed.origin.parts))
    start = read_bytes(path, 3)  # An ONNX file opens with its IR version, which is 3 or more.
    if not start:
        return ".onnx" in path.lower()
    return start[:1] == b"\x08" and start[1:2] >= b"\x03"


def _has_extension(part: Expr) -> bool:
    return part.is_literal and ".onnx" in part.text.lower()


def _deals_in_onnx(ctx: CrashContext) -> bool:
    """Return whether the notebook names such a file, or uses CNTK's format or a module such as `torch.onnx`."""
    parts = (part for cell in ctx.cells_with("ONNX", "onnx") for part in cell.parts)
    return any(_has_extension(part) or "onnx" in part.target.lower().split(".") for part in parts)


def _passes_onnx(call: Expr) -> bool:
    given = call["format"]
    return given is not None and given.origin.spelling == "ONNX"
