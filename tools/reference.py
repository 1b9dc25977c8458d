"""Generate build/reference/ from the catalog: `python -m tools.reference`."""

import re
import sys
from itertools import groupby
from pathlib import Path
from typing import Dict, Iterator, Sequence

from cntk_nbhelp.catalog import Catalog, Entry, bundled
from cntk_nbhelp.catalog.versions import version_hints
from cntk_nbhelp.failure import Platform

FOLDER = Path(__file__).parent.parent / "build" / "reference"
INDEX = "README.md"

_NOTICE = "<!-- Generated from the catalog by `python -m tools.reference`. Edit the entries, not this page. -->"
_LANGUAGE_NAMES = {
    "python": "Python",
    "csharp": "C#",
    "cpp": "C++",
    "brainscript": "BrainScript",
    "shell": "Linux",
    "powershell": "Windows",
}
_SPELLINGS = {"gpu": "GPU", "mpi": "MPI", "api": "API", "onnx": "ONNX", "io": "I/O", "dotnet": ".NET", "ctc": "CTC"}


def pages(catalog: Catalog) -> Dict[str, str]:
    """Return each page's text, by its file name."""
    ordered = sorted(catalog, key=lambda entry: (entry.family, entry.id))
    families = {family: list(entries) for family, entries in groupby(ordered, lambda entry: entry.family)}
    blocks = {INDEX: _index(families), **{f"{name}.md": _family(name, entries) for name, entries in families.items()}}
    return {name: "\n\n".join([_NOTICE, *page]) + "\n" for name, page in blocks.items()}


def write(catalog: Catalog, folder: Path) -> None:
    """Write the pages to the folder, and remove the generated pages of families that are gone."""
    folder.mkdir(parents=True, exist_ok=True)
    current = pages(catalog)
    for file in folder.glob("*.md"):
        if file.name not in current and file.read_bytes().startswith(_NOTICE.encode()):
            file.unlink()
    for name, text in current.items():
        (folder / name).write_bytes(text.encode("utf-8"))


def _index(families: Dict[str, Sequence[Entry]]) -> Iterator[str]:
    yield "# Error reference"
    yield "`cntk-nbhelp search WORDS` finds an entry by symptom, and `cntk-nbhelp show ID` prints it."
    rows = [
        f"| [{_heading(name)}]({name}.md) | {len(entries)} | {sum(bool(entry.reproductions) for entry in entries)} |"
        for name, entries in families.items()
    ]
    yield "\n".join(["| Family | Entries | With an example that runs on CNTK |", "|---|--:|--:|", *rows])


def _family(name: str, entries: Sequence[Entry]) -> Iterator[str]:
    yield f"# {_heading(name)}"
    yield f"[All families]({INDEX})"
    yield "\n".join(f"- [`{entry.id}`](#{entry.id}): {_prose(entry.title)}" for entry in entries)
    for entry in entries:
        yield from _entry(entry)


def _entry(entry: Entry) -> Iterator[str]:
    yield f"## {entry.id}"
    yield f"**{_prose(entry.title)}**" + (" (warning)" if entry.severity == "warning" else "")
    if entry.patterns:
        yield _fenced("\n".join(re.sub(r"\{\w*\}", "…", pattern) for pattern in entry.patterns), "text")
    yield _prose(entry.cause)
    yield from (f"Where the report points to it: {_prose(case.cause)}" for case in entry.cases)
    yield from map(_prose, version_hints(entry, Platform()))
    for fix in entry.fixes:
        yield f"Fix: {_prose(fix.title)}"
        for language, snippet in fix.snippets.items():
            if len(fix.snippets) > 1 and language in _LANGUAGE_NAMES:
                yield f"{_LANGUAGE_NAMES[language]}:"
            yield _fenced(snippet, language)
    if entry.reproductions:
        yield "<details><summary>Code that draws this card</summary>"
        yield _fenced("\n\n".join(cell.strip("\n") for cell in entry.reproductions[0].cells), "python")
        yield "</details>"
    else:
        yield "Not reproduced: this entry has no example that runs."
    if entry.sources:
        yield "Sources: " + ", ".join(f"<{source}>" if "://" in source else _prose(source) for source in entry.sources)


def _heading(family: str) -> str:
    words = " ".join(_SPELLINGS.get(word, word) for word in family.split("-")).replace("brainscript", "BrainScript")
    return words[0].upper() + words[1:]


def _prose(text: str) -> str:
    """Return an entry's prose escaped for Markdown. It is plain text except for its backticks."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([\\*_<>\[\]$~&])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


if __name__ == "__main__":
    if bundled().problems:
        sys.exit("\n".join(bundled().problems))
    write(bundled(), FOLDER)
