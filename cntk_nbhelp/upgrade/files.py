"""Read the code of a notebook or script, and write it back with nothing else changed."""

import codecs
import contextlib
import functools
import json
import os
import re
import stat
import tokenize
from typing import Dict, List, Sequence

from cntk_nbhelp.files.rewriting import Refused, rewrite
from cntk_nbhelp.notebook_file import MAX_BYTES, NotANotebook, SavedNotebook, looks_like_notebook, parse_notebook

from .era import UNKNOWN_ERA, Era
from .json_spans import with_sources
from .sources import shared_era

MAX_CODE_CHARACTERS = 2**20

_INTERPRETER = re.compile(r"\A#!.*python([\d.]+)")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.M)


class CodeFile:
    """This is a notebook or a script. Making one may raise OSError or Refused.

    `sources` has a script's text, or each cell's, which is empty for one that is not code.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._data = _read(path)
        self.is_notebook = path.lower().endswith(".ipynb") or looks_like_notebook(self._data.lstrip(codecs.BOM_UTF8))
        if self.is_notebook:
            notebook = _notebook(self._data)
            self.sources = _code_cells(notebook)
            kernel = notebook.python or notebook.kernel.replace("python", "")
            self._encoding: str = json.detect_encoding(self._data)
        else:
            self._encoding = _script_encoding(self._data)
            self.sources = [self._data.decode(self._encoding)]
            kernel = "".join(_INTERPRETER.findall(self.sources[0]))
        self.era = Era(is_python_2=kernel.partition(".")[0] == "2")  # This is what the file says of itself.
        if sum(map(len, self.sources)) > MAX_CODE_CHARACTERS:
            raise Refused(f"it has more than {MAX_CODE_CHARACTERS:,} characters of code, the limit for an upgrade")

    def write(self, sources: Sequence[str]) -> None:
        """Replace the file in one step, or not at all."""
        rewrite(self._path, self._data, self.content(sources))

    def content(self, sources: Sequence[str]) -> bytes:
        """Return what the file would hold with these sources."""
        if list(sources) == self.sources:
            return self._data
        text = self._data.decode(self._encoding, "surrogatepass")
        if text.encode(self._encoding, "surrogatepass") != self._data:
            raise Refused(f"writing it as {self._encoding} would change other bytes too; save it as UTF-8 first")
        text = with_sources(text, self.sources, sources) if self.is_notebook else sources[0]
        data = text.encode(self._encoding, "surrogatepass")
        if self.is_notebook and _code_cells(_notebook(data)) != list(sources):
            raise Refused("its JSON could not be changed safely")
        return data


def related_eras(paths: Sequence[str]) -> Dict[str, Era]:
    """Return for each file the era that it shares with those among the others that it imports, or that import it."""
    files = {}
    if len(paths) > 1:
        for path in paths:
            with contextlib.suppress(OSError, Refused):  # The file's own upgrade reports this.
                files[path] = CodeFile(path)
    sources = {path: file.sources for path, file in files.items()}
    imported = {path: set(_IMPORTED.findall("\n".join(cells))) for path, cells in sources.items()}

    def imports(one: str, other: str) -> bool:
        return os.path.splitext(os.path.basename(other))[0] in imported[one]

    eras = dict.fromkeys(paths, UNKNOWN_ERA)
    for path in sources:
        related = [other for other in sources if other == path or imports(path, other) or imports(other, path)]
        with contextlib.suppress(RecursionError):
            shown = shared_era([sources[other] for other in related])
            eras[path] = functools.reduce(Era.joined, (files[other].era for other in related), shown)
    return eras


def _read(path: str) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise Refused("it is a folder; name its files" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
    if status.st_size > MAX_BYTES:
        raise Refused(f"it is larger than {MAX_BYTES // 2**20} MB, the limit for an upgrade")
    with open(path, "rb") as stream:
        return stream.read()


def _script_encoding(data: bytes) -> str:
    """Return the encoding in which Python reads the script. Raises Refused if Python could not read it."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
        data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Refused(
            f"Python cannot read it as text ({error}). Save it as UTF-8, or name its encoding in a `# coding:` line"
        ) from None
    return encoding


def _notebook(data: bytes) -> SavedNotebook:
    try:
        notebook = parse_notebook([data])
        notebook.require_python()
    except NotANotebook as error:
        raise Refused(str(error)) from None
    return notebook


def _code_cells(notebook: SavedNotebook) -> List[str]:
    return [cell.source if cell.kind == "code" else "" for cell in notebook.cells]
