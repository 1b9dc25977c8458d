"""A magic raises one of these exceptions to make its cell fail."""

from typing import List


class CellFailed(Exception):
    """This is shown as its message alone: the frames would be ours, not the user's."""

    def _render_traceback_(self) -> List[str]:
        from cntk_nbhelp.views.parts import printable

        return [printable(f"{type(self).__name__}: {self}")]


class RequirementsNotMet(CellFailed):
    pass


class ExpectationNotMet(CellFailed):
    pass


class InvalidEntries(CellFailed):
    pass
