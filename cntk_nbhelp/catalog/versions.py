"""Give version hints, by comparing an entry's version ranges with the CNTK in use."""

import itertools
from typing import Callable, Dict, List, Optional, Sequence

from cntk_nbhelp.failure import Platform

from .entry import Entry, VersionRange
from .releases import LAST_RELEASE, Release, find_release, release_key, releases

__all__ = ["LAST_RELEASE", "describe", "has_release", "release_key", "version_hints"]

_NO_UPGRADE = f"{LAST_RELEASE} is the last release, so upgrading will not help"
_STATEMENTS = {
    "unfixed": f"No release changes this, and {_NO_UPGRADE}.",
    "onnx": f"CNTK ended with {LAST_RELEASE}. To run the model on newer hardware or software, load it in "
    f"{LAST_RELEASE}, save it with `format=C.ModelFormat.ONNX` and use ONNX Runtime.",
}
_REQUIREMENTS: Dict[str, Callable[[Release], str]] = {
    "cuda": lambda release: f"CUDA {release.cuda} with cuDNN {release.cudnn}",
    "driver": lambda release: (
        f"NVIDIA driver {release.linux_driver} (Linux) or {release.windows_driver} (Windows) or later"
    ),
    "gpu": lambda release: f"a GPU no newer than {release.newest_gpu}, for CUDA {release.cuda}",
    "python": lambda release: f"Python {', '.join(release.pythons[:-1])} or {release.pythons[-1]}",
    "visual-studio": lambda release: f"Visual Studio {release.visual_studio}",
}


def version_hints(entry: Entry, platform: Platform) -> List[str]:
    version = _comparable(platform.cntk)
    bounded = [versions for versions in entry.versions if versions.since or versions.fixed_in]
    hints = [describe(platform), *(_verdicts(bounded, version) if version else map(_range_hint, bounded))]
    for versions in entry.versions:
        hints += [_topic_hint(versions.about, version), "" if versions in bounded else versions.note]
    return [hint for hint in hints if hint]


def describe(platform: Platform) -> str:
    """Return a sentence that names the CNTK in use, or nothing if it is unknown."""
    if not platform.cntk:
        return ""
    build = f" ({platform.build})" if platform.build else ""
    return f"{'Running' if platform.live else 'The text shows'} CNTK {platform.cntk}{build}."


def has_release(platform: Platform, release: str) -> bool:
    """Return whether the CNTK in use is known to be this release or a later one."""
    version = _comparable(platform.cntk)
    return bool(version) and release_key(version) >= release_key(release)


def _comparable(version: Optional[str]) -> str:
    """Return the version, or nothing for one such as `master`, which has no place among the releases."""
    try:
        release_key(version or "")
    except ValueError:
        return ""
    return version or ""


def _range_hint(versions: VersionRange) -> str:
    """Return the hint for a range when the user's version is unknown."""
    if not versions.fixed_in:
        return _with_notes(f"Applies{_case_clause(versions)} from {versions.since} on; {_NO_UPGRADE}.", versions)
    start = f"; it starts in {versions.since}" if versions.since else ""
    return _with_notes(f"Fixed{_case_clause(versions)} in {versions.fixed_in}{start}.", versions)


def _verdicts(ranges: Sequence[VersionRange], version: str) -> List[str]:
    """Return the hints that say where this version stands among the ranges."""
    key = release_key(version)
    past = [versions for versions in ranges if versions.fixed_in and release_key(versions.fixed_in) <= key]
    ahead = [versions for versions in ranges if versions.since and key < release_key(versions.since)]
    current = [versions for versions in ranges if versions not in past and versions not in ahead]
    if current:
        # A fix to the same case that is already in says nothing more: the fault has come back since.
        others = [versions for versions in past if versions.case not in {each.case for each in current}]
        return [*(_affected_hint(versions, version) for versions in current), *_already_fixed(others, version, ".")]
    outlook = _NO_UPGRADE if key >= release_key(LAST_RELEASE) else "do not expect an upgrade to help"
    too_old = [f"This starts{_case_clause(versions)} in {versions.since}, after your {version}." for versions in ahead]
    return [*_already_fixed(past, version, f"; {outlook}."), *too_old]


def _affected_hint(versions: VersionRange, version: str) -> str:
    if not versions.fixed_in:
        return _range_hint(versions)
    return _with_notes(f"You have {version}; fixed{_case_clause(versions)} in {versions.fixed_in}.", versions)


def _already_fixed(ranges: Sequence[VersionRange], version: str, ending: str) -> List[str]:
    fixes = " and ".join(f"the fix{_case_clause(versions)} from {versions.fixed_in}" for versions in ranges)
    return [_with_notes(f"Your {version} already has {fixes}{ending}", *ranges)] if ranges else []


def _case_clause(versions: VersionRange) -> str:
    return f" {versions.case}" if versions.case else ""


def _with_notes(verdict: str, *ranges: VersionRange) -> str:
    return " ".join([verdict, *(versions.note for versions in ranges if versions.note)])


def _topic_hint(topic: str, version: str) -> str:
    """Return what the user's release needs, or what every release needs if theirs is not in the table."""
    if topic not in _REQUIREMENTS:
        return _STATEMENTS.get(topic, "")
    needs = _REQUIREMENTS[topic]
    release = find_release(version) if version else None
    if release is None:
        spans = [f"{_span(list(group))}: {need}" for need, group in itertools.groupby(releases(), needs)]
        return f"What each release needs. {'; '.join(spans)}."
    last = releases()[-1]
    if needs(release) != needs(last):
        return f"CNTK {release.version} needs {needs(release)}. CNTK {last.version} needs {needs(last)}."
    return f"CNTK {release.version} needs {needs(release)}, and no later release changes that."


def _span(group: Sequence[Release]) -> str:
    return group[0].version if len(group) == 1 else f"{group[0].version} to {group[-1].version}"
