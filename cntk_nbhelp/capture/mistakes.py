"""The record of the last error or warning, for `%cntk_entry --draft`. It holds text, and no live object."""

from typing import TYPE_CHECKING, NamedTuple, Optional, Sequence

from cntk_nbhelp.syntax.cells import Cell, Module

if TYPE_CHECKING:
    from cntk_nbhelp.diagnosis import Diagnosis, Error


class LastMistake(NamedTuple):
    run: Cell
    line: int  # The cell failed here; 0 for a warning.
    error: Optional["Error"]  # This is None for a warning.
    card: Optional["Diagnosis"]
    modules: Sequence[Module]  # These are the user's own, as they then were.
