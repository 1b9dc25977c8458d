"""Fit an entry to one report: the cause that its text points to, and fixes in its language and for its system."""

import re
from typing import List

from cntk_nbhelp.diagnosis import MANUAL, Fix
from cntk_nbhelp.failure import Failure, Platform

from .entry import PROGRAMMING_LANGUAGES, Case, Entry, FixTemplate
from .patterns import Text
from .shape_relations import shows_relation
from .store import Match, conditions_hold
from .versions import has_release

_PYTHON_COMMAND = re.compile(r"\b(?:python3?|pip3?|conda|KERAS_BACKEND|PYTHONPATH)\b|cntk-nbhelp (?:doctor|setup)")
_UNIX_COMMAND = re.compile(r"\b(?:export|sudo|apt-get|ulimit|ldd|ldconfig|chmod|grep|sed)\s|LD_LIBRARY_PATH")


def for_case(match: Match, failure: Failure) -> Entry:
    """Return the entry as it reads for the first of its cases that the report points to."""
    entry = match.entry
    case = next((case for case in entry.cases if _holds(case, match, failure)), None)
    if case:
        entry = entry._replace(title=case.title or entry.title, cause=case.cause)
    if not case or not case.name:
        return entry._replace(fixes=[fix for fix in entry.fixes if not fix.only])
    own = [fix for fix in entry.fixes if fix.case == case.name]
    return entry._replace(fixes=[*own, *(fix for fix in entry.fixes if not fix.case)])


def fixes_for(entry: Entry, platform: Platform) -> List[Fix]:
    """Return the fixes that the reader can use.

    One that exists only in other programming languages, or only for Windows on another system, is left out, unless all
    are so: then their titles still help.
    """
    current = [fix for fix in entry.fixes if not (fix.before and has_release(platform, fix.before))]
    usable = [fix for fix in current if not _is_for_others(fix, platform)]
    return [_with_snippet(fix, platform) for fix in usable or current]


def _holds(case: Case, match: Match, failure: Failure) -> bool:
    if case.shapes and not shows_relation(case.shapes, match.captures):
        return False
    if case.before and has_release(failure.platform, case.before):
        return False
    if case.languages and failure.platform.language not in case.languages:
        return False
    return conditions_hold(case, Text(failure.whole_text))


def _is_for_others(fix: FixTemplate, platform: Platform) -> bool:
    if set(fix.snippets) == {"powershell"}:
        return platform.os not in (None, "Windows")
    if not platform.language or not fix.snippets or platform.language in fix.snippets:
        return False
    return set(fix.snippets) <= set(PROGRAMMING_LANGUAGES)


def _with_snippet(fix: FixTemplate, platform: Platform) -> Fix:
    """Return the fix with the snippet that best suits the platform, or with none if none is usable."""
    terminal = "powershell" if platform.os == "Windows" else "shell"
    for language in (platform.language or "python", terminal, "text", "shell", *fix.snippets):
        if language in fix.snippets and _can_use(language, fix.snippets[language], platform):
            return Fix(fix.title, MANUAL, fix.snippets[language], language=language)
    return Fix(fix.title, MANUAL, "", language="text")


def _can_use(language: str, snippet: str, platform: Platform) -> bool:
    if language == "text":
        return True
    if language in PROGRAMMING_LANGUAGES:
        return platform.language in (None, language)
    if platform.language not in (None, "python") and _PYTHON_COMMAND.search(snippet):
        return False
    if language == "powershell":
        return platform.os in (None, "Windows")
    return platform.os != "Windows" or not _UNIX_COMMAND.search(snippet)
