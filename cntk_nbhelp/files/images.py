"""Tell from its first and last bytes why an image file does not decode."""

from .opening import read_bytes, size_of

EMPTY = "empty"
WEB_PAGE = "web_page"
GIF = "gif"
CUT_SHORT = "cut_short"
UNDECODABLE = "undecodable"

_PNG, _JPEG = b"\x89PNG", b"\xff\xd8"
_END_MARKS = {_PNG: b"IEND\xaeB`\x82", _JPEG: b"\xff\xd9"}
_TAIL_BYTES = 4096  # Some programs pad a file after its end mark.


def flaw_of(path: str) -> str:
    """Return what is wrong with a file that the image reader could not decode."""
    start = read_bytes(path, 512)
    if not start:
        return EMPTY
    if start.startswith(b"GIF8"):
        return GIF
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype html", b"<html")):
        return WEB_PAGE
    return CUT_SHORT if _lacks_end(path, _PNG) or is_cut_jpeg(path) else UNDECODABLE


def is_cut_jpeg(path: str) -> bool:
    return _lacks_end(path, _JPEG)


def _lacks_end(path: str, signature: bytes) -> bool:
    """Return whether the file starts with this signature but lacks the end mark of that format."""
    if read_bytes(path, len(signature)) != signature:
        return False
    return _END_MARKS[signature] not in read_bytes(path, _TAIL_BYTES, max(size_of(path) - _TAIL_BYTES, 0))
