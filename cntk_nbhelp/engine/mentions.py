"""Finds the user's graph nodes that CNTK's message mentions, such as `Input('Input3', [#], [4])`."""

from itertools import islice
from typing import Any, Dict, Iterator, List, NamedTuple

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.unnamed import UID, models_among
from cntk_nbhelp.live.graph import operations
from cntk_nbhelp.live.objects import as_variable, identity

MAX_MENTIONS = 4
MAX_GRAPHS = 5


class Mention(NamedTuple):
    uid: str
    variable: Any


def mentions(ctx: ErrorContext) -> List[Mention]:
    """Return the nodes in the message's order. A loaded model repeats uids, so an ambiguous one is left out."""
    uids = list(dict.fromkeys(UID.findall(ctx.message[:5000])))
    found: Dict[str, Any] = {}
    if not uids:
        return []
    for candidates in (_in_failing_call(ctx), (value for _, value in ctx.variables)):
        by_uid: Dict[str, Dict[Any, Any]] = {}
        for variable in map(as_variable, candidates):
            if variable is not None and variable.uid in uids:
                by_uid.setdefault(variable.uid, {})[identity(variable)] = variable
        for uid, variables in by_uid.items():
            found.setdefault(uid, variables.popitem()[1] if len(variables) == 1 else None)
    return [Mention(uid, found[uid]) for uid in uids if found.get(uid) is not None][:MAX_MENTIONS]


def _in_failing_call(ctx: ErrorContext) -> Iterator[Any]:
    """Yield the failing call's arguments, and the operands in the graphs among them."""
    passed = [(argument.name, argument.value) for argument in ctx.arguments]
    yield from (value for _, value in passed)
    for _, model in islice(models_among(passed), MAX_GRAPHS):
        for operation in operations(model):
            ctx.check_deadline()
            yield from operation.inputs
