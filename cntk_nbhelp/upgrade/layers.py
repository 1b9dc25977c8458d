"""Keep what the layers of the betas meant: the order of a step's arguments, and `Sequential.layers`."""

from typing import Iterator, List

from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.edits import append_item, by_keyword, insert_before, prefix, replace, replace_run, suffix
from cntk_nbhelp.edits.expressions import has_comment_between_arguments, outer_start
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .meaning import Meaning
from .usage import Usage

GONE_IN = "2.0.beta15"
STEP_STORY = "Up to CNTK 2.0 beta 12 a step was called as `lstm(x, (h, c))`; now it is `lstm(h, c, x)`."
LAYERS_STORY = "Up to CNTK 2.0 beta 12 a `Sequential` kept its list as `.layers`; now the program has to keep it."

_FLAGS_STORY = "In the betas `auto_padding` and `sharing` began with the last axis; now they begin with the first."
_FLAGS = {
    "convolution": ((3, "sharing"), (4, "auto_padding")),
    "convolution_transpose": ((3, "sharing"), (4, "auto_padding")),
    "pooling": ((4, "auto_padding"),),
    "unpooling": ((5, "auto_padding"),),
}
_INITIALIZERS = ("uniform", "normal", "xavier", "glorot_uniform", "glorot_normal", "he_uniform", "he_normal")
_GAUSSIAN_OVER_HE = 0.1414  # This is 0.2 / sqrt(2).
_WITH_LAYERS_SOURCE = """def with_layers(combine, layers, **options):
    model = combine(layers, **options)
    model.layers = layers
    return model
"""


def meanings(usage: Usage) -> Iterator[Meaning]:
    """Yield the forms that can only be old, whatever else the program shows."""
    for call in old_steps(usage):
        yield Meaning(call, STEP_STORY, _state_first(call))
    yield from _listed_layers(usage)
    for call in usage.calls("he_normal"):
        use = usage.uses[call.function]
        if use.route.rows:
            yield _gaussian(call)
    for call in usage.calls("Dense"):
        second = call.argument(1)
        if second and _called_name(second.origin, usage) in _INITIALIZERS and len(call.positional) <= 3:
            story = "Up to CNTK 2.0 beta 12 the second argument of `Dense` was `init`; now it is `activation`."
            yield Meaning(second, story, list(map(by_keyword, call.positional[1:], ("init", "activation"))))


def reversed_flags(usage: Usage) -> Iterator[Meaning]:
    """Yield the lists of a beta program that have one flag for each axis of a convolution or a pooling."""
    for name, parameters in _FLAGS.items():
        given = (call.argument(*parameter) for call in usage.calls(name) for parameter in parameters)
        for flags in filter(None, given):
            values = [item.text for item in flags.origin.items]
            if values != values[::-1]:
                # The channels are never padded, so they show whether someone has turned the list round already.
                is_old = (values[0], values[-1]) == ("True", "False")
                turned = replace(flags, f"[{', '.join(values[::-1])}]") if flags.items else suffix(flags, "[::-1]")
                yield Meaning(flags, _FLAGS_STORY, [turned] if is_old else [])


def _gaussian(call: Expr) -> Meaning:
    """Return the change of arguments that makes `he_normal` draw what `gaussian` drew."""
    story = "The arguments of `gaussian` were `output_rank`, `filter_rank`, `scale` and `seed`, in this order."
    scale = call.argument(2, "scale")
    changes = list(map(by_keyword, call.positional, ("output_rank", "filter_rank", "scale", "seed")))
    if scale:
        changes.append(replace(scale, f"{_GAUSSIAN_OVER_HE} * {scale.operand}"))
    else:
        changes.append(append_item(call, f"scale={_GAUSSIAN_OVER_HE}"))
    return Meaning(call, story, changes)


def old_steps(usage: Usage) -> Iterator[Expr]:
    """Yield each call of an LSTM that passes the input first, and then the state as a pair."""
    if not usage.calls("LSTM"):
        return
    for call in usage.find("call"):
        takes_two = len(call.arguments) == len(call.positional) == 2
        if takes_two and _called_name(call.function.origin, usage) == "LSTM" and call.positional[1].is_a(tuple, list):
            yield call


def _called_name(code: Expr, usage: Usage) -> str:
    """Return the last name in 2.7 of the CNTK function that the code calls, or nothing."""
    use = usage.uses.get(code.function) if code.is_call else None
    return last_name(use.route.path) if use else ""


def _state_first(call: Expr) -> List[TextEdit]:
    """Return the changes that put the state before the input.

    Only the input moves, so the state can still be edited.
    """
    given, state = call.positional
    if has_comment_between_arguments(call) or "#" in state.text:
        return []
    if not state.items:
        return [replace_run(given, state, f"*{state.operand}, {given.text}")]
    return [
        TextEdit(call.cell, outer_start(given), state.items[0].node.start, ""),
        TextEdit(call.cell, state.items[-1].node.end, state.node.end, f", {given.text}"),
    ]


def _listed_layers(usage: Usage) -> Iterator[Meaning]:
    """Yield the change for each read of a `Sequential`'s `.layers`."""
    readers = list(usage.find("attribute", "layers")) if usage.calls("Sequential") else []
    if any(reader.is_assigned for reader in readers):
        return
    defined = set()
    for reader in readers:
        made = reader.children[0].origin
        if _called_name(made, usage) != "Sequential":
            continue
        if not made.positional or "with_layers" in usage.own_names:
            yield Meaning(reader, LAYERS_STORY)
            continue
        opening = made.cell.source.index("(", made.function.node.end)
        changes = [prefix(made, "with_layers("), TextEdit(made.cell, opening, opening + 1, ", ")]
        if made.cell not in defined:
            defined.add(made.cell)
            first = next(call for call in usage.calls("Sequential") if call.cell is made.cell)
            changes.insert(0, insert_before(first.top_statement, _WITH_LAYERS_SOURCE))
        yield Meaning(reader, LAYERS_STORY, changes)
