"""This table lists what Python 3 and the libraries around CNTK removed, and the packages that tutorials import."""

import functools
import re
from typing import Any, Dict, NamedTuple, Sequence

from .api_names import read_table

PYTHON_3 = "Python 3"


class Removal(NamedTuple):
    """This is one removed thing. With no successor of any kind, its note says what to do."""

    old: str
    gone_in: str  # This is the library, or `Python 3`.
    new: str = ""
    note: str = ""
    given: str = "(?s).*"  # The row is only for calls whose arguments, as written, match this expression.
    # A call turns into this. `{0}` is an argument, `{value}` the first one even if it is named, `{rest}` those not used
    # otherwise, and `{more}` the same after a comma. `{series}` is the first as a pandas object, and `{back}` makes an
    # array of the result if it was one. `{owner}` is the object of a method, and `{numpy.ptp}` a library's name.
    # `{function}` is what is called, and `{_}` drops the rest. For a keyword, `{0}` is its value.
    becomes: str = ""
    defines: Sequence[str] = ()  # These definitions stand in for it; the last has its name.
    function: str = ""  # This function takes the keyword now.
    is_needless: bool = False  # What it asked for is now always so.
    is_common: bool = False  # Other classes have a member of this name too.

    @property
    def name(self) -> str:
        return self.old.rpartition(".")[2]

    def is_of(self, owner: str) -> bool:
        """Return whether `owner` matches the part of `old` before the last dot, which is a regular expression."""
        return re.fullmatch(self.old.rpartition(".")[0], owner) is not None


class OtherLibraries:
    def __init__(self, table: Dict[str, Any]) -> None:
        self.modules, self.names, self.members, self.keywords, self.values, self.behaviours = (
            [Removal(**row) for row in table[kind]]
            for kind in ("modules", "names", "members", "keywords", "values", "behaviours")
        )
        self.definitions: Dict[str, str] = table["definitions"]
        self.packages: Dict[str, str] = table["packages"]


@functools.lru_cache(maxsize=None)
def other_libraries() -> OtherLibraries:
    return OtherLibraries(read_table("api_others.toml"))
