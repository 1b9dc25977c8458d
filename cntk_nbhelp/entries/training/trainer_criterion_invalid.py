from inspect import getattr_static
from types import FunctionType, MethodType
from typing import Any, Dict, List, NamedTuple, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, code, edits, handovers, live, ref, uses

from ._trainer import TrainerArguments, is_node, trainer_arguments

# These are the names that Keras takes, without their underscores.
_BY_NAME = {
    **dict.fromkeys(("accuracy", "acc", "categoricalaccuracy", "classificationerror"), "classification_error"),
    **dict.fromkeys(
        ("categoricalcrossentropy", "crossentropy", "crossentropywithsoftmax"), "cross_entropy_with_softmax"
    ),
    **dict.fromkeys(("meansquarederror", "mse", "squarederror"), "squared_error"),
    "binarycrossentropy": "binary_cross_entropy",
}
_COUNTING_OPERATIONS = ("ClassificationError", "EditDistanceError")  # These have no gradient to train on.


class _Remedy(NamedTuple):
    why: str  # This is the key of a phrase.
    text: str = ""  # This is the expression to pass, if that is clear.
    other_text: str = ""  # This is a second reading.


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a criterion that is not a graph, or a pair of graphs."""
    trainer = trainer_arguments(ctx)
    given = trainer and trainer.criterion.code
    if trainer is None or given is None:
        return None
    value, form = trainer.criterion.value, ctx.say("form")
    items = live.as_list(value) or [value]
    parts = given.origin.items if len(given.origin.items) == len(items) else [given]

    uncalled = [part for item, part in zip(items, parts) if _is_uncalled(item)]
    if uncalled:
        first, fixes = uncalled[0], _fixes_that_call(uncalled, trainer, ctx)
        origin = None if first.origin == first else first.origin
        return ctx.finding("uncalled", at=first, fixes=fixes, given=first, origin=origin, form=form)
    count = len(value.outputs) if live.is_cntk(value, "Function") else len(items)
    if count > 2:
        fixes = []
        if len(parts) > 2:
            fixes = [ctx.fix("first_two", edits.replace(given.origin, f"({parts[0].text}, {parts[1].text})"))]
        return ctx.finding("too_many", at=given, fixes=fixes, given=given, count=count, form=form)
    if live.is_cntk(value, "Variable"):
        return ctx.finding(
            "variable", at=given, fixes=[_fix_passing({given: f"({given.text}, None)"}, ctx)], given=given, form=form
        )
    return _not_a_graph(items, parts, given, trainer, ctx)


def _not_a_graph(
    items: List[Any], parts: List[Expr], given: Expr, trainer: TrainerArguments, ctx: ErrorContext
) -> Optional[Finding]:
    """Report the first item that is no graph node. The metric may be None."""
    wrong = [place for place, item in enumerate(items) if not is_node(item) and (item is not None or place == 0)]
    if not wrong:
        return None
    is_written_out = len(parts) == len(items)
    written = parts if is_written_out else [ctx.expression(f"{given.operand}[{place}]") for place in range(len(items))]
    remedies = {place: _remedy(items[place], written[place], trainer, ctx) for place in wrong}
    texts = {written[place]: remedy.text for place, remedy in remedies.items() if remedy.text}
    first = wrong[0]
    if len(items) == 1:
        texts = {given: remedies[first].text}
    elif written[0].statement != given.statement:  # The model may not exist yet where the pair is written.
        pair = (texts.get(part, f"{given.operand}[{place}]") for place, part in enumerate(written))
        texts = {given: f"({', '.join(pair)})"}
    fixes = [_fix_passing(texts, ctx)] if remedies[first].text else []
    if len(items) == 1 and remedies[first].other_text:
        fixes.append(_fix_passing({given: remedies[first].other_text}, ctx))
    why = "accuracy" if first == 1 and remedies[first].why == "plain" and remedies[first].text else remedies[first].why
    return ctx.finding(
        "no_graph",
        at=written[first] if is_written_out else given,
        fixes=fixes,
        given=written[first],
        part="metric" if first else "loss",
        description=live.describe(items[first]),
        form=ctx.say("form"),
        why=ctx.say(why, name=code(remedies[first].text)),
    )


def _fix_passing(texts: Dict[Expr, str], ctx: ErrorContext) -> FixDraft:
    changes = [edits.replace(place, text) for place, text in texts.items()]
    return ctx.fix("pass", changes, texts=[code(text) for text in texts.values()])


def _remedy(item: Any, part: Expr, trainer: TrainerArguments, ctx: ErrorContext) -> _Remedy:
    if item is None:
        return _Remedy("none")
    if type(item) is dict:
        return _Remedy("dict", *_as_pairs(item, part))
    if type(item) in (list, tuple):
        if len(item) == 1 and is_node(item[0]):
            return _Remedy("nested", part.items[0].text if part.items else f"{part.operand}[0]")
        return _Remedy("nested", part.text if len(trainer.criterion.value) == 1 else "")
    if part.origin.is_call_of("cntk.Function.eval") and is_node(ctx.value(part.origin.receiver)):
        return _Remedy("evaluated", ctx.name_at(part, ctx.value(part.origin.receiver)) or "")
    if type(item) is str and item.isidentifier() and is_node(ctx.namespace.get(item)):
        return _Remedy("quoted", item)
    function = _BY_NAME.get(item.lower().replace("_", "")) if type(item) is str else None
    operands = _operands(trainer, ctx) if function else []
    return _Remedy("plain", f"{ref(f'cntk.{function}')}({', '.join(operands[0])})" if operands else "")


def _as_pairs(criteria: Dict[Any, Any], part: Expr) -> List[str]:
    """Return each `(loss, metric)` that a dict of two may stand for. The keys only decide which comes first."""
    if len(criteria) != 2 or not all(type(key) in (str, int) for key in criteria):
        return []
    texts = {key: f"{part.operand}[{key!r}]" for key in criteria}
    texts.update(zip(criteria, (value.text for _, value in part.pairs)))
    keys = sorted(criteria, key=lambda key: not handovers.names_agree(str(key), "loss"))
    return [
        f"({texts[loss]}, {texts[metric]})"
        for loss, metric in (keys, keys[::-1])
        if _may_be_loss(criteria[loss]) and (criteria[metric] is None or is_node(criteria[metric]))
    ]


def _may_be_loss(value: Any) -> bool:
    operation = live.producer(value) if is_node(value) else None
    return operation is not None and operation.op_name not in _COUNTING_OPERATIONS


def _operands(trainer: TrainerArguments, ctx: ErrorContext) -> List[List[str]]:
    """Return the model with each input that may be its labels: one of its shape that it does not read."""
    model, written = trainer.model.value, trainer.model.code
    if not (written and live.is_cntk(model, "Function")):
        return []
    inputs = (each for _, each in ctx.instances("Variable") if each.is_input and each.shape == live.shape_of(model))
    names = (
        ctx.name_at(trainer.call, each) for each in inputs if not any(live.same(each, own) for own in model.arguments)
    )
    return [[written.text, name] for name in dict.fromkeys(names) if name]


def _fixes_that_call(functions: List[Expr], trainer: TrainerArguments, ctx: ErrorContext) -> List[FixDraft]:
    fixes, counts = [], set(map(_operand_count, functions))
    if counts == {0}:
        operand_lists: List[List[str]] = [[]]
    else:
        operand_lists = _operands(trainer, ctx)[:2] if counts == {2} else []
    for operands in operand_lists:
        places = dict.fromkeys(_where_to_call(function, operands, ctx) for function in functions)
        changes = [edits.replace(place, f"{place.operand}({', '.join(operands)})") for place in places]
        fixes.append(ctx.fix("call", changes, call=code(changes[0].text)))
    return fixes


def _where_to_call(function: Expr, operands: List[str], ctx: ErrorContext) -> Expr:
    """Return the value in `loss = C.squared_error`, if the operands exist by then and nothing calls `loss`."""
    origin = function.origin
    is_alias = operands and function.is_name and origin.is_reference and origin.statement.operator == "="
    if not is_alias or origin.enclosing_function or any(ctx.calls_spelled(function.spelling)):
        return function
    return origin if all(uses.is_set_before(ctx.expression(name), origin) for name in operands) else function


def _is_uncalled(value: Any) -> bool:
    """Return whether it is a Python function, or a `@Function` with no graph behind any of its arguments."""
    if live.is_cntk(value, "Function"):
        return bool(value.placeholders) and len(value.placeholders) == len(value.arguments) and not value.parameters
    return live.is_a(value, FunctionType, MethodType)


def _operand_count(written: Expr) -> Optional[int]:
    """Return how many arguments a call of it must pass."""
    function = written.value
    if live.is_cntk(function, "Function"):
        return len(function.placeholders)
    is_bound = live.is_a(function, MethodType)
    function = function.__func__ if is_bound else function
    if not live.is_a(function, FunctionType):
        return None
    if written.owner:  # A method that is read from its object is known only as its plain function.
        is_bound = is_bound or getattr_static(type(written.owner.value), written.spelling, None) is function
    plain = vars(function).get("__wrapped__", function)
    required = int(plain.__code__.co_argcount) - len(plain.__defaults__ or ())
    return required - 1 if is_bound else required
