"""Describes any failing call: its arguments by name, where each was made, and what CNTK's uids stand for."""

import re
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, Iterator, List, NamedTuple, Optional

from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import Finding
from cntk_nbhelp.live.descriptions import describe
from cntk_nbhelp.live.objects import as_variable, identity, is_a, is_array, is_cntk, same
from cntk_nbhelp.live.values import UNKNOWN, is_number
from cntk_nbhelp.prose import code, listed
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr

from .mentions import mentions

MAX_LINES = 8
MAX_ADDED = 2
MAX_ITEMS = 5  # This many are described of a list that is written out in the call.


class _Subject(NamedTuple):
    """One thing that went into the failing expression."""

    label: str
    value: Any
    code: Optional[Expr]
    parameter: str = ""  # This is CNTK's name for it.
    fed: str = ""  # For a key of the feed, this describes its data.


def arguments_finding(ctx: ErrorContext) -> Finding:
    """Return the evidence for an error that no rule explains."""
    known = (subject for subject in _subjects(ctx) if subject.value is not UNKNOWN)
    subjects = list({subject.label: subject for subject in islice(known, MAX_LINES)}.values())
    mentioned = mentions(ctx)
    unlisted = [each.variable for each in mentioned if not any(same(each.variable, own.value) for own in subjects)]
    subjects += [_Subject(ctx.label(node), node, None) for node in unlisted if not node.is_output]
    meanings = [f"{code(each.uid)} is {ctx.label(each.variable)}" for each in mentioned]
    lines = [_sentence(subject, ctx) for subject in subjects[:MAX_LINES]]
    lines += _enclosing_call(ctx)
    if meanings:
        lines.append(f"In CNTK's message, {listed(meanings)}.")
    return Finding(evidence=lines)


def _enclosing_call(ctx: ErrorContext) -> List[str]:
    """Return a sentence about the function that holds the failing line, or none at the top level."""
    function = ctx.failing and ctx.failing.enclosing_function
    if ctx.failing is None or function is None:
        return []
    call = ctx.failing.caller
    if call is None or call.definition != function:  # CNTK is the caller, as for a `@Function`.
        return [f"The failing line is in {code(function.name)}."]
    return [f"The failing line is in {code(function.name)}, called as {code(call.text)} in {call.where}."]


def with_names(finding: Finding, ctx: ErrorContext) -> Finding:
    """Return a rule's finding, with the call's first tensors described if it points to nothing of the user's."""
    said = " ".join([finding.title, finding.cause, *finding.evidence, *(fix.title for fix in finding.fixes)])
    quoted = set(re.findall(r"(?<![\w.])\w+", " ".join(said.split("`")[1::2])))
    own = (name for name, value in ctx.variables if name in quoted and not is_a(value, ModuleType))
    if finding.fault or finding.excerpts or ctx.hidden or any(own):
        return finding
    tensors = (each for each in islice(_subjects(ctx), MAX_LINES) if _is_tensor(each.value))
    unsaid = [each for each in islice(tensors, MAX_ADDED) if each.label not in said]
    return finding._replace(evidence=[*finding.evidence, *(_sentence(each, ctx) for each in unsaid)])


def _is_tensor(value: Any) -> bool:
    return is_array(value) or is_cntk(value, "Variable", "Function", "MinibatchData", "Value")


def _subjects(ctx: ErrorContext) -> Iterator[_Subject]:
    """Yield the arguments or operands of the failing expression."""
    failed = ctx.failing
    if failed is None:
        return
    passed = [argument for argument in ctx.arguments if argument.code]
    for argument in passed:
        if argument.code:
            yield from _parts(argument.code, argument.value, argument.name if failed.is_call else "", ctx)
        if argument.code and argument.name == "self" and failed.is_call_of(*roles.EVALUATING):
            # An operation that was built without complaint may fail when it runs.
            made = argument.code.origin
            if made.is_call:
                for operand in made.children[1:]:
                    yield from _parts_of_written(operand, ctx)
    if not passed and failed.kind in ("call", "attribute", "subscript", "binary"):
        written = [failed.receiver, *failed.children[1:]] if failed.is_call else failed.children
        for part in filter(None, written):
            yield from _parts_of_written(part, ctx)


def _parts_of_written(part: Expr, ctx: ErrorContext) -> Iterator[_Subject]:
    parameter, part = (part.name, part.children[0]) if part.kind == "keyword" else ("", part)
    return _parts(part, ctx.value(part), parameter, ctx)


def _parts(written: Expr, value: Any, parameter: str, ctx: ErrorContext) -> Iterator[_Subject]:
    """Yield an argument, or the pieces of it that say more than its text does."""
    if type(value) is dict and any(is_cntk(key, "Variable") for key in islice(value, MAX_LINES)):
        yield from _feed(value, written.origin, ctx)
    elif written.is_dict:
        for _, item in written.pairs[:MAX_ITEMS]:
            yield from _parts_of_written(item, ctx)
    elif written.kind in ("tuple", "list"):
        items = written.children[:MAX_ITEMS]
        is_live = type(value) in (tuple, list) and len(value) == len(written.children)
        for place, item in enumerate(items):
            yield from _parts(item, value[place] if is_live else ctx.value(item), "", ctx)
    elif is_cntk(value, "Function") and value.placeholders:
        if not written.is_call:
            yield _Subject(code(written.text), value, written)
        for setting in _settings(written.origin):
            yield from _parts_of_written(setting, ctx)
    elif any(written.find("name")) and (parameter == "dtype" or not _is_library(written, value)):
        yield _Subject(code(written.text), value, written, parameter)


def _feed(feed: Any, display: Expr, ctx: ErrorContext) -> Iterator[_Subject]:
    """Yield each input of a feed, with a description of its data. `display` is the code that made the dict."""
    written = {identity(ctx.value(key)): data for key, data in display.pairs}
    for key, data in feed.items():
        label, source = ctx.label(key), written.get(identity(key))
        given = ctx.value(source)  # `train_minibatch` replaces the arrays in the dict with Values
        fed = describe(data if given is UNKNOWN else given)
        yield _Subject(label, key, None, fed=f"{code(source.text)}, {fed}" if source else fed)


def _settings(layer: Expr) -> List[Expr]:
    """Return the arguments of a layer's constructor, and of a layer within it, as in `Recurrence(LSTM(n))`."""
    arguments = layer.children[1:] if layer.is_call else []
    return [found for part in arguments for found in (_settings(part) if part.is_call else [part])]


def _is_library(written: Expr, value: Any) -> bool:
    """Return whether it is a module, or a function or class that is named in full, such as `C.relu`."""
    return is_a(value, ModuleType) or (not written.is_name and is_a(value, type, FunctionType))


def _sentence(subject: _Subject, ctx: ErrorContext) -> str:
    """Return the evidence that says what a subject is and where it was made."""
    label, value = subject.label, subject.value
    remarks = []
    outer = ctx.name_of(value) if is_cntk(value) and subject.code and subject.code.enclosing_function else None
    if outer and code(outer) not in label:
        remarks.append(f"here {code(outer)}")
    is_setting = is_number(value) or type(value) in (str, bool, tuple, type)
    if is_setting and subject.parameter.isidentifier() and code(subject.parameter) != label:
        remarks.append(f"passed as {code(subject.parameter)}")
    origin = _origin(subject, ctx)
    verb = "set" if is_setting else "made"
    made = f" It is {verb} in {origin.where}" if origin else ""
    if subject.fed:
        made += f", and is given {subject.fed}." if origin else f" It is given {subject.fed}."
    elif origin:
        made += f": {code(origin.text, 80)}." if any(origin.find("name")) else "."
    aside = f" ({listed(remarks)})" if remarks else ""
    return f"{label[:1].upper()}{label[1:]}{aside} is {describe(value)}.{made}"


def _origin(subject: _Subject, ctx: ErrorContext) -> Optional[Expr]:
    """Return where the subject was made, if that is not in the failing expression itself."""
    is_node = as_variable(subject.value) is not None
    origin = ctx.origin_of(subject.value) if is_node else None
    origin = origin or (subject.code and subject.code.origin)
    return origin if origin and origin != subject.code and not origin.is_name else None
