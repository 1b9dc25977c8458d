import os
from typing import NamedTuple, Optional

from cntk_nbhelp.facts.strings import is_path_object, quoted, text_of
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.nearest import nearest_files
from cntk_nbhelp.files.opening import MISSING, obstacle, read_bytes, size_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, edits, ref

from ._access import RESUMES, SAVE_CHECKPOINT, STATE_SUFFIX, Access, access_of, is_at, save_of
from ._restoring import overwritten_note, weights_only

COPIES = ("shutil.copy", "shutil.copy2", "shutil.copyfile")
MOVES = ("shutil.move", "os.rename", "os.replace")


class Transfer(NamedTuple):
    """A call that copies or moves a file."""

    call: Expr
    source: Expr
    destination: Expr


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a checkpoint without its `.ckp` file, and the call that left that behind or deleted it."""
    access = access_of(ctx, *RESUMES)
    if access is None or obstacle(access.path) or obstacle(access.state_path) != MISSING:
        return None
    transfer, removal = _transfer_to(access.path, ctx), _removal_of(access.state_path, ctx)
    twin = _state_left_behind(access, transfer, ctx)
    return ctx.finding(
        fixes=[
            _bring_state_file(access, transfer, twin, ctx),
            _keep_state_file(removal, ctx),
            _pack_both(access, ctx),
            weights_only(access),
        ],
        evidence=[overwritten_note(access)],
        file=access.span,
        state=path_span(access.state_path),
        transfer=transfer and transfer.call,
        twin=twin and path_span(twin),
        removal=removal,
    )


def _transfer_to(path: str, ctx: ErrorContext) -> Optional[Transfer]:
    found = [Transfer(call, *call.positional[:2]) for call in ctx.calls(*COPIES, *MOVES) if len(call.positional) > 1]
    for call in ctx.calls_spelled("rename", "replace"):
        if call.receiver and call.positional and is_path_object(call.receiver, ctx):
            found.append(Transfer(call, call.receiver, call.positional[0]))
    folder, name = os.path.split(path)
    for each in found:
        keeps_name = os.path.basename(text_of(each.source, ctx) or "") == name
        if is_at(each.destination, path, ctx) or (keeps_name and is_at(each.destination, folder, ctx)):
            return each
    return None


def _removal_of(path: str, ctx: ErrorContext) -> Optional[Expr]:
    by_function = [call for call in ctx.calls("os.remove", "os.unlink") if is_at(call.argument(0, "path"), path, ctx)]
    by_method = [call for call in ctx.calls_spelled("unlink") if is_at(call.receiver, path, ctx)]
    return next(iter(by_function + by_method), None)


def _state_left_behind(access: Access, transfer: Optional[Transfer], ctx: ErrorContext) -> Optional[str]:
    """Return a `.ckp` file whose own model is a copy of this one, or was moved here."""
    source = text_of(transfer.source, ctx) if transfer else None
    saved = [text_of(save["filename"], ctx) for save in ctx.calls(SAVE_CHECKPOINT)]
    around = [os.path.splitext(nearby.path)[0] for nearby in nearest_files(access.state_path)]
    for model in filter(None, (source, *saved, *around)):
        is_namesake = model == source or os.path.basename(model) == os.path.basename(access.path)
        was_moved = is_namesake and obstacle(model) == MISSING
        if not obstacle(model + STATE_SUFFIX) and (was_moved or _is_copy(model, access.path)):
            return model + STATE_SUFFIX
    return None


def _is_copy(first: str, second: str) -> bool:
    return size_of(first) == size_of(second) and read_bytes(first) == read_bytes(second)


def _bring_state_file(
    access: Access, transfer: Optional[Transfer], twin: Optional[str], ctx: ErrorContext
) -> Optional[FixDraft]:
    """Return the fix that takes the `.ckp` file to its model. A move cannot run again, since its source is gone."""
    if twin and not (transfer and transfer.call.is_call_of(*COPIES)):
        copy = f"{ref('shutil.copy')}({quoted(twin)}, {quoted(access.state_path)})"
        return ctx.fix("copy", edits.insert_before(access.call, copy), twin=path_span(twin), file=access.span)
    if transfer is None or not transfer.call.is_call_of(*COPIES, *MOVES):
        return None
    call, source, destination = transfer
    second = _with_suffix(destination, ctx) if is_at(destination, access.path, ctx) else destination.text
    fix = ctx.fix(
        "take_along", edits.insert_after(call, f"{call.function.text}({_with_suffix(source, ctx)}, {second})")
    )
    return fix if twin else _saving_again(fix, ctx)


def _keep_state_file(removal: Optional[Expr], ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that drops the removal. A loop may be meant to delete other files too, so it is left alone."""
    if removal is None or removal.statement != removal or removal.enclosing_loop:
        return None
    return _saving_again(ctx.fix("keep", edits.remove_statement(removal)), ctx)


def _pack_both(access: Access, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for an archive that `ZipFile.write` or `TarFile.add` gave the model's file alone."""
    for call in ctx.calls_spelled("write", "add"):
        paths = list(filter(None, (call.argument(0, "filename", "name"), call.argument(1, "arcname"))))
        texts = [text_of(path, ctx) or "" for path in paths]
        packs_model = texts and os.path.basename(texts[-1]) == os.path.basename(access.path)
        save = save_of(texts[0], ctx, SAVE_CHECKPOINT) if packs_model and call.statement == call else None
        if save:
            line = f"{call.function.text}({', '.join(_with_suffix(path, ctx) for path in paths)})"
            return ctx.fix("pack", edits.insert_after(call, line))._replace(also_rerun=[save.cell])
    return None


def _saving_again(fix: FixDraft, ctx: ErrorContext) -> FixDraft:
    """Return the fix, set to run the cells that save a checkpoint again too."""
    return fix._replace(also_rerun=[save.cell for save in ctx.calls(SAVE_CHECKPOINT)])


def _with_suffix(path: Expr, ctx: ErrorContext) -> str:
    """Return the code for the path of the `.ckp` file that goes with this path."""
    if path.is_literal and not path.names():
        return quoted(path.value + STATE_SUFFIX, path)
    text = f"str({path.text})" if is_path_object(path, ctx) else path.operand
    return f"{text} + {STATE_SUFFIX!r}"
