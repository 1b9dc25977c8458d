"""Recover program output that was logged as a JSON string or printed as a Python bytes literal."""

import re
from typing import Match

from .decoding import decode_part

# A literal that was cut short ends with its line.
_STRING = re.compile(r'"((?:[^"\\]|\\.?)*)(?:"|$)')
_BYTES = re.compile(r"""(?<![\w\\])b(['"])((?:(?!\1)[^\\]|\\.?)*)(?:\1|$)""")
_JSON_LINE = re.compile(r'\{\s*"[\w@.-]{1,40}"\s*:|^\s*"[\w@.-]{1,40}"\s*:|^\s*\[?"(?=.*",?\]?\s*$)')
# A backslash before a small letter is more likely to be in a Windows path.
_SURE_ESCAPE = re.compile(r"""\\(?:n(?![a-z])|["'\\]|u00)""")
_ESCAPE = re.compile(r"""\\(?:r\\n|[nrt"'\\/]|x[\da-fA-F]{2}|u[\da-fA-F]{4})""")
_BREAKS = {"r\\n": "\r", "n": "\r", "r": "\r", "t": "\t"}


def unescaped(line: str) -> str:
    """Return the output that the line quotes, with carriage returns between its lines, or else the line itself."""
    if not _SURE_ESCAPE.search(line):
        return line
    if _JSON_LINE.search(line):
        # Keys, time stamps and levels would stand between the lines of a traceback.
        strings = (text for text in _STRING.findall(line) if "\\" in text or text.count(" ") > 1)
        return "\r".join(_decoded(text).rstrip("\r") for text in strings)
    return _BYTES.sub(lambda found: "\r" + _decoded(found.group(2)) if " " in found.group() else found.group(), line)


def _decoded(text: str) -> str:
    return decode_part(_ESCAPE.sub(_character, text).encode("utf-8", "surrogateescape"))


def _character(escape: Match[str]) -> str:
    code = escape.group()[1:]
    if code[0] not in "xu":
        return _BREAKS.get(code, code)
    number = int(code[1:], 16)
    if code[0] == "x" and number > 0x7F:
        return chr(0xDC00 + number)  # This is one byte of a character, as `surrogateescape` writes it.
    return chr(number) if chr(number).isprintable() else " "
