import glob
import os
import re
from itertools import islice
from typing import List, Optional, Sequence, Tuple

from cntk_nbhelp.facts.reader_edits import read_through
from cntk_nbhelp.facts.readers import Setting
from cntk_nbhelp.facts.wrong_path import change_path, path_span
from cntk_nbhelp.files.nearest import differ_in_role
from cntk_nbhelp.files.speech import ScpEntry, Utterance, mlf_utterances, scp_entries
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code

from ._corpus import feature_streams, label_streams, path_at

MAX_NEIGHBOURS = 5

# These are the ways in which two spellings of a name may differ: a phrase's key, and what to leave out in lower case.
_DIFFERENCES = {
    "capitals": "",
    "folder": r".*[/\\]",
    "zeros": r"(?<!\d)0+(?=\d)",
    "extension": r".*[/\\]|\..*",
    "punctuation": r".*[/\\]|[\W_]|(?<!\d)0+(?=\d)",
    "numbers": r"^\D+0*(?=\d)|^0+(?=\d)|\D+$",
}
_RENAMER = '''
def named_as_in_scp(mlf, scp):
    """Write a copy of an MLF whose utterances have the names that the scp file gives them, and return its path."""
    import os, re
    def core(name):
        return re.sub(r'{pattern}', '', os.path.splitext(name)[0].lower())
    with open(scp) as lines:
        names = {{core(name): name for name in (line.split('=')[0] for line in lines)}}
    with open(mlf) as old, open(mlf + '.fixed', 'w') as new:
        for line in old:
            name = line.strip().strip('"').replace('*/', '')
            new.write('"%s"\\n' % names.get(core(name), name) if line.startswith('"') else line)
    return mlf + '.fixed'
'''


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an scp file and an MLF that have no name in common, and how their names differ."""
    for features, labels in zip(feature_streams(ctx), label_streams(ctx)):
        mlf, entries, utterances = labels.stream.mlf, scp_entries(features.scp.text), labels.utterances
        if not entries or not utterances or {each.key for each in entries} & {each.key for each in utterances}:
            continue
        added, affix_pattern = _affixes(entries[0].key, utterances[0].key)
        patterns = {**_DIFFERENCES, "affixes": affix_pattern}
        difference = next((key for key, pattern in patterns.items() if _explains(pattern, entries, utterances)), None)
        fixes = _other_mlfs(mlf, entries[0].key, ctx)
        if difference and mlf.code:
            definition = _RENAMER.format(pattern=patterns[difference])
            changes = read_through("named_as_in_scp", definition, [mlf.code], path_at(mlf.code, features.scp))
            fixes.append(ctx.fix("rename", changes, mlf=path_span(mlf.text)))
        return ctx.finding(
            at=mlf.code,
            fixes=fixes,
            excerpts=[first.line.excerpt(f"the key {code(first.key)}") for first in (entries[0], utterances[0])],
            scp=path_span(features.scp.text),
            mlf=path_span(mlf.text),
            scp_keys=[code(each.key) for each in entries[:2]],
            mlf_keys=[code(each.key) for each in utterances[:2]],
            difference=ctx.say(difference or "unrelated", added=list(map(code, added))),
        )
    return None


def _affixes(*keys: str) -> Tuple[List[str], str]:
    """Return what one name adds before and after the other, and a pattern for that."""
    shorter, longer = sorted((key.lower() for key in keys), key=len)
    if not shorter or shorter not in longer or "'" in longer:
        return [], ""
    before, _, after = longer.partition(shorter)
    ends = {before: f"^{re.escape(before)}", after: f"{re.escape(after)}$"}
    added = list(filter(None, ends))
    return added, re.sub(r"\d+", r"\\d+", "|".join(ends[each] for each in added))  # A speaker's number may vary.


def _explains(pattern: str, entries: Sequence[ScpEntry], utterances: Sequence[Utterance]) -> bool:
    """Return whether leaving this out pairs the utterances one to one, each with labels of its own length."""
    features = {re.sub(pattern, "", entry.key.lower()): entry.frames for entry in entries}
    labels = {re.sub(pattern, "", utterance.key.lower()): utterance.frames for utterance in utterances}
    shared = features.keys() & labels.keys()
    is_one_to_one = len(features) == len(entries) and len(labels) == len(utterances)
    is_most = len(shared) * 2 > min(len(features), len(labels))
    is_other_set = differ_in_role(entries[0].key, utterances[0].key)
    return is_one_to_one and is_most and not is_other_set and all(features[key] == labels[key] for key in shared)


def _other_mlfs(mlf: Setting, key: str, ctx: ErrorContext) -> List[FixDraft]:
    """Return a fix for each MLF in the same folder that has this utterance."""
    pattern = os.path.join(glob.escape(os.path.dirname(mlf.text)), "*.mlf")
    return [
        ctx.fix("read", change_path(mlf.code, path, ctx), mlf=path_span(path))
        for path in sorted(islice(glob.iglob(pattern), MAX_NEIGHBOURS))
        if mlf.code and any(utterance.key == key for utterance in mlf_utterances(path))
    ]
