"""Read feeds: which inputs a call of `eval`, `train_minibatch` or the like wanted, and what each was given."""

from typing import Any, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.cell import CellContext
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.live.objects import as_variable, is_cntk, same
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.containers import written_pairs
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.loops import yielded_to
from cntk_nbhelp.semantic.program import asked_once
from cntk_nbhelp.semantic.uses import is_same_run, runs_of

MINIBATCH_STEPS = ("cntk.Trainer.train_minibatch", "cntk.Trainer.test_minibatch", "cntk.Evaluator.test_minibatch")
_TAKE_A_DICT = (*roles.EVALUATING, *MINIBATCH_STEPS)
_TARGETS = ("Function", "Trainer", "Evaluator")

WrittenPair = Tuple[Optional[Expr], Expr]  # This is the key, if one is written, and the data.


class FeedItem(NamedTuple):
    """One item of a feed: an input and the data that it was given."""

    key: Any  # This is an input variable or a name, as the user gave it. It is None for data passed without a dict.
    variable: Any  # This is the wanted input that the key stands for, or None.
    data: Any  # This is what the user gave, else the Value that CNTK made of it, a MinibatchData, a stream or UNKNOWN.
    key_code: Optional[Expr] = None
    data_code: Optional[Expr] = None


class Feed(NamedTuple):
    """The data that one call, such as `eval` or `train_minibatch`, was given."""

    target: Any  # This is the Function, Trainer or Evaluator that was called.
    wanted: List[Any]  # These are its input variables.
    items: List[FeedItem]
    argument: Optional[Expr]  # This is the feed as it is written in the call.
    dict_literal: Optional[Expr] = None  # This `{...}` holds all the items. It may be in another cell or function.
    input_map: Optional[Expr] = None  # For data from a reader, this `{...}` maps the inputs to its streams.

    @property
    def trained_model(self) -> Any:
        """Return the Trainer's model, or None if it is no Trainer that is fed."""
        return self.target.model if is_cntk(self.target, "Trainer") else None

    @property
    def missing(self) -> List[Any]:
        """Return the wanted inputs that were given no data."""
        return [wanted for wanted in self.wanted if not any(same(wanted, item.variable) for item in self.items)]

    @property
    def unused(self) -> List[FeedItem]:
        """Return the items that stand for no wanted input."""
        return [item for item in self.items if item.variable is None]

    @property
    def used(self) -> List[FeedItem]:
        return [item for item in self.items if item.variable is not None]


def inputs_of(target: Any, method: str) -> List[Any]:
    """Return the input variables that a method of a Function, Trainer or Evaluator needs data for."""
    if is_cntk(target, "Function"):
        return list(target.arguments)
    functions = [target.evaluation_function]
    if method != "test_minibatch":
        functions = [target.model, target.loss_function, *functions]
    return list({each.uid: each for graph in functions if graph is not None for each in graph.arguments}.values())


def inputs_fed(ctx: ErrorContext) -> List[FeedItem]:
    """Return what the failing call gave to each input that it wanted."""
    feed = feed_of(ctx)
    return feed.used if feed else []


# Feeds as they are written


def feed_argument(call: Expr) -> Optional[Expr]:
    """Return what a call of one of `roles.FEEDING` passes as its data."""
    return call["arguments"] or call["at"] or call["minibatch_source"]


def data_fed(ctx: CellContext, *targets: str) -> Iterator[WrittenPair]:
    """Yield the data that the cell's calls of these methods were fed."""
    for call in ctx.calls_run(*targets):
        passed = feed_argument(call)
        if passed:
            yield from _pairs_in(passed)
        if call.is_call_of(*roles.TRAINING):
            sources = (source["data_streams"] for source in call.calls_behind("cntk.io.MinibatchSourceFromData"))
            yield from ((None, data) for data in sources if data)


def fed_by_calling(ctx: CellContext) -> Iterator[WrittenPair]:
    """Yield what the cell passed in `model(data)`. That may also be a node to which the model is applied."""
    models = [name for name, _ in ctx.instances("Function")]
    if not models:
        return
    for call in (each for each in ctx.code_run if each.is_call and each.spelling in models):
        for passed in call.positional:
            yield from _pairs_in(passed)


def streams_fed(ctx: CellContext) -> Iterator[Tuple[Expr, Expr]]:
    """Yield each input that the cell asked a reader to fill, with its stream."""
    for call in ctx.calls_run(*roles.FETCHING, *roles.TRAINING_SESSIONS, "cntk.Function.train"):
        input_map = call["input_map"] or call["model_inputs_to_streams"]
        yield from written_pairs(input_map) if input_map else ()


def dicts_keyed_by(ctx: Context, variable: Any) -> Iterator[Tuple[Expr, Expr]]:
    """Yield each `{...}` that has an input's name as a key, whether or not it has run, with the data for that key."""
    name = ctx.name_of(variable)
    if not name:
        return
    for root in ctx.cells_with(ctx.expression(name).names()[0].spelling):
        yield from ((each, data) for each in root.find("dict") for key, data in each.pairs if key.text == name)


def data_written_for(ctx: Context, variable: Any) -> List[Expr]:
    """Return what the notebook's dicts pair with an input, whether or not they have run."""
    declared = ctx.creation_of(variable)
    feeds = filter(None, map(feed_argument, ctx.calls(*_TAKE_A_DICT))) if declared else ()
    pairs = (pair for feed in feeds for run in runs_of(feed) for pair in written_pairs((run.origin.items or [run])[0]))
    traced = [data for key, data in pairs if declared and is_same_run(key.origin, declared)]
    return list(dict.fromkeys([*(data for _, data in dicts_keyed_by(ctx, variable)), *traced]))


def sets_and_dicts(expr: Expr) -> List[Tuple[Expr, List[Tuple[Expr, Expr]]]]:
    """Return each `{...}` within an expression, with its pairs. Those of a set have commas in place of colons."""
    sets = [each for each in expr.find("set") if len(each.children) % 2 == 0]
    found = [(each, list(zip(each.children[::2], each.children[1::2]))) for each in sets]
    return found + [(each, each.pairs) for each in expr.find("dict")]


def _pairs_in(passed: Expr) -> Sequence[WrittenPair]:
    made = passed.origin
    if written_pairs(passed) or made.is_dict:
        return written_pairs(passed)
    return [(None, data) for data in (made.items if made.is_tuple else [passed])]


# The feed of a call that failed, with its live objects


@asked_once
def feed_of(ctx: ErrorContext) -> Optional[Feed]:
    """Return the feed of the failing call, or None if that call takes no data."""
    target = ctx.argument("self")
    if target is None or ctx.entry_frame is None:
        return None
    method = ctx.entry_frame.function
    if is_cntk(target.value, "TrainingSession"):
        return _session_feed(ctx, target.code.origin) if method == "train" and target.code else None
    if not is_cntk(target.value, *_TARGETS):
        return None
    if method == "__call__":
        return _call_feed(ctx, target.value)
    if method in ("train", "test"):
        return _train_feed(ctx, target.value)
    passed = ctx.argument("arguments", "at") if ctx.failed_in(*_TAKE_A_DICT) else None
    return _feed(ctx, target.value, method, passed.value, passed.code) if passed else None


@asked_once
def pending_feeds(ctx: ErrorContext) -> List[Feed]:
    """Return the feeds that may repeat the mistake: those that are still to come, and those in functions."""
    top = ctx.running[0] if ctx.running else None
    feeds = []
    for call in ctx.calls(*_TAKE_A_DICT):
        follows = call.cell.place is not None or (top and call.cell is top.cell and call.position >= top.position)
        passed, target = feed_argument(call), ctx.value(call.receiver)
        if passed and call != ctx.failing and (follows or call.enclosing_function) and is_cntk(target, *_TARGETS):
            feeds.append(_feed(ctx, target, call.name, passed.value, passed))
    return feeds


def _feed(ctx: Context, target: Any, method: str, data: Any, argument: Optional[Expr]) -> Feed:
    wanted = inputs_of(target, method)
    use = argument and (yielded_to(argument.origin) or argument)
    if type(data) is tuple and len(data) == 2 and type(data[0]) is dict:  # The second item has the sequence starts.
        data = data[0]
        use = next(iter(use.origin.items), None) if use else None
    made = use and use.origin
    if made and made.is_method_call("next_minibatch"):  # The user's own sources have this method too.
        return _stream_feed(target, wanted, data, made.argument(1, "input_map"))._replace(argument=argument)
    literal = made if made and made.is_dict else None
    given = ctx.value(argument)
    # `train_minibatch` overwrites a lone array with a dict.
    is_overwritten = type(data) is dict and len(data) == 1 and given is not UNKNOWN and type(given) is not dict
    if literal or (type(data) is dict and not is_overwritten):
        pairs = [(key, value) for key, value in written_pairs(use) if key.cell is value.cell] if use else []
        items = [_as_given(ctx, item) for item in _items(data, pairs, wanted)]
        return Feed(target, wanted, items, argument, literal if literal and literal.pairs == pairs else None)
    data = given if type(data) is dict else data
    only = wanted[0] if len(wanted) == 1 else None
    return Feed(target, wanted, [] if data is None else [FeedItem(None, only, data, None, argument)], argument)


def _items(data: Any, pairs: Sequence[Tuple[Expr, Expr]], wanted: List[Any]) -> List[FeedItem]:
    entries = list(data.items()) if type(data) is dict else [(key.value, value.value) for key, value in pairs]
    codes = pairs if len(pairs) == len(entries) else [(None, None)] * len(entries)
    return [FeedItem(key, _wanted_for(key, wanted), value, *code) for (key, value), code in zip(entries, codes)]


def _as_given(ctx: Context, item: FeedItem) -> FeedItem:
    """Return the user's own key and data, which `train_minibatch` overwrites with a variable and a Value."""
    given = ctx.value(item.data_code) if is_cntk(item.data, "Value") else UNKNOWN
    name = ctx.value(item.key_code)
    return item._replace(key=name if type(name) is str else item.key, data=item.data if given is UNKNOWN else given)


def _call_feed(ctx: ErrorContext, function: Any) -> Optional[Feed]:
    """Return the feed of `f(X, Y)`, or None if `f` is applied to graph nodes."""
    passed = [argument for argument in ctx.arguments if argument.name != "self"]
    if any(is_cntk(argument.value, "Variable", "Function") for argument in passed):
        return None
    wanted = list(function.signature)
    items = []
    for place, argument in enumerate(passed):
        by_place = argument.name.startswith("args[") and place < len(wanted)
        variable = wanted[place] if by_place else _wanted_for(argument.name, wanted)
        items.append(FeedItem(None, variable, argument.value, None, argument.code))
    return Feed(function, wanted, items, ctx.failing)


def _train_feed(ctx: ErrorContext, criterion: Any) -> Optional[Feed]:
    source, mapping = ctx.argument("minibatch_source"), ctx.argument("model_inputs_to_streams")
    if source is None or mapping is None:
        return None
    wanted = list(criterion.arguments)
    if type(mapping.value) is dict:
        return _stream_feed(criterion, wanted, mapping.value, mapping.code)
    return _array_feed(criterion, wanted, ctx.locals_of("train", "test").get("minibatch_source"), source.code)


def _session_feed(ctx: Context, call: Expr) -> Optional[Feed]:
    """Return the feed of a TrainingSession, which shows it only in the call that made the session."""
    trainer, source, mapping = ctx.value(call["trainer"]), call["mb_source"], call["model_inputs_to_streams"]
    if not call.is_call_of(*roles.TRAINING_SESSIONS) or not is_cntk(trainer, "Trainer"):
        return None
    if ctx.value(mapping) is None:
        return _array_feed(trainer, list(trainer.loss_function.arguments), ctx.value(source), source)
    return _stream_feed(trainer, inputs_of(trainer, "train"), ctx.value(mapping), mapping)


def _stream_feed(target: Any, wanted: List[Any], streams: Any, mapping: Optional[Expr]) -> Feed:
    input_map = mapping.origin if mapping and mapping.origin.is_dict else None
    pairs = input_map.pairs if input_map else []
    items = [item._replace(data_code=None) for item in _items(streams, pairs, wanted)]
    return Feed(target, wanted, items, mapping, None, input_map)


def _array_feed(target: Any, wanted: List[Any], arrays: Any, argument: Optional[Expr]) -> Optional[Feed]:
    """Return the feed of arrays that are given in place of a reader, and stand for the inputs in order."""
    if type(arrays) not in (tuple, list) or len(arrays) != len(wanted):
        return None
    written = argument.origin.items if argument else []
    codes = written if len(written) == len(arrays) else [None] * len(arrays)
    items = [FeedItem(None, variable, data, None, code) for variable, data, code in zip(wanted, arrays, codes)]
    return Feed(target, wanted, items, argument)


def _wanted_for(key: Any, wanted: List[Any]) -> Optional[Any]:
    """Return the wanted input that a key stands for, whether the key is a variable or a name."""
    if type(key) is str:
        named = [variable for variable in wanted if variable.name == key]
        return named[0] if len(named) == 1 else None
    return next((variable for variable in wanted if as_variable(key) is not None and same(variable, key)), None)
