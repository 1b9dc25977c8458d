"""Load the entries that an author wrote: in a cell, in files beside the notebook, or in an installed package."""

import glob
import importlib.util
import os
import re
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Tuple

from cntk_nbhelp.folders import ENTRIES_BESIDE_NOTEBOOK
from cntk_nbhelp.prose import code

from .entry import AUTHORED, Entry, build
from .store import Catalog, bundled

PACKAGE_FOLDER = "cntk_entries"
MAX_BYTES = 100_000
MAX_NAME_CHARACTERS = 255

_NEVER_INHERITED = ("family", "origin", "given", "sources", "examples", "reported", "composed")
_MAGIC = re.compile(r"\s*%%cntk_entry\b")


class LoadedEntries(NamedTuple):
    entries: List[Entry]
    problems: List[str]  # Each names its file, and its line and field if it has them.


def entry_from(text: str, name: str, origin: str = "") -> Entry:
    """Return the entry, or raise ValueError. Its cards say that it comes from `origin`, by default from `name`.

    One with a bundled entry's id keeps that entry's value for each field that it leaves out, except for its sources
    and proofs, which vouch for other words.
    """
    from .validation import parse

    if len(text) > MAX_BYTES:
        raise ValueError(f"{name}: it is larger than {MAX_BYTES // 1000} kB, the limit for an entry")
    fields = parse(_as_typed(text), name, _inherited)
    entry = build({**_inherited(fields["id"]), **fields}, AUTHORED)._replace(origin=origin or name, given=list(fields))
    original = bundled().get(entry.id)
    if original is None:
        return entry
    return original._replace(**{field: getattr(entry, field) for field in (*fields, *_NEVER_INHERITED)})


def _inherited(entry_id: str) -> Dict[str, Any]:
    """Return the fields of a bundled entry that the validity of an author's own fields depends on."""
    original = bundled().get(entry_id)
    if original is None:
        return {}
    wording = {name: getattr(original, name) for name in ("title", "cause", "severity")}
    return {**wording, "patterns": list(original.patterns), "shared_patterns": list(original.shared_patterns)}


def _as_typed(text: str) -> str:
    """Return the text without what copying from a web page or saving on another system adds.

    Lines keep their numbers.
    """
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")).replace("\xa0", " ")
    text = re.sub(r"\A(\s*)```\w*|```\s*\Z", lambda fence: fence.group(1) or "", text)
    return re.sub(r"\A(\s*)%%cntk_entry\b", r"\1", text)


def files_of(source: str) -> List[str]:
    """Return the entry files that a file's, a folder's or a package's name stands for. Raises ValueError if none."""
    folder = None
    if os.path.isdir(source):
        folder = source
    elif not os.path.exists(source):
        folder = _package_folder(source)
    files = sorted(glob.glob(os.path.join(glob.escape(folder), "*.toml"))) if folder else [source]
    if not files:
        raise ValueError(f"{source}: there is no .toml file in {folder}")
    return files


def files_beside(folder: str) -> List[str]:
    """Return the entry files that a notebook in this folder loads unasked."""
    return sorted(glob.glob(os.path.join(glob.escape(folder), ENTRIES_BESIDE_NOTEBOOK)))


def read(files: Iterable[str]) -> LoadedEntries:
    """Return the entries in the files. A bad file is listed among the problems, and the rest still load."""
    loaded = LoadedEntries([], [])
    for file in files:
        origin = code(os.path.basename(file), MAX_NAME_CHARACTERS)  # Its folder could name the user.
        try:
            texts = _cells_of(file) if file.lower().endswith(".ipynb") else {file: text_of(file)}
        except ValueError as problem:
            loaded.problems.append(str(problem))
            continue
        for name, text in texts.items():
            try:
                loaded.entries.append(entry_from(text, name, origin))
            except ValueError as problem:
                loaded.problems.append(str(problem))
    return loaded


def _cells_of(file: str) -> Dict[str, str]:
    """Return a notebook's `%%cntk_entry` cells, by what to call each. Raises ValueError."""
    from cntk_nbhelp.notebook_file import NotANotebook, read_notebook

    try:
        saved = read_notebook(file).cells
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from None
    except NotANotebook as error:
        raise ValueError(f"{file}: {error}") from None
    cells = {
        f"{file}, cell {cell.position}": cell.source for cell in saved if cell.is_run and _MAGIC.match(cell.source)
    }
    if not cells:
        raise ValueError(f"{file}: it has no %%cntk_entry cell")
    return cells


def text_of(file: str) -> str:
    """Return the text of an entry file. Raises ValueError."""
    from cntk_nbhelp.files.opening import MISSING, obstacle, read_bytes, size_of
    from cntk_nbhelp.text.decoding import NotText, decode

    reason = obstacle(file)
    if reason or size_of(file) > 4 * MAX_BYTES:
        reason = "is neither a file, a folder nor an installed package" if reason == MISSING else reason
        raise ValueError(f"{file}: it {reason or f'is larger than {MAX_BYTES // 1000} kB, the limit for an entry'}")
    try:
        return decode(read_bytes(file, 4 * MAX_BYTES))
    except NotText as error:
        raise ValueError(f"{file}: {error}") from None


def _package_folder(name: str) -> Optional[str]:
    # For a name without dots, `find_spec` imports nothing: none of the package's code runs.
    spec = importlib.util.find_spec(name) if name.isidentifier() and name != "__main__" else None
    places = list(spec.submodule_search_locations or ()) if spec else []
    return os.path.join(places[0], PACKAGE_FOLDER) if places else None


def loaded_again(loads: Iterable[Tuple[str, Optional[str]]]) -> List[Entry]:
    """Return the entries that another kernel had, from its `AuthoredEntries.loads`."""
    groups = (read([name]).entries if text is None else [entry_from(text, name)] for name, text in loads)
    return [entry for group in groups for entry in group]


class AuthoredEntries:
    """This holds the entries of one notebook, on top of the bundled ones."""

    def __init__(self) -> None:
        self._entries: Dict[str, Entry] = {}
        self._catalog: Optional[Catalog] = None
        # These let the next kernel load the same: each file's path, or each cell's name and text, in order.
        self.loads: List[Tuple[str, Optional[str]]] = []

    def load(self, sources: Iterable[str]) -> Tuple[int, List[str]]:
        """Load files, folders or packages, and return how many entries loaded and why the others did not."""
        count, problems = 0, []
        for source in sources:
            try:
                files = files_of(source)
                self.loads += [(os.path.abspath(file), None) for file in files]
                loaded = read(files)
            except ValueError as problem:
                loaded = LoadedEntries([], [str(problem)])
            for entry in loaded.entries:
                self.add(entry)
            count += len(loaded.entries)
            problems += loaded.problems
        return count, problems

    def load_cell(self, text: str, name: str) -> None:
        """Add the entry that a cell holds. Raises ValueError."""
        self.add(entry_from(text, name))
        self.loads.append((name, text))

    def add(self, entry: Entry) -> None:
        self._entries[entry.id] = entry
        self._catalog = None

    @property
    def catalog(self) -> Catalog:
        if self._catalog is None:
            self._catalog = bundled().plus(self._entries.values()) if self._entries else bundled()
        return self._catalog
