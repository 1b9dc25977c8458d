"""Find the names of Python's that a `*` from CNTK hides today, and did not when the program was written."""

from typing import Iterator, List, NamedTuple, Optional

from cntk_nbhelp.catalog.api_names import api_names
from cntk_nbhelp.semantic.expr import Expr

from .era import Era
from .statements import Imported, Item
from .usage import Usage

_MODULES = ("random", "io", "logging")


class HiddenName(NamedTuple):
    star: Item
    imported: Imported  # This brings the name back.
    uses: List[Expr]

    @property
    def story(self) -> str:
        return f"Today this `*` hides `{self.imported.local}`, so `{self.imported.statement}` has to follow it."


def hidden_names(usage: Usage, era: Era) -> Iterator[HiddenName]:
    is_old = era.is_before("2.4")
    for star in usage.cntk_items:
        if star.imported.name != "*":
            continue
        provided = api_names().exports.get(usage.route_of(star).path, frozenset())
        sums = _uses_after(star, "sum", usage) if "sum" in provided else []
        # CNTK's `sum` adds its arguments, so one argument alone is a list for Python's.
        if sums and (is_old or all(use.call and len(use.call.positional) == 1 for use in sums)):
            yield HiddenName(star, _earlier_import("sum", star, usage) or _default_sum(star, usage), sums)
        for name in (name for name in _MODULES if name in provided):
            imported, uses = _earlier_import(name, star, usage), _uses_after(star, name, usage)
            members = {use.parent.spelling for use in uses if use.parent and use.parent.is_attribute}
            of_cntk = members & api_names().exports[f"cntk.{name}"]
            if imported and members and (not of_cntk or (name == "random" and (is_old or members != of_cntk))):
                yield HiddenName(star, imported, uses)


def _earlier_import(name: str, star: Item, usage: Usage) -> Optional[Imported]:
    items = (item for item in usage.items.values() if item.imported.local == name and not item.is_cntk)
    return next((item.imported for item in items if item.code.precedes(star.code)), None)


def _default_sum(star: Item, usage: Usage) -> Imported:
    """Return the import of the `sum` that the star hides: NumPy's after a star from it, or else Python's."""
    earlier = (item.imported for item in usage.items.values() if item.code.precedes(star.code))
    modules = [each.module for each in earlier if each.name == "*" and each.module in ("numpy", "pylab")]
    return Imported(modules[-1] if modules else "builtins", "sum")


def _uses_after(star: Item, name: str, usage: Usage) -> List[Expr]:
    """Return where the name is read while the star's holds it."""
    uses = []
    for use in usage.find("name", name):
        binding = use.binding
        is_hidden = binding is None or (not use.is_local and binding.target.precedes(star.code))
        if is_hidden and not use.is_assigned and star in usage.stars_at(use):
            uses.append(use)
    return uses
