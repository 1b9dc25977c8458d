"""The lines between a failure and the place where its cause was chosen, for code with functions and classes."""

from typing import Iterator, List, Optional, Sequence

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.diagnosis import Excerpt
from cntk_nbhelp.prose import code
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.handovers import label_of, route
from cntk_nbhelp.syntax.changes import TextEdit

MAX_EXCERPTS = 6
MAX_CHANGED = 2


def with_chain(
    shown: Sequence[Excerpt], fault: Optional[Expr], failed: Optional[Expr], fixes: Sequence[FixDraft], ctx: Context
) -> List[Excerpt]:
    """Return the excerpts, and after them the lines that the best fixes change and that the value came through."""
    changed = [list(filter(None, (_code_at(each, ctx) for each in fix.changes[:MAX_CHANGED]))) for fix in fixes[:2]]
    first, second = [*changed, [], []][:2]
    chain = list(fixes[0].chain) if fixes else []
    if not chain and fault and fault != failed:
        chain = route(fault)
    if not any(each.enclosing("def", "lambda", "class") for each in filter(None, (failed, *first, *chain))):
        return list(shown)  # The fix's own lines say it all.
    further = [each.excerpt("the first fix changes this") for each in first]
    further += [each.excerpt("the second fix changes this") for each in second[:1]]
    if len(chain) > 1 and chain[0].is_reference and not chain[-1].is_name:
        further.append(chain[-1].excerpt(f"{code(chain[0].text, 30)} comes from here"))
    callers = failed.call_stack[1:] if failed else ()
    further += [each.excerpt("this call leads to the error") for each in (*callers[-1:], *callers[:1])]
    excerpts = list(shown)
    sources = list(_sources_of_value(chain))
    for excerpt in (*further, *sources[:2], *_handovers(chain), *sources[2:]):
        if len(excerpts) < MAX_EXCERPTS and not any(each[:2] == excerpt[:2] for each in excerpts):
            excerpts.append(excerpt)
    return excerpts


def _code_at(change: TextEdit, ctx: Context) -> Optional[Expr]:
    """Return the smallest piece of code that a change touches, or None if it adds whole lines."""
    if change.as_new_cell or (change.start == change.end and "\n" in change.text):
        return None
    found = None
    parts = [ctx.root(change.cell)]
    while parts:
        found = parts[0]
        parts = [each for each in found.children if each.node.start <= change.start and change.end <= each.node.end]
    return found if found and not found.body else None


def _handovers(chain: Sequence[Expr]) -> Iterator[Excerpt]:
    """Yield each place where the value passed from one function to another and took another name."""
    for taken, given in reversed(list(zip(chain, chain[1:]))):
        is_renamed = taken.is_reference and label_of(taken) != label_of(given)
        if is_renamed and taken.enclosing_function != given.enclosing_function:
            yield given.excerpt(f"becomes {code(taken.text, 30)}")


def _sources_of_value(chain: Sequence[Expr]) -> Iterator[Excerpt]:
    """Yield the settings that a size is computed from, and where the user's functions set or returned the value."""
    computed = chain[-1].operands if chain and type(chain[-1].value) is int else ()
    for operand in (each for each in computed if each.is_reference and not each.origin.is_reference):
        yield operand.origin.excerpt(f"{code(operand.text, 30)} is set here")
    for step in chain[1:]:
        is_handed_on = step.is_name and step.holder is not None and (step.holder.is_tuple or step.holder.is_dict)
        if step.enclosing_function and (step.assigned_to or step.is_returned) and not is_handed_on:
            yield step.excerpt(f"on its way to {code(chain[0].text, 30)}")
