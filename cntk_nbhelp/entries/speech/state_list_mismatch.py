import difflib
import re
from typing import Optional

from cntk_nbhelp.facts.readers import MLF, all_readers
from cntk_nbhelp.files.speech import mlf_utterances, state_list
from cntk_nbhelp.ruleapi import CrashContext, Finding, code

_LABEL = re.compile(r"state '(.*)' is not found in the statelist")


def on_crash(ctx: CrashContext) -> Optional[Finding]:
    """Report the label that CNTK did not find in the state list, and the line of the MLF that uses it."""
    found = _LABEL.search(ctx.native_output)
    if found is None:
        return None
    label = found.group(1)
    for reader in all_readers(ctx, MLF):
        states = state_list(reader.file.text) if reader.file.text else None
        if states is None or label in states:
            continue
        utterances = (each for stream in reader.streams if stream.mlf.text for each in mlf_utterances(stream.mlf.text))
        line = next((each.line for utterance in utterances for each in utterance.segments if each.label == label), None)
        near = difflib.get_close_matches(label, states, 1)
        respellings = [ctx.fix("respell", symbol=code(label), state=code(state)) for state in near]
        return ctx.finding(
            fixes=[*respellings, ctx.fix("add", symbol=code(label))],
            excerpts=[line.excerpt("not in the state list", line.text.rfind(label))] if line else [],
            symbol=code(label),
            file=code(reader.file.text),
        )
    return Finding(evidence=[ctx.say("unplaced", symbol=code(label))])
