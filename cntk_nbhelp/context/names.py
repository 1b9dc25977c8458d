"""Finds the Python expression that holds an object, such as `z`, `nets['actor']` or `model.encoder`."""

from itertools import chain, count, islice
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, Dict, Hashable, Iterator, List, Mapping, NamedTuple, Optional, Tuple

from cntk_nbhelp.live.modules import own_file
from cntk_nbhelp.live.objects import as_variable, attributes, identity, is_a, is_cntk, package_of
from cntk_nbhelp.live.values import field_names_of
from cntk_nbhelp.syntax.cells import Cell

if TYPE_CHECKING:
    from .origins import Origins

MAX_MEMBERS = 30
MAX_CONTAINERS = 2000  # This many are opened at each level.
_IPYTHON_NAMES = frozenset({"In", "Out", "exit", "quit", "get_ipython"})
_SCALARS = frozenset(map(id, (int, float, str, bytes, bool, type(None))))

Named = Tuple[str, Any]


def reachable(namespace: Mapping[str, Any]) -> List[Named]:
    """Return the variables of a namespace, then their members two levels down. Numbers and strings are left out."""
    level = [
        (name, value)
        for name, value in list(namespace.items())
        if id(type(value)) not in _SCALARS and type(name) is str and name[:1] != "_" and name not in _IPYTHON_NAMES
    ]
    found = list(level)
    for _ in range(2):
        level = [member for named in level[:MAX_CONTAINERS] for member in _members(*named)]
        level = [member for member in level if id(type(member[1])) not in _SCALARS]
        found += level
    return found


def index(named: List[Named]) -> Dict[Hashable, List[str]]:
    """Return the names of each object, by its `identity`."""
    names: Dict[Hashable, List[str]] = {}
    for name, value in named:
        names.setdefault(identity(value), []).append(name)
    return names


def _members(name: str, value: Any) -> Iterator[Named]:
    if is_a(value, dict):
        for key, item in islice(dict.items(value), MAX_MEMBERS):
            if type(key) is str or type(key) is int:
                yield f"{name}[{key!r}]", item
    elif is_a(value, list, tuple):
        items = list.__iter__(value) if is_a(value, list) else tuple.__iter__(value)
        labels = chain((f".{field}" for field in field_names_of(value)), (f"[{place}]" for place in count()))
        yield from ((name + label, item) for label, item in zip(labels, islice(items, MAX_MEMBERS)))
    elif type(value) is ModuleType:
        own = list(attributes(value).items()) if own_file(attributes(value)) else []
        yield from ((f"{name}.{key}", item) for key, item in own if type(key) is str and key[:1] != "_")
    elif package_of(type(value)) in ("__main__", "types", "argparse") and not is_a(value, ModuleType, FunctionType):
        members = islice(attributes(value).items(), MAX_MEMBERS)
        yield from ((f"{name}.{key}", item) for key, item in members if type(key) is str and key != "this")


class FirstName(NamedTuple):
    name: str
    cell: Cell


class FirstNames:
    """The first name that each graph node had, so that it can be named after the name has gone to another.

    It holds keys, not objects.
    """

    MAX_ENTRIES = 20_000
    MIN_GROWTH = 200

    def __init__(self, origins: Optional["Origins"] = None) -> None:
        self.origins = origins  # This knows where each node was made, if the extension was watching.
        self.first_names: Dict[Hashable, FirstName] = {}
        self.examined: Dict[Hashable, Cell] = {}  # This has the cell after which the checks read each criterion.
        self._prune_at = self.MIN_GROWTH

    def record(self, cell: Cell, namespace: Mapping[str, Any]) -> None:
        """Note the nodes held by the names in a cell that has just run."""
        if len(self.first_names) > self._prune_at:
            self.first_names = {key: first for key, first in self.first_names.items() if not first.cell.is_forgotten}
            self.examined = {key: run for key, run in self.examined.items() if not run.is_forgotten}
            self._prune_at = 2 * len(self.first_names) + self.MIN_GROWTH
        if len(self.first_names) > self.MAX_ENTRIES:
            self.first_names = dict(islice(self.first_names.items(), self.MAX_ENTRIES // 2, None))
        for name in sorted(filter(namespace.__contains__, cell.words), key=cell.source.find):
            value = namespace[name]
            if is_cntk(value) and as_variable(value) is not None:
                self.first_names.setdefault(identity(value), FirstName(name, cell))
