import difflib
import glob
import os
import re
from itertools import islice
from typing import Iterator, Optional

from cntk_nbhelp.facts.strings import quoted, text_of
from cntk_nbhelp.ruleapi import CellContext, Expr, Finding, FixDraft, code, edits, ref

_SAVE = "cntk.Function.save"
TRIGGER_NAMES = (_SAVE,)

MAX_SIBLINGS = 1000

_MOVING = ("chdir", "cd", "rmtree", "rmdir", "rm", "rename", "renames", "move", "mv", "remove", "unlink")
_MAKING = ("mkdir", "makedirs")
_SAVES = (_SAVE, "cntk.Trainer.save_checkpoint")
_SHELL_LINE = re.compile(r"^\s*(?:[\w, ]+=\s*)?[!%].*", re.M)
_FIELD = re.compile(r"%[-.\d]*\w|\{.*?\}")
_GAP = "\0"  # In a path, this stands for a part that cannot be worked out.


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report an ONNX `save` into a folder that was missing, unless the run may have moved files since."""
    if not ctx.mentions("ONNX") or _may_do(ctx, *_MOVING):
        return
    for call in ctx.calls_run(_SAVE):
        written, given = call["filename"], call["format"]
        is_onnx = given is not None and given.origin.spelling == "ONNX"
        # A branch in a loop is taken now and then, and what stands under `try` is at least tried.
        was_tried = call.was_reached or call.enclosing_loop or not any(place.tests for place in call.call_stack)
        finding = _unsaved(call, written, ctx) if written and is_onnx and was_tried else None
        if finding:
            yield finding


def _may_do(ctx: CellContext, *commands: str) -> bool:
    """Return whether the run uses a function of one of these names, or has one in a shell command or a magic."""
    if not ctx.run_mentions(*commands):
        return False
    if any(step.name in commands and (step.is_call or step.target) for step in ctx.code_run):
        return True
    shells = (
        step
        for step in ctx.code_run
        if step.is_call and (step.name in ("system", "popen") or step.target.startswith("subprocess."))
    )
    texts = [
        *_SHELL_LINE.findall(ctx.run.text),
        *(part.text for call in shells for part in call.upstream if part.is_literal),
    ]
    return any(word in commands for text in texts for word in re.findall(r"\w+", text))


def _unsaved(call: Expr, written: Expr, ctx: CellContext) -> Optional[Finding]:
    path, gap, rest = _path_with_gaps(written, ctx).partition(_GAP)
    folder = os.path.dirname(path)
    if ctx.run_mentions("TemporaryDirectory") and not _is_never_made(folder, written, ctx):
        return None
    is_plain = written.is_literal and not written.names()
    wanted = quoted(folder, written) if is_plain else f"{ref('os.path.dirname')}({written.text})"
    create = ctx.fix("create", edits.insert_before(call, f"{ref('os.makedirs')}({wanted}, exist_ok=True)"))
    is_too_late = not gap and not os.path.exists(path) and _is_made_after(call)
    if not folder or (os.path.isdir(folder) and not is_too_late):
        is_unwritten = "/" in rest and os.path.basename(path) and not glob.glob(glob.escape(path) + "*")
        if not is_unwritten:
            return None
        return ctx.finding("unknown_folder", at=written, fixes=[create], path=written, start=code(path))
    is_home = path.startswith("~")
    similar = _in_similar_folder(written, path, ctx) if is_plain and not is_home else None
    return ctx.finding(
        at=written,
        fixes=[] if is_home else [similar, create],
        folder=code(folder),
        missing=ctx.say("late" if os.path.isdir(folder) else "missing"),
        file="file" if gap else code(path),
        hint=ctx.say("home") if is_home else None,
    )


def _path_with_gaps(path: Expr, ctx: CellContext) -> str:
    """Return the path, with a gap for each part that cannot be worked out, such as the variable of a past loop."""
    whole, origin = text_of(path, ctx), path.origin
    if whole is not None:
        return whole
    if origin.operator == "+" or origin.is_call_of("builtins.str"):
        return "".join(_path_with_gaps(part, ctx) for part in origin.operands or origin.positional)
    if origin.operator == "/" or (origin.is_call and origin.target.endswith("path.join")):
        return os.path.join("", *(_path_with_gaps(part, ctx) for part in origin.operands or origin.positional))
    if origin.operator == "%":
        template, values = text_of(origin.operands[0], ctx), origin.operands[1].items or origin.operands[1:]
    elif origin.is_method_call("format"):
        template, values = text_of(origin.receiver, ctx), origin.positional
    else:  # What is left may be an f-string.
        template = origin.text[1:].strip("'\"") if origin.is_literal else None
        values = [part for part in origin.parts if part.holder == origin]
    sketch = _FIELD.sub(_GAP, template or _GAP)
    folder = text_of(values[0], ctx) if values and sketch.startswith(_GAP + "/") else None
    return sketch.replace(_GAP, folder, 1) if folder else sketch


def _in_similar_folder(written: Expr, path: str, ctx: CellContext) -> Optional[FixDraft]:
    """Return the fix that saves in a neighbouring folder with nearly that name. Numbered folders differ on purpose."""
    folder, file = os.path.split(path)
    above, name = os.path.split(folder)
    if os.path.isdir(folder) or not os.path.isdir(above or "."):
        return None
    siblings = islice(os.listdir(above or "."), MAX_SIBLINGS)
    alike = [each for each in siblings if re.findall(r"\d+", each) == re.findall(r"\d+", name)]
    for similar in (os.path.join(above, each) for each in difflib.get_close_matches(name, alike, cutoff=0.85)):
        other = os.path.join(similar, file)
        if os.path.isdir(similar) and not os.path.exists(other):  # Saving there must not overwrite anything.
            return ctx.fix("similar", edits.replace(written, quoted(other, written)), folder=code(similar))
    return None


def _is_made_after(save: Expr) -> bool:
    """Return whether the run goes on to something that makes folders, as saving in CNTK's own format does."""
    makers = (call for call in save.scope.calls() if call.target in _SAVES or call.name in _MAKING)
    return save.was_reached and any(map(save.precedes, makers))


def _is_never_made(folder: str, written: Expr, ctx: CellContext) -> bool:
    """Return whether the path spells out a folder that the run never makes, so it was missing from a temporary one."""
    pieces = (str(step.value).split("/") for step in written.upstream if step.is_literal)
    return bool(folder) and any(os.path.basename(folder) in each for each in pieces) and not _may_do(ctx, *_MAKING)
