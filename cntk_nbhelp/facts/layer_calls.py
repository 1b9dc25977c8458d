"""The layer calls that an expression is built from, such as `Dense(3)`, in the order in which data passes them."""

import re
from typing import Iterator, List, NamedTuple, Optional, Set, Tuple

from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.bindings import bindings_in
from cntk_nbhelp.semantic.containers import appended
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import repeats

MAX_DEPTH = 150

_KINDS = re.compile(
    r"(?:Sequential)?(Convolution(?:Transpose)?|(?:Global)?(?:Max|Average)Pooling|MaxUnpooling|Dense|Embedding|Dropout"
    r"|(?:Batch|Layer)Normalization|Activation|Stabilizer|LSTM|GRU|RNNStep)(?:[123]D)?"
)


class LayerCall(NamedTuple):
    kind: str  # This is CNTK's `op_name` for the block that it makes.
    code: Expr
    repeated: bool  # It stands in a loop, so it may have made any number of layers.


def layer_kind(name: str) -> str:
    """Return a layer's kind, such as `Convolution` for `Convolution2D`, or "" if no layer has this name."""
    found = _KINDS.fullmatch(name)
    return found.group(1) if found else ""


def layer_calls(code: Expr) -> List[LayerCall]:
    return list(_LayerCallFinder().calls(code, False, 0))


class _LayerCallFinder:
    def __init__(self) -> None:
        self._seen: Set[Tuple[Expr, ...]] = set()

    def calls(self, code: Expr, repeated: bool, depth: int) -> Iterator[LayerCall]:
        yield from self._calls_behind(code, repeated, depth)
        carried = _from_last_round(code)
        if carried:
            yield from self._calls_behind(carried, True, depth)

    def _calls_behind(self, code: Expr, repeated: bool, depth: int) -> Iterator[LayerCall]:
        origin = code.origin
        if origin.is_call_of(*roles.LAYERS):
            yield LayerCall(layer_kind(origin.name), origin, repeated or repeats(origin))
            return
        # A value that is used twice is computed once, but a stack of layers that is applied twice counts twice.
        place = tuple(origin.call_stack)
        if depth > MAX_DEPTH or place in self._seen:
            return
        if not origin.is_call_of(*roles.COMBINATORS) and not origin.is_list:
            self._seen.add(place)
        repeated = repeated or origin.is_call_of("cntk.layers.For")
        for part in self._parts(origin, code):
            yield from self.calls(part, repeated, depth + 1)

    def _parts(self, origin: Expr, use: Expr) -> List[Expr]:
        if origin.is_call:
            return origin.arguments if origin.is_call_of(*roles.COMBINATORS) else [*origin.arguments, origin.function]
        if origin.is_list:
            return [*origin.children, *appended(origin, use)]
        if origin.operator == "<<":
            return origin.operands[::-1]
        if origin.kind in ("binary", "tuple", "star", "unary"):
            return origin.children
        if origin.is_name:
            return self._behind_name(origin)
        return origin.results if origin.is_function else list(filter(None, [origin.element or origin.owner]))

    def _behind_name(self, name: Expr) -> List[Expr]:
        """Return what a function that is passed by name returns, what a loop runs over, or both sides of `+=`."""
        binding = name.binding
        if binding is None:
            return []
        target, statement = binding.target, binding.target.parent
        if target.kind == "def":
            return target.results
        return statement.children[1:2] if statement and statement.kind in ("for", "assign") else []


def _from_last_round(use: Expr) -> Optional[Expr]:
    """Return what a loop assigns to a name after this use of it, and so hands to its next round."""
    loop = use.enclosing("for", "while_stmt") if use.is_name else None
    assigned = [each.value for each in bindings_in(loop) if each.key == use.name and each.value] if loop else []
    return assigned[-1] if assigned and assigned[0].node.end >= use.node.end else None
