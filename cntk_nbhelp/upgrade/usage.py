"""Find all that a program takes from CNTK, by the dotted names that it writes, and where each leads in 2.7."""

import builtins
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

from cntk_nbhelp.catalog.api_names import OldName, Route, api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic.bindings import Binding, bindings_in, loop_bindings
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.semantic.written import WrittenCells
from cntk_nbhelp.syntax.cells import Cell

from .statements import Item, items_of


class Use(NamedTuple):
    """This is a whole dotted name that starts in CNTK, such as `C.layers.Dense`."""

    code: Expr
    root: Expr  # This is its first name.
    item: Item  # This import provides the root.
    names: Sequence[str]  # These attributes lead from the item's module to it.
    route: Route
    is_sure: bool = True  # This is false if another library's `*` could provide the root as well.


class Usage:
    """This holds the imports and uses in some cells. `extra` are more names to replace, where CNTK lacks them."""

    def __init__(self, program: Program, cells: Sequence[Cell], extra: Sequence[OldName] = ()) -> None:
        self._program, self._extra = WrittenCells(program, cells), extra
        self.is_live = bool(program.namespace)
        self.items = {item.code: item for statement in self.find("import") for item in items_of(statement)}
        self.cntk_items = [item for item in self.items.values() if item.is_cntk]
        bindings = list(self._all_bindings())
        self.bindings: Dict[str, List[Binding]] = {}  # These are by their last name.
        for binding in bindings:
            self.bindings.setdefault(binding.target.spelling, []).append(binding)
        from_cntk = {item.code for item in self.cntk_items}
        self.own_names: Set[str] = {each.key for each in bindings if each.target not in from_cntk}
        # `C.seed = 1` makes such a member.
        self._own_members = {each.key for each in bindings if each.target.is_attribute}
        self._uses: Dict[Expr, Optional[Use]] = {}
        self.uses = {use.code: use for use in map(self._use_at, self._possible_roots(bindings)) if use}

    def find(self, kind: str, *names: str) -> Iterator[Expr]:
        """Yield the code of a kind, in the order of the notebook; with `names`, only what is spelled so."""
        roots = reversed(list(self._program.cells_with(*names)))
        return (code for root in roots for code in root.find(kind, *names))

    def calls(self, *names: str) -> List[Expr]:
        """Return the calls of CNTK's functions that have one of these last names in 2.7."""
        return [use.code.call for use in self.uses.values() if use.code.call and last_name(use.route.path) in names]

    def is_as_first_written(self, code: Expr) -> bool:
        """Return whether every run of its cell had its statement, so that no fix has changed that yet."""
        runs = self._program.history.runs if self.is_live and code.cell.cell_id else ()
        return all(code.statement.text in run.source for run in runs if run.cell_id == code.cell.cell_id)

    def route_of(self, item: Item) -> Route:
        module, name, _ = item.imported
        return api_names().follow(module, [name] if name not in ("", "*") else [], self._extra)

    def stars_at(self, place: Expr) -> List[Item]:
        """Return the `*` imports from CNTK that are in effect at a place, latest first."""
        items = (self.items.get(star) for star in self._program.resolver.stars_at(place))
        return [item for item in items if item and item.is_cntk]

    def may_be_starred(self, name: str) -> bool:
        """Return whether the program may take this name from another library's `*`."""
        has_rival = any(item.imported.name == "*" and not item.is_cntk for item in self.items.values())
        return has_rival and any(use.binding is None for use in self.find("name", name))

    def _all_bindings(self) -> Iterator[Binding]:
        """Yield the bindings of variables, in any scope. What a class body sets is a member."""
        for scope in (*self._program.cells_with(), *self.find("def"), *self.find("lambda")):
            yield from bindings_in(scope)
        for comprehension in self.find("comprehension"):
            yield from loop_bindings(comprehension)

    def _possible_roots(self, bindings: Sequence[Binding]) -> Iterator[Expr]:
        """Yield the names that may lead to CNTK. Without a `*`, those are imported names and aliases of modules."""
        if any(item.imported.name == "*" for item in self.cntk_items):
            return self.find("name")
        members = (binding for definition in self.find("class") for binding in bindings_in(definition))
        aliases = {each.key for each in (*bindings, *members) if each.value and each.value.is_reference}
        imported = {item.imported.local for item in self.cntk_items}
        return self.find("name", *imported, *aliases) if imported else iter(())

    def _use_at(self, root: Expr) -> Optional[Use]:
        if root not in self._uses:
            self._uses[root] = None  # This ends a question that leads back to itself.
            self._uses[root] = self._dotted_name_from(root)
        return self._uses[root]

    def _dotted_name_from(self, root: Expr) -> Optional[Use]:
        code, attributes = root, []
        while code.parent and code.parent.is_attribute:
            if code.parent.text in self._own_members:
                break
            code = code.parent
            attributes.append(code.name)
        if root.is_assigned:
            return None
        binding = root.binding
        if binding is None:
            return self._from_star(code, root, [root.name, *attributes])
        item = self.items.get(binding.target)
        if item:
            lead = [item.imported.name] if item.imported.name else []
            return self._use(code, root, item, [*lead, *attributes]) if item.is_cntk else None
        # `L = C.layers` makes an alias as an import does.
        value = binding.source if attributes and binding.value else None
        source = self._use_at(value.names()[0]) if value and value.is_reference and value.names() else None
        if source and source.code == value and source.route.path in api_names().exports:
            return self._use(code, root, source.item, [*source.names, *attributes])
        return None

    def _use(self, code: Expr, root: Expr, item: Item, names: Sequence[str], is_sure: bool = True) -> Use:
        module = item.imported.module if item.imported.name else item.imported.bound
        return Use(code, root, item, names, api_names().follow(module, names, self._extra), is_sure)

    def _from_star(self, code: Expr, root: Expr, names: Sequence[str]) -> Optional[Use]:
        """Return the use of a name that a `*` from CNTK provides, or provided in an older release."""
        stars, defined = self.stars_at(root), self._program.namespace
        is_builtin = hasattr(builtins, root.name)
        # A running kernel shows what other libraries' stars have brought in.
        is_sure = bool(defined) or len(stars) == len(self._program.resolver.stars_at(root))
        provider = root.star_import
        if provider in self.items:
            use = self._use(code, root, self.items[provider], names, is_sure)
            return None if is_builtin and use.route.is_changed else use  # Whoever wrote `input()` may mean Python's.
        # No star brings in a name such as `_`, which also stands for the line of a magic.
        if is_builtin or root.name.startswith("_") or root.name in self.own_names or root.name in defined:
            return None
        uses = (self._use(code, root, star, names, is_sure) for star in stars)
        return next((use for use in uses if use.route.is_changed and _is_used_as_cntks(use)), None)


def _is_used_as_cntks(use: Use) -> bool:
    """Return whether an undefined name is used as CNTK's.

    A bare `trainer` or `graph` is a variable that was never set.
    """
    table, name = api_names(), use.root.name
    if use.route.unknown:
        return False
    is_module = f"cntk.{name}" in table.modules or any(path.endswith(f".{name}") for path in table.exports)
    return not is_module or (use.code != use.root and use.route.path.rpartition(".")[0] in table.exports)
