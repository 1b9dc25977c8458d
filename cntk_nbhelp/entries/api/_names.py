"""The rules for missing names share these look-ups in the table of API names."""

import sys
from typing import List, Optional

from cntk_nbhelp.catalog.api_answers import ApiAnswer, answer_for
from cntk_nbhelp.catalog.api_names import SEQUENCE, SEQUENCE_ATTRIBUTE, OldName
from cntk_nbhelp.catalog.store import bundled
from cntk_nbhelp.ruleapi import ErrorContext


def table_answer(ctx: ErrorContext) -> Optional[ApiAnswer]:
    """Return what the table says of the missing name, if that is a matter for the entry being asked."""
    if not (ctx.is_cntk_error or is_undefined_beside_cntk(ctx)):
        return None
    statement = ctx.failing and ctx.failing.statement
    # The message of a failed import may not name the module, so the table reads the statement.
    imports = statement.text if statement and any(part.is_import for part in statement.parts) else ""
    answer = answer_for(ctx.failure._replace(error=ctx.failure.error._replace(frames=imports), context="import cntk"))
    return answer if answer and answer.entry_id == ctx.entry.id else None


def rename_for(answer: ApiAnswer) -> List[OldName]:
    """Return the rename that the answer proposes, if it leads to a name in CNTK."""
    path = answer.successor.replace(SEQUENCE_ATTRIBUTE, SEQUENCE)
    return [OldName(answer.name, path)] if path.startswith("cntk.") else []


def is_undefined_beside_cntk(ctx: ErrorContext) -> bool:
    """Return whether it is a NameError in the user's own code, in a notebook that uses CNTK."""
    return type(ctx.exception) is NameError and ctx.is_raised_in_users_code and "cntk" in sys.modules


def is_explained_elsewhere(ctx: ErrorContext) -> bool:
    """Return whether an entry of another family is about this very message, and so says more than a general rule."""
    return any(match.entry.family != "api" and not match.needs_evidence for match in bundled().match(ctx.failure))
