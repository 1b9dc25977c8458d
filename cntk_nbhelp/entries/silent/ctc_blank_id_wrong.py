from typing import Iterator, List, Set, Tuple

from cntk_nbhelp.facts.ctc import blank_fix, ctc_of
from cntk_nbhelp.facts.readers import MLF, all_readers
from cntk_nbhelp.files.speech import mlf_utterances, state_list
from cntk_nbhelp.ruleapi import CellContext, Finding, code

TRIGGER_NAMES = ("cntk.forward_backward",)


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report a blank id that is past the last class, or is that of a label in the MLF."""
    for ctc in filter(None, (ctc_of(call, ctx) for call in ctx.calls_run(*TRIGGER_NAMES))):
        if ctc.classes and ctc.blank >= ctc.classes:
            last = ctc.classes - 1
            yield ctx.finding(
                at=ctc.blank_code,
                fixes=[blank_fix(ctc, last, ctx)],
                blank=f"{ctc.blank:,}",
                output=ctc.output,
                classes=ctc.classes,
                last=last,
            )
            continue
        states, used_labels = _labels(ctx)
        is_taken = ctc.blank < len(states) == ctc.classes and states[ctc.blank] in used_labels
        if is_taken and not _is_blank(states[ctc.blank]):
            unused = [place for place, state in enumerate(states) if state not in used_labels]
            fix = blank_fix(ctc, unused[-1], ctx) if unused and _is_blank(states[unused[-1]]) else ctx.fix("add")
            yield ctx.finding("taken", at=ctc.blank_code, fixes=[fix], blank=ctc.blank, label=code(states[ctc.blank]))


def _is_blank(state: str) -> bool:
    """Return whether a state has one of the symbols by which state lists mark the blank."""
    return "blank" in state.lower() or state.lower().strip("<>") in ("_", "-", "blk", "eps", "b_")


def _labels(ctx: CellContext) -> Tuple[List[str], Set[str]]:
    """Return the state list, and the labels that the MLF uses."""
    reader = next(iter(all_readers(ctx, MLF)), None)
    states = state_list(reader.file.value) if reader and type(reader.file.value) is str else None
    if reader is None or not states:
        return [], set()
    utterances = (utterance for file in reader.files[1:] for utterance in mlf_utterances(file.value))
    return states, {segment.label for each in utterances for segment in each.segments}
