"""Build the fixes for a key whose name was an input's, until a loop or an assignment took it for something else."""

from itertools import takewhile
from typing import Any, List, Optional, Sequence, Tuple

from cntk_nbhelp.facts.trainer import has_trained
from cntk_nbhelp.ruleapi import Binding, ErrorContext, Expr, FixDraft, TextEdit, code, edits, listed, live, roles, uses

Renaming = Tuple[Expr, List[Expr]]  # It has the code that must run again, and the places to rename.


def keyed_by(key: Expr, text: str) -> List[TextEdit]:
    """Return the edits that write `text` for this key, and for the keys further down that mean the same."""
    alike = (use for use in key.scope.names(key.text) if _is_key(use) and use.binding == key.binding)
    return [edits.replace(use, text) for use in dict.fromkeys([key, *alike])]


def with_renaming(
    ctx: ErrorContext, rekey: Optional[FixDraft], meant: Sequence[Tuple[Expr, Any]], suffix: str
) -> List[Optional[FixDraft]]:
    """Return `rekey`, which mends one feed, and a renaming, which mends later cells too but rebuilds the model."""
    changes, cells = [], []
    for key, variable in meant:
        found = _global_renaming(ctx, key, variable) or _local_renaming(ctx, key, variable)
        if found is None or ctx.mentions(key.text + suffix):
            return [rekey]
        start, places = found
        cells.append(start.cell)
        changes += [edits.replace(place, key.text + suffix) for place in places]
    old, new = (listed(code(key.text + end) for key, _ in meant) for end in ("", suffix))
    renaming = FixDraft(f"Keep {old} for the input, and write {new} for what replaced it", changes, also_rerun=cells)
    return [rekey, renaming] if has_trained(ctx) else [renaming, rekey]


def _local_renaming(ctx: ErrorContext, key: Expr, variable: Any) -> Optional[Renaming]:
    """Return the function whose own variable hides a global input, and the places that mean that variable."""
    function = key.enclosing_function
    if function is None or not live.same(ctx.namespace.get(key.text), variable):
        return None
    parameters = [each for each in function.parameters if each.spelling == key.text]
    if any(call.keyword(key.text) for call in function.callers) or any(each.text != key.text for each in parameters):
        return None
    return function, [*parameters, *(use for use in function.names(key.text) if not _is_key(use))]


def _global_renaming(ctx: ErrorContext, key: Expr, variable: Any) -> Optional[Renaming]:
    """Return the input's declaration, and the places where its global name stands for something else."""
    first = ctx.first_name_of(variable)
    if not key.is_name or key.binding is None or key.is_local or (first and first.name != key.text):
        return None
    every = list(ctx.bindings(key.text))
    targets = [each.target for each in takewhile(_is_no_declaration, every)]
    reads_the_input = any(target.statement.operator not in ("", "=") for target in targets)  # It may be `x /= 255`.
    if key.binding.target not in targets or len(targets) == len(every) or reads_the_input:
        return None
    return every[len(targets)].target, [use for use in uses.places_meaning(targets) if not _is_key(use)]


def _is_key(use: Expr) -> bool:
    return use.holder is not None and any(key == use for key, _ in use.holder.pairs)


def _is_no_declaration(binding: Binding) -> bool:
    return binding.source is None or not binding.source.origin.is_call_of(*roles.INPUTS)
