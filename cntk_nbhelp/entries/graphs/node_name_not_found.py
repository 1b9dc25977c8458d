import difflib
from typing import Any, Iterable, Iterator, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.facts.strings import quoted
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, code, edits, live

from ._nodes import node_names

_SEARCHES = ("cntk.Function.find_by_name", "cntk.logging.find_by_name")
_PARAMETER_NAMES = ("W", "b", "E")


class _FailedSearch(NamedTuple):
    """A look-up by a name that no node of the model has."""

    search: Expr  # This is a call of `find_by_name`, or `model.name`.
    model: Any
    wanted: str
    written: Expr  # The name is spelled here.
    known: List[str]

    @property
    def nearest(self) -> List[str]:
        in_other_case = [name for name in self.known if name.lower() == self.wanted.lower()]
        return in_other_case or difflib.get_close_matches(self.wanted, self.known)

    @property
    def layer_and_parameter(self) -> Optional[Tuple[str, str]]:
        """Return the two parts of a name such as `conv1.W`, by which other libraries know a layer's weights."""
        layer, _, parameter = self.wanted.replace("/", ".").rpartition(".")
        return (layer, parameter) if layer in self.known and parameter in _PARAMETER_NAMES else None

    def renamed(self, name: str) -> TextEdit:
        if self.search.is_attribute:
            return edits.rename(self.search, name)
        return edits.replace(self.written, quoted(name, self.written))


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a look-up by a name that no node of the model has, wherever its None is used."""
    failed = ctx.failing
    if failed is None:
        return None
    miss = _failed_search(failed, ctx.value(failed.owner), failed.spelling, failed) if failed.is_attribute else None
    if not (miss and miss.nearest):
        miss = next(_failed_searches(part.origin for part in failed.parts if part.is_call or part.is_reference), None)
    if miss is None:
        return None
    return ctx.finding(
        at=miss.search,
        fixes=_fixes(miss, ctx),
        evidence=[ctx.say("names", names=[code(name) for name in miss.known[::-1]]) if miss.known else ctx.say("none")],
        model=ctx.label(miss.model, "The model"),
        wanted=code(miss.wanted),
        outcome=ctx.say("search" if miss.search.is_call else "attribute"),
        nearest=code(miss.nearest[0]) if miss.nearest else None,
    )


def _fixes(miss: _FailedSearch, ctx: ErrorContext) -> List[FixDraft]:
    if miss.search.is_call and any(step.name == miss.wanted for step in live.operations(miss.model, True)):
        return [ctx.fix("deeper", edits.set_argument(miss.search, "depth", "-1"))]
    searches = _failed_searches(ctx.calls(*_SEARCHES))
    others = {each.written: each for each in searches if each.written != miss.written}.values()
    if miss.layer_and_parameter:
        layer, parameter = miss.layer_and_parameter
        return [
            ctx.fix("through_layer", *map(_through_its_layer, (miss, *others)), layer=code(layer), parameter=parameter)
        ]
    also = [each.renamed(each.nearest[0]) for each in others if each.nearest]
    return [ctx.fix("use", miss.renamed(name), also, name=code(name)) for name in miss.nearest]


def _through_its_layer(miss: _FailedSearch) -> List[TextEdit]:
    """Return the edits that make `find_by_name('conv1').W` of `find_by_name('conv1.W')`."""
    if not (miss.layer_and_parameter and miss.written.is_literal):
        return []
    layer, parameter = miss.layer_and_parameter
    return [miss.renamed(layer), edits.suffix(miss.search, f".{parameter}")]


def _failed_search(search: Expr, model: Any, wanted: Any, written: Expr) -> Optional[_FailedSearch]:
    """Return the failed search if `model` is a Function with no node named `wanted`, and otherwise None."""
    if not live.is_cntk(model, "Function") or type(wanted) is not str:
        return None
    names = dict.fromkeys(node_names(model))
    known = [name for name in names if name not in _PARAMETER_NAMES]
    return None if wanted in names else _FailedSearch(search, model, wanted, written, known)


def _failed_searches(expressions: Iterable[Expr]) -> Iterator[_FailedSearch]:
    """Yield a failed search for each of the expressions that calls `find_by_name` and finds nothing."""
    for call in (each for each in expressions if each.is_call_of(*_SEARCHES) and not each["depth"]):
        model, name = call["node"] or call.receiver, call["name"] or call["node_name"]
        miss = _failed_search(call, model.value, name.value, name.origin) if model and name else None
        if miss:
            yield miss
