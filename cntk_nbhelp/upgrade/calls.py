"""Rewrite the arguments of a call. Changes fall between the arguments, so those inside them are rewritten too."""

import re
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.catalog.api_names import OldArgument, OldName, api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.edits import by_keyword, by_position, enclose, remove_item, rename, replace, rewrite_around, unpack
from cntk_nbhelp.edits.expressions import has_comment_between_arguments
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

from .kinds import LEARNER, LIST, NODE, kind_of
from .usage import Usage


class Rewrite(NamedTuple):
    """This says what to do about one old argument or form. With no changes and no function, it is left to the user."""

    row: OldArgument
    code: Expr
    changes: Sequence[TextEdit] = ()
    function: str = ""  # This is the function to call instead.
    doubt: str = ""

    @property
    def is_done(self) -> bool:
        return bool(self.changes or self.function)


def rewrites(function: str, call: Expr, usage: Usage) -> Iterator[Rewrite]:
    """Yield what must change in a call of a function of 2.7: its whole form first, and then each keyword."""
    table, name = api_names(), last_name(function)
    whole = _FORM_REWRITERS[name](table.signatures[name], call, usage) if name in table.signatures else None
    if whole:
        yield whole
        if name == "Trainer":  # Its old keywords are part of its old form.
            return
    rows, taken = table.old_keywords(function), set(call.keywords)
    for keyword in filter(None, map(call.keyword, call.keywords)):
        row = rows.get(keyword.name)
        if row and row.old in _KEYWORD_REWRITERS:
            yield _KEYWORD_REWRITERS[row.old](row, keyword, call)
        elif row and row.dropped:
            yield Rewrite(row, keyword, [remove_item(keyword)])
        elif row:
            yield Rewrite(row, keyword, [rename(keyword, row.new)] if row.new and row.new not in taken else [])
            taken.add(row.new)


def fits_template(row: OldName, call: Optional[Expr]) -> bool:
    """Return whether the call passes exactly the row's parameters, in order, with no comment that would be lost."""
    if call is None or has_comment_between_arguments(call):
        return False
    passed = [call.argument(position, name) for position, name in enumerate(row.parameters)]
    return bool(passed) and passed == call.arguments


def expanded(row: OldName, call: Expr, new: str) -> List[TextEdit]:
    """Return the changes that turn a call into its row's `becomes`."""
    texts = re.split(r"\{\w+\}", row.becomes.replace("{new}", new))
    first = call.arguments[0]
    if not texts[0] and first.operand != first.text:
        texts[:2] = "(", ")" + texts[1]
    return rewrite_around(call, texts)


def _trainer(row: OldArgument, call: Expr, usage: Usage) -> Optional[Rewrite]:
    loss, metric = call.argument(1, "loss_function"), call.argument(2, "eval_function")
    learners = call.argument(3, "parameter_learners")
    if not (loss and metric and learners) or kind_of(loss, usage) == LIST:
        return None
    kind = kind_of(metric, usage)
    if kind == LEARNER:
        return None
    named_loss, named_metric = call.keyword("loss_function"), call.keyword("eval_function")
    is_old = named_metric or call.keyword("parameter_learners") or metric.text == "None"
    if not (is_old or kind == NODE or kind_of(learners, usage) == LEARNER):
        doubt = f"If `{metric.text}` is a metric and not a learner, pass it in one tuple with the loss."
        return Rewrite(row, call, doubt=doubt) if kind is None else None
    if (loss, metric) not in zip(call.arguments, call.arguments[1:]):
        return Rewrite(row, call)
    changes = enclose(loss, metric)
    if named_loss:
        changes.append(rename(named_loss, "criterion"))
    if named_metric:
        changes.append(by_position(named_metric))
    return Rewrite(row, call, changes)


def _splice(row: OldArgument, call: Expr, usage: Usage) -> Optional[Rewrite]:
    if not call.positional:
        return None
    operands, *rest = call.positional
    if kind_of(operands, usage) != LIST or any(kind_of(each, usage) in (LIST, NODE) for each in rest):
        return None
    return Rewrite(row, call, [*unpack(operands), *map(by_keyword, rest, ("axis", "name"))])


def _transpose(row: OldArgument, call: Expr, usage: Usage) -> Optional[Rewrite]:
    axes = call.positional[1:]
    is_old = call.keyword("axis1") or call.keyword("axis2") or (len(axes) == 2 and any(each.is_a(int) for each in axes))
    is_bare = len(call.arguments) == len(call.positional) == 1
    return Rewrite(row, call, function="cntk.swapaxes") if is_old or is_bare else None


def _minibatch_source(row: OldArgument, call: Expr, usage: Usage) -> Optional[Rewrite]:
    second = call.argument(1)
    if second is None or not second.is_a(bool):
        return None
    return Rewrite(row, call, [by_keyword(second, "randomize")] if len(call.positional) == 2 else [])


def _roipooling(row: OldArgument, call: Expr, usage: Usage) -> Optional[Rewrite]:
    return Rewrite(row, call) if len(call.arguments) < 5 and not call.starred() else None


def _low_memory(row: OldArgument, keyword: Expr, call: Expr) -> Rewrite:
    setting = call.keywords[row.old].text
    function = {"True": "cntk.learners.fsadagrad", "False": "cntk.learners.adam"}.get(setting, "")
    return Rewrite(row, keyword, [remove_item(keyword)] if function else [], function)


def _crop_ratio(row: OldArgument, keyword: Expr, call: Expr) -> Rewrite:
    kind = call.argument(0, "crop_type")
    old = str(kind.value).lower() if kind and kind.is_literal and kind.is_a(str) else ""
    if kind is None or old not in ("random", "randomside", "center"):
        return Rewrite(row, keyword)
    quote = kind.text[-1]
    side = [replace(kind, f"{quote}randomside{quote}")] if old == "random" else []
    return Rewrite(row, keyword, [*side, rename(keyword, "side_ratio")])


def _window(row: OldArgument, keyword: Expr, call: Expr) -> Rewrite:
    """Return the rewrite that names the window's unit.

    That was samples in the early betas and chunks later. Only the flag beside it tells which.
    """
    flag = call.keywords.get("sample_based_randomization_window")
    if "randomization_window" not in call.keywords or (flag and flag.text not in ("True", "False")):
        return Rewrite(row, keyword)
    in_samples = flag is not None and flag.text == "True"
    if row.old != "randomization_window":
        change = replace(keyword, "randomization_window_in_chunks=0") if in_samples else remove_item(keyword)
        return Rewrite(row, keyword, [change])
    unit = "samples" if in_samples else "chunks"
    doubt = "" if flag else "The window is taken to count chunks; in early betas it counted samples."
    return Rewrite(row, keyword, [rename(keyword, f"randomization_window_in_{unit}")], doubt=doubt)


_FORM_REWRITERS: Dict[str, Callable[[OldArgument, Expr, Usage], Optional[Rewrite]]] = {
    "Trainer": _trainer,
    "MinibatchSource": _minibatch_source,
    "splice": _splice,
    "transpose": _transpose,
    "roipooling": _roipooling,
}
_KEYWORD_REWRITERS: Dict[str, Callable[[OldArgument, Expr, Expr], Rewrite]] = {
    "low_memory": _low_memory,
    "ratio": _crop_ratio,
    "randomization_window": _window,
    "sample_based_randomization_window": _window,
}
