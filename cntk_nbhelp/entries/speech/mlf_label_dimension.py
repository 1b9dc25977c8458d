from typing import List, Optional

from cntk_nbhelp.facts.ctc import blank_fix, ctc_of
from cntk_nbhelp.facts.reader_edits import resize_stream, shape_words
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.ruleapi import ErrorContext, Finding, TextEdit, code, edits

from ._corpus import label_streams


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a label stream that is smaller than its state list."""
    for labels in label_streams(ctx):
        stream, states, declared = labels.stream, labels.states, labels.stream.shape.value
        if type(declared) is not int or len(states) <= declared:
            continue
        beyond = {state: place for place, state in enumerate(states) if place >= declared}
        segments = (each for utterance in labels.utterances for each in utterance.segments)
        used = next((each for each in segments if each.label in beyond), None)
        resized = resize_stream(stream, len(states), ctx)
        blanks = _blanks_kept_last(declared, len(states), resized, ctx) if resized else []
        return ctx.finding(
            at=stream.shape.code,
            fixes=[ctx.fix("resize", resized, blanks, size=len(states))],
            excerpts=[used.line.excerpt(f"{code(used.label)} is class {beyond[used.label]}")] if used else [],
            stream=code(stream.name),
            shape=shape_words(stream),
            declared=declared,
            size=len(states),
            file=path_span(labels.state_file),
        )
    return None


def _blanks_kept_last(old: int, new: int, resized: List[TextEdit], ctx: ErrorContext) -> List[TextEdit]:
    """Return the edits that move each blank id which does not follow the new size, and so would become a real label."""
    changes: List[TextEdit] = []
    for ctc in filter(None, (ctc_of(call, ctx) for call in ctx.calls("cntk.forward_backward"))):
        follows = any(edits.replace(step, edit.text) == edit for step in ctc.blank_code.upstream for edit in resized)
        if ctc.blank == old - 1 and not follows:
            changes += blank_fix(ctc, new - 1, ctx).changes
    return changes
