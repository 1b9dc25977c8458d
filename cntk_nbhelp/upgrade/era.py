"""Tell for which releases a program was written, from the names and forms that it uses."""

from typing import Collection, NamedTuple, Sequence, Set

from cntk_nbhelp.catalog.releases import release_key
from cntk_nbhelp.catalog.signatures import last_name

from . import calls, layers
from .statements import Item
from .usage import Usage, Use


class Era(NamedTuple):
    """This is the evidence of when a program was written.

    Only forms that an upgrade rewrites count as old, so that a second upgrade changes nothing more.
    """

    lacking: Sequence[str] = ()  # Each of these releases lacks something that the program uses.
    needed: Sequence[str] = ()  # Each of these is the first to have something that it uses.
    is_python_2: bool = False

    def is_before(self, release: str) -> bool:
        """Return whether the program uses something that was gone by this release."""
        return any(release_key(each) <= release_key(release) for each in self.lacking)

    def is_since(self, release: str) -> bool:
        """Return whether the program uses something that came in this release or later."""
        return any(release_key(each) >= release_key(release) for each in self.needed)

    @property
    def is_beta(self) -> bool:
        return self.is_before("2.0.rc1")

    def joined(self, other: "Era") -> "Era":
        is_python_2 = self.is_python_2 or other.is_python_2
        return Era([*self.lacking, *other.lacking], [*self.needed, *other.needed], is_python_2)


UNKNOWN_ERA = Era()


def era_of_names(usage: Usage, uses: Sequence[Use], stuck: Collection[Item]) -> Era:
    """Return what the names show. `uses` are those that can be converted, and `stuck` the imports that cannot."""
    routes = [use.route for use in uses] + [usage.route_of(item) for item in usage.cntk_items if item not in stuck]
    return Era(sorted({row.gone_in for route in routes for row in route.rows if row.gone_in}))


def era_of_calls(usage: Usage, uses: Sequence[Use]) -> Era:
    """Return what the forms of the calls show."""
    lacking: Set[str] = set()
    needed: Set[str] = set()
    for use in uses:
        call, name = use.code.call, last_name(use.route.path)
        if call is None:
            continue
        lacking.update(each.row.gone_in for each in calls.rewrites(use.route.path, call, usage) if each.is_done)
        criterion = call.argument(1, "criterion") if name == "Trainer" else None
        if criterion and criterion.is_a(tuple, list):
            needed.add("2.0.beta11")
    if any(layers.old_steps(usage)):
        lacking.add(layers.GONE_IN)
    return Era(sorted(lacking - {""}), sorted(needed))
