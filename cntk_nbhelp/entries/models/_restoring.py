"""Build the sentences and fixes that the cards about a failed restore share."""

import os
from typing import List

from cntk_nbhelp.facts.strings import rewrite
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.ruleapi import ErrorContext, FixDraft, edits, ref, uses

from ._access import SESSION, Access


def overwritten_note(access: Access) -> str:
    """Return the warning that CNTK restores the weights first, and does not undo that when the rest then fails."""
    return (
        f"The failed restore has already overwritten the weights of {access.owner_label} with those in {access.span}."
    )


def session_note(access: Access) -> str:
    """Return why a training session restores at all, or nothing if the user's own call does."""
    note = f"`CheckpointConfig` restores {access.span} because that file exists and `restore` is on, as by default."
    return note if access.target == SESSION else ""


def weights_only(access: Access) -> FixDraft:
    """Return the fix that copies a checkpoint's weights into the trainer's model, and restores nothing else."""
    trainer = access.receiver.operand if access.receiver else "trainer"
    return copy_weights("Take only the weights, and let the learner start afresh", access, f"{trainer}.model")


def copy_weights(title: str, access: Access, model: str) -> FixDraft:
    """Return the fix that copies the saved weights in a loop, in place of the restore.

    It is only advice if something uses the result of the restore.
    """
    path = access.written.text if access.written else repr(access.path)
    pairs = f"zip({model}.parameters, {ref('cntk.load_model')}({path}).parameters)"
    loop = f"for own, stored in {pairs}:\n    own.value = stored.value"
    change = edits.replace_statement(access.call, loop)
    return FixDraft(title, [change]) if change else FixDraft(title, snippet=loop)


def fresh_session(access: Access, ctx: ErrorContext) -> List[FixDraft]:
    """Return the ways to keep a training session from restoring, as it does by itself whenever its file exists."""
    if access.target != SESSION or access.written is None:
        return []
    stem, extension = os.path.splitext(access.path)
    names = (f"{stem}_run{number}{extension}" for number in range(2, 100))
    unused = next((name for name in names if not os.path.exists(name)), None)
    origin = access.written.origin
    is_shared = origin.enclosing_function and not uses.runs_once(origin)  # Each run would get the new name.
    renamed = [rewrite(access.written, unused, ctx, lambda use: True)] if unused and not is_shared else []
    return [
        FixDraft(f"Train from the start, with checkpoints in {path_span(unused or stem)}", renamed),
        FixDraft(
            f"Train from the start with `restore=False`, which overwrites {access.span}",
            [edits.set_argument(access.call, "restore", "False")],
        ),
    ]
