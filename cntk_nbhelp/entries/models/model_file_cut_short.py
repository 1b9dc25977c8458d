from typing import Optional

from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.files.model_file import EMPTY_FILE, identify
from cntk_nbhelp.ruleapi import ErrorContext, Finding

from ._access import READS, RESUMES, access_of
from ._restoring import overwritten_note, weights_only


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a model, or either file of a checkpoint, that is empty or ends too soon."""
    access = access_of(ctx, *READS)
    if access is None:
        return None
    paths = [access.path, access.state_path] if access.target in RESUMES else [access.path]
    for path in paths:
        found, is_state = identify(path), path != access.path
        if found.kind == EMPTY_FILE or found.is_cut_short:
            return ctx.finding(
                "" if found.size else "empty",
                at=access.written,
                fixes=[weights_only(access)] if is_state else [],
                evidence=[overwritten_note(access)] if is_state else [],
                file=path_span(path),
                kind=found.kind,
                size=found.size,
                full_size=found.full_size or None,
            )
    return None
