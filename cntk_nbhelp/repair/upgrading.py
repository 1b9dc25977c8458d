"""Put a draft through `upgrade`: the notebook as one program, and each helper module as another."""

from typing import Dict, Iterator, List, NamedTuple, Sequence, Tuple

from cntk_nbhelp.hunks import lines_after_edit
from cntk_nbhelp.upgrade.era import Era
from cntk_nbhelp.upgrade.marks import with_marks
from cntk_nbhelp.upgrade.sources import Remark, shared_era, upgrade_sources

from .draft import Change, Draft
from .project import Project
from .stops import Place


class PlacedRemark(NamedTuple):
    where: str
    text: str
    is_left: bool
    place: Place = ("", 0)
    code: str = ""


class Upgrade(NamedTuple):
    draft: Draft
    remarks: Sequence[PlacedRemark]
    has_unread_code: bool  # A later fix may make it valid Python, and then it needs the upgrade too.


def upgraded(draft: Draft, project: Project, with_helpers: bool) -> Upgrade:
    """Return the upgraded draft with its remarks. Without `with_helpers`, a helper's changes are only remarked on."""
    texts = draft.texts
    new_texts: Dict[str, str] = {}
    changes: List[Change] = []
    remarks: List[PlacedRemark] = []
    has_unread_code = False
    programs = list(_programs(draft, with_helpers))
    era = shared_era([[texts[key] for key in keys] for keys, is_editable in programs if is_editable])
    era = era.joined(Era(is_python_2=project.is_python_2))
    for keys, is_editable in programs:
        result = upgrade_sources([texts[key] for key in keys], era)
        project.is_python_2 |= result.era.is_python_2  # Fixes will remove the signs of it.
        has_unread_code = has_unread_code or bool(result.unread)
        remarks += [
            PlacedRemark(
                _where(each, keys, draft, project), each.text, each.is_left, (keys[each.cell], each.line), each.code
            )
            for each in result.remarks
        ]
        reasons = [(_where(each, keys, draft, project), each.text) for each in result.reasons]
        if is_editable:
            new_texts.update(zip(keys, result.sources))
            changes += [Change(where, text) for where, text in reasons]
        else:
            remarks += [PlacedRemark(where, text, is_left=True) for where, text in reasons]
    return Upgrade(draft.with_texts(new_texts, changes), remarks, has_unread_code)


def remarks_still_open(first: Upgrade, last: Draft, project: Project, with_helpers: bool) -> List[PlacedRemark]:
    """Return what is still left to convert in the last draft.

    The first upgrade removed the signs of the code's age, so what it left is open until a fix changes that code.
    """
    left = [remark for remark in upgraded(last, project, with_helpers).remarks if remark.is_left]
    found_again = {(remark.place[0], remark.text) for remark in left}
    original, before, after = project.original.texts, first.draft.texts, last.texts
    for remark in first.remarks:
        key, line = remark.place
        if remark.is_left and (key, remark.text) not in found_again and remark.code:
            span = lines_after_edit(line, original[key], before[key])
            lines = "\n".join(before[key].split("\n")[span.start - 1 : span.stop - 1])
            if lines in after[key] or remark.code in after[key]:
                left.append(remark._replace(place=(key, lines_after_edit(line, original[key], after[key]).start)))
    return left


def with_remark_comments(draft: Draft, remarks: Sequence[PlacedRemark], with_helpers: bool) -> Draft:
    """Return the draft with a comment for each remark that a later run would not find."""
    texts = draft.texts
    for keys in (keys for keys, is_editable in _programs(draft, with_helpers) if is_editable):
        own = [
            Remark(keys.index(each.place[0]), each.place[1], each.text, True)
            for each in remarks
            if each.place[0] in keys
        ]
        texts.update(zip(keys, with_marks([texts[key] for key in keys], own)))
    return draft.with_texts(texts, [])


def _programs(draft: Draft, with_helpers: bool) -> Iterator[Tuple[List[str], bool]]:
    """Yield the keys of each program's texts, and whether it may be edited."""
    yield [part.id for part in draft.parts], True
    for path in draft.helpers:
        yield [path], with_helpers


def _where(remark: Remark, keys: Sequence[str], draft: Draft, project: Project) -> str:
    key = keys[remark.cell]
    return f"{project.name_of(key)}, line {remark.line}" if key in draft.helpers else draft.where(key, remark.line)
