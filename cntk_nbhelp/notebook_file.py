"""Read a saved notebook (nbformat 3 or 4), without the nbformat package, which a kernel may lack."""

import json
import re
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence

from .text.decoding import why_not_text

MAX_BYTES = 100 * 2**20

_NOTEBOOK_START = re.compile(rb'\s*\{\s*"(?:cells|worksheets|nbformat|nbformat_minor)"\s*:')
_METADATA_FIRST = re.compile(rb'\s*\{\s*"metadata"\s*:.*?"(?:cells|worksheets|nbformat)"\s*:', re.S)


class NotANotebook(ValueError):
    """The file cannot be read as a notebook. The message says why, without naming the file."""


class SavedCell(NamedTuple):
    position: int  # This counts all cells, from 1.
    kind: str  # This is "code", "markdown", "raw" or nbformat 3's "heading".
    source: str
    cell_id: Optional[str]
    number: Optional[int]  # This is the number in its prompt.
    output: str  # This is what it printed, and its traceback.
    raw: Dict[str, Any]  # This is its part of `SavedNotebook.document`.

    @property
    def is_run(self) -> bool:
        """Return whether a run of the whole notebook includes it."""
        return self.kind == "code" and bool(self.source.strip()) and "skip-execution" not in self._tags

    @property
    def may_raise(self) -> bool:
        return "raises-exception" in self._tags

    @property
    def _tags(self) -> List[Any]:
        tags = _as_dict(self.raw.get("metadata")).get("tags")
        return tags if isinstance(tags, list) else []


class SavedNotebook(NamedTuple):
    cells: Sequence[SavedCell]
    language: str  # This is in lower case, or empty.
    python: str  # This is the kernel's version, such as "3.6.15", or empty.
    document: Dict[str, Any]  # This is the whole JSON, for a caller that writes it back.

    @property
    def kernel(self) -> str:
        """Return the name of its kernel, or nothing."""
        return _text(_as_dict(_as_dict(self.document.get("metadata")).get("kernelspec")).get("name"))

    def require_python(self) -> None:
        """Raise NotANotebook if it says that it is in another language."""
        if self.language not in ("", "python"):
            raise NotANotebook(f"its language is {self.language}, not Python")


def read_notebook(path: str) -> SavedNotebook:
    """Return the notebook in a file. Raises OSError or NotANotebook."""
    with open(path, "rb") as stream:
        return parse_notebook(iter(lambda: stream.read(2**20), b""))


def looks_like_notebook(start: bytes) -> bool:
    return bool(_NOTEBOOK_START.match(start) or _METADATA_FIRST.match(start))


def parse_notebook(chunks: Iterable[bytes]) -> SavedNotebook:
    """Return the notebook whose JSON comes in these chunks. Raises NotANotebook."""
    document = _document(chunks)
    metadata = _as_dict(document.get("metadata"))
    about = _as_dict(metadata.get("language_info"))
    language = _text(about.get("name") or _as_dict(metadata.get("kernelspec")).get("language")).lower()
    cells = [_cell(position, raw) for position, raw in enumerate(_raw_cells(document), 1)]
    return SavedNotebook(cells, language, _text(about.get("version")) if language == "python" else "", document)


def _document(chunks: Iterable[bytes]) -> Dict[str, Any]:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_BYTES:
            raise NotANotebook(f"it is larger than {MAX_BYTES // 2**20} MB, the limit for a notebook")
    if not data.strip():
        raise NotANotebook("it is empty")
    try:
        return _as_dict(json.loads(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not UTF-8, as a notebook must be; save the file as UTF-8"
        raise NotANotebook(why_not_text(bytes(data)) or problem) from None
    except (ValueError, RecursionError) as error:
        raise NotANotebook(f"it is not valid JSON, as a notebook must be ({error})") from None


def _raw_cells(document: Dict[str, Any]) -> List[Any]:
    sheets = document.get("worksheets")
    groups = [_as_dict(sheet).get("cells") for sheet in (sheets if isinstance(sheets, list) else [document])]
    if not all(isinstance(group, list) for group in groups):
        raise NotANotebook("it is JSON, but has no list of cells as a notebook does")
    return [cell for group in groups for cell in group or ()]


def _cell(position: int, raw: Any) -> SavedCell:
    if not isinstance(raw, dict):
        raise NotANotebook(f"its cell {position} is not a JSON object")
    number, outputs = raw.get("execution_count", raw.get("prompt_number")), raw.get("outputs")
    return SavedCell(
        position=position,
        kind=_text(raw.get("cell_type")),
        source=_text(raw.get("source", raw.get("input"))),
        cell_id=_text(raw.get("id")) or None,
        number=number if isinstance(number, int) else None,
        output="".join(_output(_as_dict(output)) for output in outputs) if isinstance(outputs, list) else "",
        raw=raw,
    )


def _output(output: Dict[str, Any]) -> str:
    text = ""
    if output.get("output_type") == "stream":
        text = _text(output.get("text"))
    elif output.get("output_type") in ("error", "pyerr"):
        name, message = _text(output.get("ename")), _text(output.get("evalue"))
        text = _text(output.get("traceback"), "\n")
        if message.strip().partition("\n")[0] not in text or not text:  # Some kernels send only the frames.
            text = f"{text}\n{name}: {message}".lstrip("\n")
    return text if not text or text.endswith("\n") else text + "\n"


def _as_dict(value: Any) -> Dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any, separator: str = "") -> str:
    """Return a text that the notebook stores whole or as a list of its lines."""
    if isinstance(value, list):
        return separator.join(line for line in value if isinstance(line, str))
    return value if isinstance(value, str) else ""
