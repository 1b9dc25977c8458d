"""Tell what a supposed model file really is, from a bounded read. CNTK is not asked: some files make it abort."""

import codecs
import re
from typing import Dict, List, NamedTuple, Optional

from .opening import EMPTY, obstacle, read_bytes, size_of
from .protobuf import Unreadable, Wire, WireField

# Each kind is worded to follow "is".
MODEL = "a model in CNTK's own format"
LEGACY_MODEL = "a model in CNTK's legacy (v1) format"
TRAINER_STATE = "the trainer state of a checkpoint"
ONNX = "an ONNX model"
LFS_POINTER = "a Git LFS pointer"
WEB_PAGE = "a web page"
ZIP = "a zip archive"
ARCHIVE = "a compressed or tar archive"
PICKLE = "a Python pickle"
NUMPY = "a NumPy array"
HDF5 = "an HDF5 file"
TEXT = "a text file"
EMPTY_FILE = "empty"
UNKNOWN_KIND = "in no format that CNTK reads"
UNREADABLE = "unreadable"  # `opening.obstacle` says why.

HEAD_BYTES = 1024
NEWEST_OPSET = 9  # No release of CNTK reads a newer one.

# A model over 2 GB starts with this and the length of its message; the weights follow the message.
_LARGE_MODEL_MARK = b"ktnc"
_MODEL_KEYS = {"root", "inputs", "primitive_functions", "version", "type", "uid"}
_STATE_KEYS = {"Learners", "ExternalState"}
_LEGACY_START, _LEGACY_END = (f"{mark}\0".encode("utf-16-le") for mark in ("BCN", "ECN"))
_SIGNATURES = (
    (rb"PK\x03\x04|PK\x05\x06", ZIP),
    (rb"(?s)\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|.{257}ustar", ARCHIVE),
    (rb"\x93NUMPY", NUMPY),
    (rb"\x89HDF", HDF5),
    (rb"\x80[\x02-\x05]", PICKLE),
)
_ONNX_GRAPH, _ONNX_OPSET, _ONNX_PRODUCER = 7, 8, 2


class ModelFile(NamedTuple):
    """What a file's content shows it to be."""

    kind: str
    size: int = 0
    is_cut_short: bool = False
    full_size: int = 0  # This is its least true size, if a cut file or an LFS pointer tells that.
    opset: int = 0  # Only an ONNX model has one.
    producer: str = ""  # This is what wrote an ONNX model, such as `pytorch`.


def identify(path: str) -> ModelFile:
    problem, size = obstacle(path), size_of(path)
    if problem:
        return ModelFile(EMPTY_FILE if problem == EMPTY else UNREADABLE)
    head = read_bytes(path, HEAD_BYTES)
    if head.startswith(_LEGACY_START):
        return ModelFile(LEGACY_MODEL, size, read_bytes(path, 8, max(size - 8, 0)) != _LEGACY_END)
    kind = next((kind for signature, kind in _SIGNATURES if re.match(signature, head)), None)
    if kind:
        return ModelFile(kind, size)
    return _as_message(Wire(path)) or _as_text(head, size)


def top_message(wire: Wire) -> WireField:
    """Return the byte range of the file's outermost message."""
    head = read_bytes(wire.path, 8)
    if head.startswith(_LARGE_MODEL_MARK):
        return WireField(0, 0, 8, 8 + int.from_bytes(head[4:], "little"))
    return WireField(0, 0, 0, wire.size)


def dictionary_entries(wire: Wire, dictionary: WireField) -> Dict[str, WireField]:
    """Return the keys and values of one of CNTK's `Dictionary` messages."""
    return {wire.text(wire.field(entry, 1)): wire.field(entry, 2) for entry in wire.fields(dictionary, 2)}


def _as_message(wire: Wire) -> Optional[ModelFile]:
    """Return what the file is if it parses as a model, a trainer's state or ONNX, and otherwise None."""
    try:
        message = top_message(wire)
        fields = list(wire.fields(message))
        if not fields or fields[0].number != 1 or not fields[0].value:  # Both formats start with their version.
            return None
        end = max(fields[-1].end, message.end)
        found = ModelFile(UNKNOWN_KIND, wire.size, end > wire.size, end if end > wire.size else 0)
        if any(field.number == _ONNX_GRAPH for field in fields):
            return _as_onnx(wire, fields, found)
        keys = set(dictionary_entries(wire, message))
    except Unreadable:
        return None
    if keys & {*_STATE_KEYS, "Version"}:
        return found._replace(kind=TRAINER_STATE, is_cut_short=found.is_cut_short or not keys >= _STATE_KEYS)
    if keys & _MODEL_KEYS:
        return found._replace(kind=MODEL, is_cut_short=found.is_cut_short or not keys >= _MODEL_KEYS)
    return None


def _as_onnx(wire: Wire, fields: List[WireField], found: ModelFile) -> ModelFile:
    imports = [field for field in fields if field.number == _ONNX_OPSET]
    standard = [wire.field(each, 2).value for each in imports if wire.text(wire.field(each, 1)) in ("", "ai.onnx")]
    producer = next((wire.text(field) for field in fields if field.number == _ONNX_PRODUCER), "")
    return found._replace(kind=ONNX, opset=max(standard, default=0), producer=producer)


def _as_text(head: bytes, size: int) -> ModelFile:
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace").lstrip()
    if text.startswith("version https://git-lfs"):
        promised = re.search(r"\ssize (\d{1,18})", text)
        return ModelFile(LFS_POINTER, size, full_size=int(promised.group(1)) if promised else 0)
    if re.match(r"(?i)<(!doctype|html|head|body|script|!--|\?xml|error)", text):
        return ModelFile(WEB_PAGE, size)
    return ModelFile(UNKNOWN_KIND if re.search(r"[\x00-\x08\x0e-\x19]", text) else TEXT, size)
