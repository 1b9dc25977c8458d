"""Find the iterator or view that failing code took for the list which Python 2 made."""

from typing import Iterator, List, Optional, Tuple

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.live.objects import is_array, type_name
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit
from cntk_nbhelp.upgrade import lazy

from .surroundings import without_overlaps
from .upgrading import usage_of

_TYPES = {**{name: name for name in ("range", *lazy.ITERATORS)}, **{name: f"dict_{name}" for name in lazy.VIEWS}}
_WANT_LISTS = ("numpy.", "matplotlib.", "pylab.")


def taken_for_list(ctx: ErrorContext, failed: Expr) -> Optional[Tuple[Expr, List[TextEdit]]]:
    """Return the call at fault, and the changes for it and for all others whose result is kept."""
    if not any(map(ctx.mentions, _TYPES)):
        return None
    steps = [*failed.upstream, *(step for part in failed.parts if part.index for step in part.index.upstream)]
    kinds = {kind for kind in _TYPES.values() if f"{kind}'" in ctx.message or f'"{kind}"' in ctx.message}
    kinds.update(_types_hidden_by_numpy(steps, failed, ctx.message))
    if "changed size during iteration" in ctx.message:
        kinds.update(_TYPES[name] for name in lazy.VIEWS)
    if not kinds:
        return None
    own = [step for step in steps if step.is_call and _is_left_lazy(step) and _TYPES.get(step.spelling) in kinds]
    others = lazy.calls(usage_of(ctx))
    blamed = next(iter(own or [call for call in others if _TYPES[call.spelling] in kinds]), None)
    if blamed is None:
        return None
    place = (blamed.cell.source, blamed.node.start)
    others = [call for call in others if (call.cell.source, call.node.start) != place]
    return blamed, without_overlaps(map(lazy.as_list, [blamed, *others]))


def _types_hidden_by_numpy(steps: List[Expr], failed: Expr, message: str) -> Iterator[str]:
    """Yield the types that NumPy took for one object, so that the error does not name them."""
    for step in steps:
        value, holder = step.value, step.holder
        if is_array(value) and value.dtype.kind == "O" and value.size and type_name(value.flat[0]) in _TYPES.values():
            yield type_name(value.flat[0])
        holder = holder.holder if holder and holder.is_tuple else holder
        made = step.origin
        if holder and made.is_call and made.spelling in (*lazy.ITERATORS, *lazy.VIEWS) and _is_left_lazy(made):
            is_index = "only integers" in message and holder.index is not None and holder.index.contains(step)
            is_given = holder == failed and holder.is_call and holder.target.startswith(_WANT_LISTS)
            if is_index or is_given or holder.is_call_of("numpy.array", "numpy.asarray"):
                yield _TYPES[made.spelling]


def _is_left_lazy(call: Expr) -> bool:
    """Return whether a call of a builtin or of a dict's view has no `list` or `sorted` around it."""
    if call.holder and call.holder.is_call_of("builtins.list", "builtins.sorted"):
        return False
    return call.is_method_call(*lazy.VIEWS) or call.target == f"builtins.{call.spelling}"
