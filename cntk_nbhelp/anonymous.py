"""Take user and host names out of text that is meant to be posted.

Pasted text may come from another machine, whose names are not known here. A name can stand in any folder of a path, so
all folders go, and so does whatever stands where programs print a host.
"""

import contextlib
import getpass
import os
import platform
import re
from typing import Match, Set

_REDACTED = "…"

_WORD = r"""[^\s\\/'"`:;,()\[\]<>|*?=]+"""
_FOLDER = rf"{_WORD}(?: \(?{_WORD}\)?){{0,4}}"  # This fits `Jane Doe` and `Program Files (x86)`.
_APOSTROPHE = r"(?:'(?=\w))"  # This fits the one in O'Brien.
_PART = rf"{_FOLDER}(?:{_APOSTROPHE}{_FOLDER})?"
# Nothing marks the end of a path that is not quoted, so its last part runs on only over words in capitals.
_LAST_PART = rf"{_WORD}(?:{_APOSTROPHE}{_WORD})?(?: (?=[^\Wa-z\d]){_WORD})*"
_ROOT = r"(?:[A-Za-z]:[\\/]|[\\/]|~[\w.-]*[\\/]|\.\.?[\\/])[\\/]*"
_FILE_TYPES = "bin|bs|cmf|cntk|cpp|cs|csv|ctf|cu|cuh|dll|dnn|exe|h|ipynb|jpg|json|map|model|npy|onnx|png|py|pyd|so|txt"
_FILE = re.compile(rf".+\.(?:{_FILE_TYPES})(?:\.\d+)*\.?", re.I)

_ADDRESS = re.compile(r"""\b[a-z][a-z0-9+]{1,9}://[^\s'"`<>]+""")
_QUOTED_PATH = re.compile(rf"""(?<=['"`]){_ROOT}(?:[^'"`\n]|{_APOSTROPHE})+(?=['"`])""")
_ROOTED_PATH = re.compile(rf"(?<![\w.\\/)\]>{_REDACTED}]){_ROOT}(?:{_PART}[\\/]+)*{_LAST_PART}[\\/]*")
_RELATIVE_PATH = re.compile(rf"(?<![\w.\\/{_REDACTED}-])(?:[\w.-]+[\\/]+)+[\w.-]+")
# From here on, a path is CNTK's own or a package's, and says where the error is.
_PUBLIC_END = re.compile(
    r"(?:(?<=site-packages[\\/])|(?<=dist-packages[\\/])).+|(?<![^\\/])Source[\\/].+\.(?:cpp|cuh?|h)$"
)

_NAMED = re.compile(
    r"""\b((?:local )?(?:host ?name|host|node|machine|computer ?name|user ?name|user|logname)\s?[=:]\s*['"]?"""
    r"""|(?:on|from|to) (?:host|node(?=.{0,80} exit)|machine) ['"]?|for user ['"]?)[\w.@\\-]+""",
    re.I,
)
_LOGIN = re.compile(r"(?<![\w.+-])[\w.+-]+@[A-Za-z][\w.-]*|(?<![\w~])~[A-Za-z][\w.-]*")
_MPI_PROCESS = re.compile(r"(?<=\[)[A-Za-z][\w.-]*(?=:\d{2,}\])")
_IP_ADDRESS = re.compile(r"(?<![\w.-])(?<!Version=)(?<!ersion )\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")


def anonymous(text: str) -> str:
    """Return the text without folders, and without the names of users and hosts."""
    text = _ADDRESS.sub(lambda found: found.group().partition("//")[0] + "//" + _REDACTED, text)
    text = _QUOTED_PATH.sub(_without_folders, text)
    text = _ROOTED_PATH.sub(_without_folders, text)
    text = _RELATIVE_PATH.sub(_without_folders_if_a_file, text)
    text = _NAMED.sub(rf"\1{_REDACTED}", text)
    for pattern in (_LOGIN, _MPI_PROCESS, _IP_ADDRESS):
        text = pattern.sub(_REDACTED, text)
    for name in sorted(_own_names(), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W\d_]){re.escape(name)}(?![^\W\d_])", _REDACTED, text, flags=re.I)
    return text


def _without_folders(found: Match[str]) -> str:
    path = found.group()
    public = _PUBLIC_END.search(path)
    if public:
        return path if public.start() == 0 else f"{_REDACTED}/{public.group()}"
    # A last part that is not plainly a file may be a home folder.
    last = re.split(r"[\\/]", path)[-1]
    return f"{_REDACTED}/{last}" if _FILE.fullmatch(last.partition(" ")[0]) else _REDACTED


def _without_folders_if_a_file(found: Match[str]) -> str:
    """Return a relative path without its folders, unless it is only something like `input/output` or `3/4`."""
    path = found.group()
    is_path = _FILE.fullmatch(path) or len(re.findall(r"[\\/]+", path)) > 1
    return _without_folders(found) if is_path else path


def _own_names() -> Set[str]:
    """Return this machine's names for the user and the host, which may turn up anywhere."""
    host = platform.node()
    names = {host, host.partition(".")[0], os.path.basename(os.path.expanduser("~").rstrip("\\/"))}
    with contextlib.suppress(KeyError, OSError, ImportError):  # A container's user may have no name.
        names.add(getpass.getuser())
    # CNTK's images name their user or host after it, which gives nobody away.
    return {name for name in names if name.lower() not in ("", "~", "cntk")}
