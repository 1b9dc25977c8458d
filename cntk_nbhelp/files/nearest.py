"""Find the existing file that a wrong path most likely meant."""

import contextlib
import difflib
import heapq
import os
import re
from collections import deque
from itertools import islice
from typing import Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

MAX_ENTRIES = 3000
MAX_ENTRIES_IN_A_FOLDER = 1000
MAX_FOLDERS = 100
MAX_DEPTH = 3
MAX_COMPARED = 20
MAX_NAME_CHARACTERS = 60
MAX_SUGGESTIONS = 3

# Python turns each of these escapes in a string into one control character.
_ESCAPES = {"\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\v": "\\v"}
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages")
_ROLES = re.compile(r"train|test|val|dev")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# This fits `trainset` and `validation`, but not `latest`, `values` or `device`.
_ROLE_WORD = re.compile(r"train|test|valid|evaluation|devel|(e?val|dev)(set|data)?$")


class Nearby(NamedTuple):
    """An existing file that a wrong path may have meant."""

    path: str
    reason: str = ""  # This sentence says how the wrong path differs, if that is easy to overlook.
    is_same_name: bool = True  # This is False for a file whose name is only similar.


def nearest_files(missing: str) -> List[Nearby]:
    """Return the files that the path may have meant, best first.

    It looks at a few thousand names at most, around the path and the working folder.
    """
    respelt = _respelt(missing)
    if respelt:
        return [respelt]
    wanted = with_slashes(missing)
    scored = [(_likeness(wanted, path), path) for path in _shortlist(wanted, _files_around(wanted))]
    best = sorted((pair for pair in scored if pair[0]), key=lambda pair: (-pair[0], len(pair[1]), pair[1]))
    close = [path for score, path in best[:MAX_SUGGESTIONS] if score > best[0][0] - 0.1]
    return [_nearby(wanted, path) for path in close]


def as_typed(path: str) -> str:
    """Return the path as it was probably typed: with `\\t` where it holds a tab."""
    return path.translate({ord(character): escape for character, escape in _ESCAPES.items()})


def differ_in_role(first: str, second: str) -> bool:
    """Return whether one name is for training and the other for testing, say, so that they cannot be swapped."""
    one, other = ({word.lower() for word in _WORDS.findall(os.path.basename(name))} for name in (first, second))
    roles = _roles(one, other), _roles(other, one)
    return all(roles) and roles[0] != roles[1]


def with_slashes(path: str) -> str:
    """Return a path that was written for Windows with `/` between its folders."""
    return as_typed(path.strip()).replace("\\", "/")


def _roles(words: Set[str], others: Set[str]) -> Set[str]:
    """Return the roles that a name's words state. `mnisttrain` states one only if the other name has `mnisttest`."""
    forms = {_ROLES.sub("*", word) for word in others - words}
    telling = (word for word in words if _ROLE_WORD.match(word) or _ROLES.sub("*", word) in forms)
    return set(_ROLES.findall(" ".join(telling)))


def _respelt(path: str) -> Optional[Nearby]:
    """Return the file that the path names once its spaces, slashes, `~` or variables are put right."""
    escape = next((written for character, written in _ESCAPES.items() if character in path.strip()), "")
    if escape:
        result = "a tab" if escape == "\\t" else "a control character"
        backslash = (
            f"In a Python string the backslash in `{escape}` is no separator: with the letter after it, it makes "
            f"{result}."
        )
    else:
        backslash = "A backslash separates folders only on Windows; `/` does so everywhere."
    spellings = (
        Nearby(path.strip(), "The path has white space at its start or end."),
        Nearby(with_slashes(path), backslash),
        Nearby(os.path.expanduser(path), "CNTK does not expand `~` to your home folder."),
        Nearby(os.path.expandvars(path), "CNTK does not expand environment variables in a path."),
        *(
            Nearby(f"{path[:at]}/{path[at:]}", "The `/` between the folder and the name is missing.")
            for at in range(max(path.rfind("/") + 2, len(path) - MAX_NAME_CHARACTERS), len(path))
        ),
    )
    return next((found for found in spellings if found.path != path and _is_file(found.path)), None)


def _is_file(path: str) -> bool:
    return "\0" not in path and os.path.isfile(path)


def _files_around(path: str) -> Iterator[Tuple[str, str]]:
    """Yield folders and names, breadth first from the path's deepest existing folder and from the working folder."""
    folder, name = os.path.split(path.replace("\0", ""))
    # In the parent folder, only what the path itself names is searched, as the rest belongs to other work.
    above = [os.path.join("..", folder)] if folder and not os.path.isabs(folder) else []
    while folder != os.path.dirname(folder) and not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    starts = [] if folder == os.path.dirname(folder) else [(folder, 1)]
    pending = deque([*starts, ("", 0), *((each, MAX_DEPTH) for each in above)])
    seen = 0
    visited: Set[str] = set()
    while pending and seen < MAX_ENTRIES and len(visited) < MAX_FOLDERS:
        folder, depth = pending.popleft()
        place = os.path.abspath(folder)
        if place in visited:
            continue
        visited.add(place)
        files, folders = _contents(place)
        count = len(files) + len(folders)
        seen += count
        if count >= MAX_ENTRIES_IN_A_FOLDER and name not in files and _is_file(os.path.join(folder, name)):
            files.append(name)  # A crowded folder is listed only in part.
        yield from ((folder, file) for file in files)
        if depth >= MAX_DEPTH:
            continue
        for inner in sorted(folders)[:MAX_FOLDERS]:
            if not inner.startswith(".") and inner not in _SKIPPED_FOLDERS:
                pending.append((os.path.join(folder, inner), depth + 1))
    if os.path.abspath("..") not in visited and _is_file(os.path.join("..", name)):
        yield "..", name


def _contents(folder: str) -> Tuple[List[str], List[str]]:
    """Return the names of a folder's files, and those of its other entries."""
    files: List[str] = []
    folders: List[str] = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in islice(entries, MAX_ENTRIES_IN_A_FOLDER):
            if entry.is_file():
                files.append(entry.name)
            else:
                folders.append(entry.name)
    return files, folders


def _shortlist(wanted: str, files: Iterable[Tuple[str, str]]) -> List[str]:
    """Return the paths whose names share most pairs of letters with the wanted one.

    Only these are worth difflib's time.
    """
    name = os.path.basename(wanted).lower()[:200]
    stem = name.rpartition(".")[0] or name
    letters, pairs = set(stem), {stem[at : at + 2] for at in range(len(stem))}
    ranked = []
    for folder, file in files:
        other = file.lower()
        other_stem = other.rpartition(".")[0] or other
        if other[0] != "." and len(letters.intersection(other_stem)) * 2 >= len(letters):
            shared = sum(map(other_stem.__contains__, pairs)) / (len(stem) + len(other_stem))
            ranked.append((other != name, -shared, not wanted.startswith(folder), folder, file))
    return [os.path.join(folder, file) for *_, folder, file in heapq.nsmallest(MAX_COMPARED, ranked)]


def _likeness(wanted: str, path: str) -> float:
    """Return a score that is 0 for a file that is no candidate. The name counts for more than the folder."""
    name, other = (os.path.basename(text).lower() for text in (wanted, path))
    stem, other_stem = (os.path.splitext(text)[0] for text in (name, other))
    if other.endswith((".py", ".ipynb")):
        return 0
    if name == other:
        score = 2.0
    elif other_stem in (stem, name) or stem == other:
        score = 0.9
    elif difflib.get_close_matches(stem, [other_stem], 1, 0.7):
        score = difflib.SequenceMatcher(None, name, other).ratio()
    else:
        return 0
    if differ_in_role(os.path.splitext(wanted)[0], os.path.splitext(path)[0]):
        return 0
    folder, other_folder = (os.path.dirname(text).lower()[-200:] for text in (wanted, path))
    return score + difflib.SequenceMatcher(None, folder, other_folder).ratio() / 4 if score >= 0.7 else 0


def _nearby(wanted: str, path: str) -> Nearby:
    name, other = os.path.basename(wanted), os.path.basename(path)
    differs_in_case = wanted.lower() == path.lower() or (name != other and name.lower() == other.lower())
    reason = "Capitals matter in file names on this system." if differs_in_case else ""
    return Nearby(path, reason, name.lower() == other.lower())
