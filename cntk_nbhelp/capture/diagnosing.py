"""Join a live exception to its surroundings, and hand it to the engine."""

from types import MappingProxyType
from typing import Any, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.catalog import Catalog
from cntk_nbhelp.context.callbacks import hidden_by
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.frames import Locator, frames_of
from cntk_nbhelp.context.names import FirstNames
from cntk_nbhelp.diagnosis import Diagnosis
from cntk_nbhelp.engine.diagnose import Guard, diagnose
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Module

from .live_failure import chain_of, failure_of
from .options import CntkNbhelp


class SessionState(NamedTuple):
    """What a session knows. The defaults are for an exception from outside any notebook."""

    history: Notebook = Notebook()
    locate: Locator = lambda link, outer: None
    namespace: Mapping[str, Any] = MappingProxyType({})
    first_names: FirstNames = FirstNames()
    seconds: float = CntkNbhelp.time_budget.default_value
    earlier: Sequence[BaseException] = ()
    native_output: str = ""


def diagnose_exception(
    exception: BaseException, around: SessionState, catalog: Catalog, guard: Guard
) -> Optional[Diagnosis]:
    """Return the card for the exception, or for the CNTK error that it was raised from."""
    for link in chain_of(exception):
        with _context(link, around) as ctx:
            card = _card_for_callback(ctx, catalog, guard) or diagnose(ctx, catalog, guard)
        if card:
            return card
    return None


def _card_for_callback(ctx: ErrorContext, catalog: Catalog, guard: Guard) -> Optional[Diagnosis]:
    """Return the card for a known mistake in the user's callback, in place of that for the director error."""
    card = diagnose(ctx.hidden, catalog, guard) if ctx.hidden and ctx.hidden.user_frames else None
    if card is None or card.id is None:
        return None
    note = "This happened in code that CNTK called back, so it ends in `SWIG director method error`."
    return card._replace(evidence=[*card.evidence, note])


def _context(exception: BaseException, around: SessionState) -> ErrorContext:
    frames = frames_of(exception.__traceback__, around.locate)
    in_files = (frame for frame in reversed(frames) if frame.place and frame.place.cell.file)
    script = next((frame for frame in in_files if frame.place and not isinstance(frame.place.cell, Module)), None)
    namespace = {**around.namespace, **script.globals} if script else around.namespace
    inner = hidden_by(exception, around.earlier)
    hidden = _context(inner, around._replace(earlier=())) if inner else None
    failure = failure_of(exception, frames, around.native_output)
    return ErrorContext(
        exception, failure, frames, around.history, namespace, around.first_names, around.seconds, hidden
    )
