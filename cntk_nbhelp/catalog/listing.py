"""Find the entry files, and know just enough of each to tell whether it could match.

Parsing hundreds of TOML files would make the first error slow. So each file is parsed once into a line of a cache,
which holds until the file changes, and an entry is built from its line only when it is needed.
"""

import contextlib
import json
import os
import zlib
from typing import Callable, Dict, Iterator, List, Sequence, Tuple

from cntk_nbhelp import __version__
from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.folders import cache_folder

from .entry import Entry, build
from .patterns import Pattern


class LazyEntry:
    """This builds its entry on first use. `leads` holds the first literal of each of the entry's patterns."""

    def __init__(self, entry_id: str, leads: Sequence[str], load: Callable[[], Entry]) -> None:
        self.id = entry_id
        self.leads = leads
        self._load = load

    @classmethod
    def of(cls, entry: Entry) -> "LazyEntry":
        patterns = (*_patterns(entry), *map(Pattern, entry.pasted_patterns))
        return cls(entry.id, [pattern.literals[0] for pattern in patterns], lambda: entry)

    @cached_property
    def entry(self) -> Entry:
        return self._load()

    @cached_property
    def patterns(self) -> List[Pattern]:
        return _patterns(self.entry)


def list_folder(folder: str) -> Tuple[List[LazyEntry], List[str]]:
    """Return the entries in the subfolders of `folder`, and why some files were left out."""
    cache_file = os.path.join(cache_folder(), f"catalog-{__version__}-{zlib.crc32(os.fsencode(folder)):08x}")
    cached = _read_cache(cache_file)
    lines, listings, problems = {}, [], []
    for family, file, key in _entry_files(folder):
        try:
            lines[key] = cached.get(key) or _cache_line(file, family)
            listings.append(_listing(lines[key], family))
        except ValueError as problem:
            problems.append(str(problem))
    if lines.keys() != cached.keys():
        _write_cache(cache_file, lines)
    return listings, problems


def _patterns(entry: Entry) -> List[Pattern]:
    return [Pattern(source) for source in (*entry.patterns, *entry.shared_patterns)]


def _entry_files(folder: str) -> Iterator[Tuple[str, str, str]]:
    """Yield each file's family, its path, and a key that changes when it does."""
    for family in sorted(item.name for item in os.scandir(folder) if item.is_dir()):
        for file in sorted(os.scandir(os.path.join(folder, family)), key=lambda item: item.name):
            if file.name.endswith(".toml"):
                status = file.stat()
                yield family, file.path, f"{family}/{file.name}:{status.st_mtime_ns}:{status.st_size}"


def _cache_line(file: str, family: str) -> str:
    from .validation import parse  # Importing the TOML parser takes longer than reading the cache.

    with open(file, encoding="utf-8") as stream:
        fields = parse(stream.read(), file)
    listing = LazyEntry.of(build(fields, family))
    return "\t".join([listing.id, " ".join(listing.leads), json.dumps(fields)])  # A lead holds no white space.


def _listing(line: str, family: str) -> LazyEntry:
    entry_id, leads, fields = line.split("\t", 2)
    return LazyEntry(entry_id, leads.split(), lambda: build(json.loads(fields), family))


def _read_cache(file: str) -> Dict[str, str]:
    with contextlib.suppress(OSError, ValueError), open(file, encoding="utf-8") as stream:
        return dict(line.split("\t", 1) for line in stream if line.endswith("}\n"))  # A line cut short is parsed anew.
    return {}


def _write_cache(file: str, lines: Dict[str, str]) -> None:
    draft = f"{file}.{os.getpid()}"
    with contextlib.suppress(OSError):  # A read-only home only makes the next start slower.
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        with open(draft, "w", encoding="utf-8") as stream:
            stream.writelines(f"{key}\t{line.rstrip()}\n" for key, line in lines.items())
        os.replace(draft, file)
