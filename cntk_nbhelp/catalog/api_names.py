"""The table of API names says what became of each old name, when each new one came, and where 2.7 keeps them all."""

import functools
import os
import re
from typing import Any, Dict, FrozenSet, List, NamedTuple, Optional, Sequence

from .signatures import last_name

SEQUENCE = "cntk.ops.sequence"
SEQUENCE_ATTRIBUTE = "cntk.sequence"  # This is the usual spelling, but it cannot be imported from.

# Their names mean something else in other modules: `sequence.reduce_sum` is not `reduce_sum`.
SEPARATE_MODULES = (SEQUENCE, "cntk.random", "cntk.io.transforms")


class OldName(NamedTuple):
    """This is an old module, name or class member. With neither `new` nor `becomes`, the note says what to do."""

    old: str
    new: str = ""
    gone_in: str = ""  # This is the first release known to lack it.
    note: str = ""
    deprecated: bool = False  # 2.7 still has it.
    differs: bool = False  # The successor may behave otherwise, as the note says.
    import_only: bool = False  # The module cannot be imported, but is still an attribute of `cntk`.
    same_until: Optional[int] = None  # Only this many positional arguments keep their meaning.
    parameters: Sequence[str] = ()
    becomes: str = ""  # A call turns into this, in terms of `{new}` and the parameters.

    @property
    def is_convertible(self) -> bool:
        return bool(self.new or self.becomes)


class OldArgument(NamedTuple):
    """This is an old keyword or form of call. With no `new`, and not `dropped`, the note says what to do."""

    function: str
    old: str
    new: str = ""
    gone_in: str = ""
    note: str = ""
    deprecated: bool = False
    dropped: bool = False  # It is no longer needed.


class Route(NamedTuple):
    """This is where a dotted name leads in 2.7."""

    path: str
    rows: Sequence[OldName] = ()  # These are the changes on the way; there are none if only its module was wrong.
    is_changed: bool = False
    unknown: str = ""  # This is the first part that neither 2.7 nor the table has.


class ApiNames:
    def __init__(self, table: Dict[str, Any], exports: Dict[str, str]) -> None:
        self.exports: Dict[str, FrozenSet[str]] = {module: frozenset(text.split()) for module, text in exports.items()}
        self.modules = {row["old"]: OldName(**row) for row in table["modules"]}
        self.names = [OldName(**row) for row in table["names"]]
        self._by_name: Dict[str, List[OldName]] = {}
        for name in self.names:
            self._by_name.setdefault(last_name(name.old), []).append(name)
        self.members = {last_name(row["old"]): OldName(**row) for row in table["members"]}
        self.keywords = [OldArgument(**row) for row in table["keywords"]]
        self._keywords_by_function: Dict[str, Dict[str, OldArgument]] = {}
        for keyword in self.keywords:
            self._keywords_by_function.setdefault(last_name(keyword.function), {})[keyword.old] = keyword
        self.signatures = {last_name(row["function"]): OldArgument(**row) for row in table["signatures"]}
        self.added = {name: release for release, names in table["added"].items() for name in names}
        self.borrowed = {
            name: OldName(name, row["new"], note=row.get("note", ""))
            for row in table["borrowed"]
            for name in row["names"].split()
        }
        self.borrowed_keywords = {name: text.split() for name, text in table["borrowed_keywords"].items()}

    def follow(self, module: str, attributes: Sequence[str], extra: Sequence[OldName] = ()) -> Route:
        """Return where an imported module and its attributes lead. `extra` are more names to replace where missing."""
        route = self._import(module, extra)
        for name in attributes:
            is_lost = route.unknown or (route.rows and not route.rows[-1].is_convertible)
            route = route._replace(path=f"{route.path}.{name}") if is_lost else self._step(route, name, extra)
        return route

    def _import(self, module: str, extra: Sequence[OldName]) -> Route:
        """Return where an import of this module leads."""
        if module == SEQUENCE_ATTRIBUTE:
            return Route(SEQUENCE, is_changed=True)
        old = max((old for old in self.modules if f"{module}.".startswith(f"{old}.")), key=len, default="")
        if old:
            return Route(self.modules[old].new + module[len(old) :], [self.modules[old]], True)
        route = Route("cntk")
        for name in module.split(".")[1:]:
            is_missing = name not in self.exports.get(route.path, [name]) and not name.startswith("_")
            row = next((row for row in extra if is_missing and row.old == name and row.new in self.exports), None)
            if row:
                route = Route(row.new, [row], True)
            else:
                unknown = route.unknown or (name if is_missing else "")
                route = route._replace(path=f"{route.path}.{name}", unknown=unknown)
        return route

    def _step(self, route: Route, name: str, extra: Sequence[OldName]) -> Route:
        """Return the route extended by one attribute."""
        owner, path = route.path, f"{route.path}.{name}"
        if path in self.modules and not self.modules[path].import_only:
            return Route(self.modules[path].new, [*route.rows, self.modules[path]], True)
        is_present = name in self.exports.get(owner, [name]) or name.startswith("_")
        row = self.old_name(owner, name) or next((row for row in extra if row.old == name and not is_present), None)
        if row:
            return Route(row.new or path, [*route.rows, row], True)
        if is_present:
            return route._replace(path=SEQUENCE if name == "sequence" and owner in self.exports else path)
        home = self.home(name)
        if not home or home in SEPARATE_MODULES or owner in SEPARATE_MODULES or name in self.borrowed:
            return route._replace(path=path, unknown=name)
        return Route(f"{home}.{name}", route.rows, True)

    def old_name(self, owner: str, name: str) -> Optional[OldName]:
        """Return the row for a name that was looked up in a module or class of 2.7, or None."""
        for row in self._by_name.get(name, ()):
            row_owner = row.old.rpartition(".")[0]
            if last_name(row_owner)[0].isupper():
                fits = last_name(row_owner) == last_name(owner)
            elif row.deprecated:
                fits = name in self.exports.get(owner, ()) and (owner == SEQUENCE) == (row_owner == SEQUENCE)
            else:
                # `utils.one_hot` is gone, but from any other module the `one_hot` of today is meant.
                is_reused = self.home(name) and row.becomes and owner != self.modules["cntk.utils"].new
                fits = name not in self.exports.get(owner, [name]) and not is_reused
            if fits:
                return row
        return None

    def home(self, name: str) -> str:
        """Return the module to take a name from in 2.7, or nothing."""
        return next((module for module, names in self.exports.items() if name in names), "")

    def old_keywords(self, function: str) -> Dict[str, OldArgument]:
        return self._keywords_by_function.get(last_name(function), {})

    def spellings(self, path: str) -> List[str]:
        """Return the dotted names that lead to the same thing, best first."""
        if f"{path}.".startswith(f"{SEQUENCE}."):
            return [SEQUENCE_ATTRIBUTE + path[len(SEQUENCE) :], path]
        owner, _, name = path.rpartition(".")
        if owner not in self.exports or owner in SEPARATE_MODULES:
            return [path]
        others = [module for module, names in self.exports.items() if name in names and module not in SEPARATE_MODULES]
        return [path, *(f"{module}.{name}" for module in others)]


def release_name(version: str) -> str:
    """Return a version as prose writes it: `2.0 beta 6` for `2.0.beta6`."""
    return re.sub(r"\.(beta|rc)(\d+)", r" \1 \2", version).replace("rc", "RC")


@functools.lru_cache(maxsize=None)
def api_names() -> ApiNames:
    return ApiNames(read_table("api_names.toml"), read_table("api_exports.toml"))


@functools.lru_cache(maxsize=None)
def read_table(name: str) -> Dict[str, Any]:
    # The parser is slow to import, and most errors need no table.
    from .validation import tomllib  # type: ignore[attr-defined]

    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as stream:
        return tomllib.loads(stream.read())
