"""Say what was fed, and to which input, in the user's names."""

from typing import Any, Iterable, List, Optional, Sequence

from cntk_nbhelp.facts.fed_data import data_shape
from cntk_nbhelp.facts.feed import FeedItem
from cntk_nbhelp.facts.inputs import declaration
from cntk_nbhelp.facts.sources import sources_of
from cntk_nbhelp.ruleapi import Context, Excerpt, Finding, FixDraft, code, live

Fixes = Iterable[Optional[FixDraft]]


def data_finding(ctx: Context, item: FeedItem, variant: str = "", fixes: Fixes = (), **slots: Any) -> Finding:
    """Return the entry's finding about one input's data, with the slots `{data}` and `{input}` filled."""
    slots.update(data=data_label(ctx, item), input=item.variable)
    return ctx.finding(variant, at=item.data_code, fixes=fixes, evidence=provenance(ctx, item), **slots)


def shape_finding(ctx: Context, item: FeedItem, variant: str = "", fixes: Fixes = (), **slots: Any) -> Finding:
    """Return a `data_finding` that also shows the declaration, and compares `{shape}` with the input's `{sample}`."""
    slots = {"shape": data_shape(item.data), "sample": item.variable.shape, **slots}
    finding = data_finding(ctx, item, variant, fixes, **slots)
    sides = (data_label(ctx, item), slots["shape"]), (f"a sample of {ctx.label(item.variable)}", item.variable.shape)
    return finding._replace(
        evidence=[declared(ctx, item.variable), *finding.evidence],
        excerpts=declaration_excerpts(ctx, item.variable),
        comparisons=[live.compare_shapes("The data must end in the shape of one sample", *sides)],
    )


def data_label(ctx: Context, item: FeedItem) -> str:
    """Return what a card calls the data: its code, or else its name or a general phrase."""
    if item.data_code:
        return code(item.data_code.text)
    return ctx.label(item.data, "the reader's data" if live.is_cntk(item.data, "MinibatchData") else "the data")


def declared(ctx: Context, variable: Any) -> str:
    """Return a sentence on where an input is declared, and what it takes."""
    origin = declaration(ctx, variable) or ctx.origin_of(variable)
    place = f", declared in {origin.where}," if origin else ""
    if not origin and variable.name:  # Without a name, its label already says whose input it is.
        place = next((f", an input of {code(name)}," for name, _ in ctx.member_names(variable)), "")
    return f"{ctx.label(variable)}{place} takes samples of shape {live.shape_text(variable.shape)}."


def declaration_excerpts(ctx: Context, variable: Any) -> Sequence[Excerpt]:
    origin = declaration(ctx, variable) or ctx.origin_of(variable)
    return [origin.excerpt(f"samples of shape {live.shape_text(variable.shape)}")] if origin else []


def provenance(ctx: Context, item: FeedItem) -> List[str]:
    """Return a sentence on where the data comes from, as far back as the names lead."""
    bindings = {code(name.text): name.binding for name in sources_of(item.data_code)}
    places = {name: each.target.where for name, each in bindings.items() if each and each.target.is_name}
    label = data_label(ctx, item)
    earlier = [f"{name} ({where})" for name, where in places.items() if name != label]
    if earlier:
        del earlier[1:-1]
        return [f"{label} comes from {', which comes from '.join(earlier)}."]
    return [f"{label} is set in {where}." for where in places.values()]
