from typing import Iterator, List, Tuple

from cntk_nbhelp.facts.ctc import Ctc, blank_fix, ctc_of
from cntk_nbhelp.facts.readers import MLF, all_readers
from cntk_nbhelp.files.speech import mlf_utterances, state_list
from cntk_nbhelp.ruleapi import CellContext, Finding, FixDraft, code, handovers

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
        states, transcripts = _labels(ctx)
        if not ctc.blank < len(states) == ctc.classes:
            continue
        state, used = states[ctc.blank], {label for labels in transcripts for label in labels}
        if state in used and not _separates_labels(state, transcripts):
            unused = [place for place, each in enumerate(states) if each not in used]
            fixes = _fixes(ctc, states, unused, ctx)
            yield ctx.finding("taken", at=ctc.blank_code, fixes=fixes, blank=ctc.blank, label=code(state))


def _fixes(ctc: Ctc, states: List[str], unused: List[int], ctx: CellContext) -> List[FixDraft]:
    """Return the fixes that take the last or the first unused state as the blank, and the one that adds a state.

    An unused state may be a rare label, so it comes first only if it is named as a blank.
    """
    fixes = [ctx.fix("add")]
    for place in sorted({*unused[:1], *unused[-1:]}):
        is_likely = states[place] in ("_", "-") or handovers.names_agree(states[place], "blank blk eps b")
        fixes.insert(0 if is_likely else len(fixes), blank_fix(ctc, place, ctx))
    return fixes


def _separates_labels(state: str, transcripts: List[List[str]]) -> bool:
    """Return whether the MLF writes a state out as a blank: between most labels, or only between repeated ones."""
    gaps = []  # Each is whether the state stands between two labels, and whether those are the same.
    for labels in transcripts:
        others = [(place, label) for place, label in enumerate(labels) if label != state]
        gaps += [(end - start > 1, one == other) for (start, one), (end, other) in zip(others, others[1:])]
    filled = [is_repeat for is_filled, is_repeat in gaps if is_filled]
    return bool(filled) and (2 * len(filled) > len(gaps) or all(filled))


def _labels(ctx: CellContext) -> Tuple[List[str], List[List[str]]]:
    """Return the state list, and the labels of each utterance in the MLF."""
    reader = next(iter(all_readers(ctx, MLF)), None)
    states = state_list(reader.file.value) if reader and type(reader.file.value) is str else None
    if reader is None or not states:
        return [], []
    utterances = (utterance for file in reader.files[1:] for utterance in mlf_utterances(file.value))
    return states, [[segment.label for segment in each.segments] for each in utterances]
