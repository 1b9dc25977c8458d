"""Track the program's imports as they will be after the upgrade, and spell names with them."""

import re
from typing import Dict, Iterator, List, Optional, Tuple

from cntk_nbhelp.catalog.api_names import SEQUENCE, api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.imports import add_imports, spelled_through
from cntk_nbhelp.syntax.changes import TextEdit

from .statements import Imported, Item, grouped, rewritten
from .usage import Usage, Use

_CNTK_IMPORT_LINES = re.compile(r"[^\n]*\n(?:from cntk\b[^\n]*\n)*")


class Imports:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._moved: Dict[Item, Optional[Imported]] = {}
        # These are keyed by the statement that they follow, or the cell that they open.
        self._added: Dict[Expr, List[Imported]] = {}

    def move(self, item: Item, path: str, keep_name: bool) -> None:
        """Make an item import `path`, under its new name unless that would hide another or the old one is wanted."""
        old = item.imported
        module, _, name = path.rpartition(".")
        if old.name in ("", "*"):
            self._moved[item] = old._replace(module=path)
        elif not module:
            self._moved[item] = Imported(path, "", old.local)
        else:
            keeps = keep_name or old.alias or not self._is_free(name, path)
            self._moved[item] = Imported(module, name, old.local if keeps and old.local != name else "")

    def drop(self, item: Item) -> None:
        self._moved[item] = None

    def spell(self, path: str, use: Use) -> str:
        """Return how to write `path` in place of a use, in its own style if possible, or else add an import."""
        forms = api_names().spellings(path)
        for local, bound in self._visible(use):
            for form in forms:
                text = spelled_through(form, local, bound)
                # A star brings in `logging` and `io` too, but a reader would take those for Python's.
                first, dot, _ = text.partition(".")
                if text and (local != "*" or (self._is_free(first, path) and (not dot or first == "sequence"))):
                    return text
        return self._import_and_spell(path, self._place_for(use))

    def restore(self, imported: Imported, star: Item) -> None:
        """Import a name again after the star that hides it."""
        self._added.setdefault(star.statement, []).append(imported)

    def _place_for(self, use: Use) -> Expr:
        """Return a place in the use's own cell: editing an earlier one would mean running its dependents again."""
        statement = use.item.statement
        branch = statement.enclosing("suite")
        is_in_effect = statement.cell is use.code.cell and (branch is None or branch.contains(use.code))
        return statement if is_in_effect else use.code.root

    def _add(self, imported: Imported, place: Expr) -> None:
        if not any(imported in added and not other.enclosing("suite") for other, added in self._added.items()):
            self._added.setdefault(place, []).append(imported)

    def changes(self) -> List[TextEdit]:
        changes = []
        moved = {item: None if self._repeats_star(item) else new for item, new in self._moved.items()}
        for place in dict.fromkeys([*(item.statement for item in moved), *self._added]):
            lines = grouped(self._added.get(place, []))
            is_import = place.kind == "import"
            changes.append(rewritten(place, moved, lines) if is_import else add_imports(place.cell, "\n".join(lines)))
        return changes

    def _repeats_star(self, item: Item) -> bool:
        """Return whether a moved star would say what an unbroken run of CNTK's imports around it already says."""
        new, statement = self._moved[item], item.statement
        if new is None or new.name != "*" or statement.enclosing("suite") or statement in self._added:
            return False
        for other in self._usage.items.values():
            if other != item and other.code.cell is item.code.cell and self._moved.get(other, other.imported) == new:
                first, second = sorted((statement.node, other.statement.node), key=lambda node: node.start)
                between = item.code.cell.source[first.end : second.start]
                is_kept = other not in self._moved or other.start < item.start
                if is_kept and not other.statement.enclosing("suite") and _CNTK_IMPORT_LINES.fullmatch(between):
                    return True
        return False

    def _import_and_spell(self, path: str, place: Expr) -> str:
        """Add an import for `path` at the place, and return how the path is then written."""
        exports, parts = api_names().exports, path.split(".")
        depth = max(depth for depth in range(1, len(parts) + 1) if ".".join(parts[:depth]) in exports)
        depth = min(depth, len(parts) - 1)
        if path.startswith(f"{SEQUENCE}."):  # Its names clash with others, so `sequence` itself is imported.
            depth -= 1
        module, name = ".".join(parts[:depth]), parts[depth]
        if module and self._is_free(name, f"{module}.{name}"):
            self._add(Imported("cntk" if name == "sequence" else module, name), place)
            return ".".join(parts[depth:])
        self._add(Imported("cntk"), place)
        return api_names().spellings(path)[0]

    def _visible(self, use: Use) -> Iterator[Tuple[str, str]]:
        """Yield local names, or `*`, with what they will stand for. The use's own comes first."""
        usage, binding = self._usage, use.root.binding
        if binding and binding.target != use.item.code:  # This is a variable that holds a module.
            depth = len(use.names) - use.code.text.count(".")
            yield use.root.name, api_names().follow(use.item.imported.module, use.names[:depth]).path
        named = [item for item in usage.cntk_items if item.imported.name != "*"]
        others = sorted(named, key=lambda item: -len(item.imported.bound))
        for item in (use.item, *reversed(usage.stars_at(use.code)), *others):
            new = self._moved.get(item, item.imported)
            if new is None or (item not in self._moved and usage.route_of(item).is_changed):
                continue
            seen = use.root.program.scopes.binding_at(use.root, item.imported.local)
            is_seen = seen and seen.target == item.code and (item == use.item or new.alias == item.imported.alias)
            branch = item.statement.enclosing("suite")
            may_not_run = item != use.item and branch is not None and not branch.contains(use.code)
            if (new.name == "*" or is_seen) and not may_not_run:
                yield new.local, new.bound

    def _is_free(self, name: str, path: str) -> bool:
        """Return whether the name means nothing to the program but `path` or a module on the way to it."""
        forms = [f"{form}." for form in api_names().spellings(path)]
        imports = [self._moved.get(item, item.imported) for item in self._usage.cntk_items]
        bound = [imported.bound for imported in imports if imported and imported.local == name]
        is_taken = name in self._usage.own_names or self._usage.may_be_starred(name)
        return not is_taken and all(
            last_name(each) == name and any(form.startswith(f"{each}.") for form in forms) for each in bound
        )
