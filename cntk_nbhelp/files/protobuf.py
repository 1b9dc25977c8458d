"""Walk a Protocol Buffers file without its schema, skipping what is not asked for, such as a model's weights.

The `protobuf` package would read the whole file, and CNTK's kernel does not have it.
"""

from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from .opening import read_bytes, size_of

BLOCK_BYTES = 4096
MAX_BLOCKS = 2048
MAX_FIELDS = 100_000
MAX_TEXT_BYTES = 200

_VARINT, _NESTED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}
_LONGEST_VARINT = 10


class Unreadable(Exception):
    """The bytes are no message, or reading them would pass MAX_BLOCKS or MAX_FIELDS."""


class WireField(NamedTuple):
    """One field of a message, as it is stored."""

    number: int
    value: int = 0  # Only a varint has one.
    start: int = 0  # A string or a nested message lies between `start` and `end` in the file.
    end: int = 0


class Wire:
    """A Protocol Buffers file, read block by block as its fields are asked for."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.size = size_of(path)
        self._blocks: Dict[int, bytes] = {}
        self._fields_read = 0

    def fields(self, message: WireField, number: Optional[int] = None) -> Iterator[WireField]:
        """Yield a message's fields, or those with one number.

        In a file that is cut short, the last ends past `size`.
        """
        at = message.start
        while at < min(message.end, self.size):
            field = self._field(at)
            at = field.end
            if number in (None, field.number):
                yield field

    def field(self, message: WireField, number: int) -> WireField:
        """Return the first field with this number.

        One that is absent reads as 0, as empty text and as an empty message.
        """
        return next(self.fields(message, number), WireField(number))

    def text(self, field: WireField) -> str:
        return self._read(field.start, min(field.end - field.start, MAX_TEXT_BYTES)).decode("utf-8", "replace")

    def packed(self, field: WireField) -> List[int]:
        """Return the first numbers of a packed list, such as a shape."""
        numbers, at = [], field.start
        while at < min(field.end, field.start + MAX_TEXT_BYTES):
            number, at = self._varint(at)
            numbers.append(number)
        return numbers

    def _field(self, at: int) -> WireField:
        self._fields_read += 1
        tag, at = self._varint(at)
        number, encoding = tag >> 3, tag & 7
        if not number or encoding not in (_VARINT, _NESTED, *_FIXED_WIDTHS) or self._fields_read > MAX_FIELDS:
            raise Unreadable
        if encoding in _FIXED_WIDTHS:
            return WireField(number, 0, at, at + _FIXED_WIDTHS[encoding])
        value, at = self._varint(at)
        return WireField(number, value, at, at) if encoding == _VARINT else WireField(number, 0, at, at + value)

    def _varint(self, at: int) -> Tuple[int, int]:
        """Return the number and where it ends, which is past `size` if the file ends inside it."""
        data, value = self._read(at, _LONGEST_VARINT), 0
        for index, byte in enumerate(data):
            value |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                return value, at + index + 1
        if len(data) == _LONGEST_VARINT:
            raise Unreadable
        return value, self.size + 1

    def _read(self, at: int, count: int) -> bytes:
        if at >= self.size:
            return b""
        index, offset = divmod(at, BLOCK_BYTES)
        if index not in self._blocks:
            if len(self._blocks) >= MAX_BLOCKS:
                raise Unreadable
            # Blocks overlap, so that no read spans two.
            self._blocks[index] = read_bytes(self.path, BLOCK_BYTES + MAX_TEXT_BYTES, index * BLOCK_BYTES)
        return self._blocks[index][offset : offset + count]
