"""Divide clean lines into reports: a message, with the traceback above it and the call stack beside it."""

import re
from typing import List, Optional, Sequence

from cntk_nbhelp import native_stack

from . import syntax
from .lines import Line

_MAX_MESSAGE_LINES = 12
_MAX_STRAY_LINES = 3  # A traceback may hold wrapped frames, or code that lost its indentation.
_NEARBY_LINES = 25
_SENTENCE_END = re.compile(r"[.!?]['\"]?$")
_WARNING_CALL = re.compile(r"\s*(?:warnings\.)?warn\(")


class ErrorLines:
    """This is one report: its message, frames and call stack, as indexes into the lines.

    Any line outside a traceback or a call stack starts one, since a message may come with no header at all.
    """

    def __init__(self, lines: Sequence[Line], start: int, headed: bool = False) -> None:
        self._lines = lines
        self.start = start
        self.headed = headed  # It says that it is an error or a warning.
        self.message: List[int] = []
        self.frames: List[int] = []
        self.stack: List[int] = []
        self.chain = [self]  # These are the exceptions of one traceback, root first.
        self.parent: Optional[ErrorLines] = None  # This line may belong to the message of that headed report.

    @property
    def line(self) -> int:
        return self._lines[self.message[0] if self.message else self.start].number

    def text(self, indexes: Sequence[int]) -> str:
        return "\n".join(self._lines[index].text for index in indexes)


def split_reports(lines: Sequence[Line]) -> List[ErrorLines]:
    splitter = _Splitter(lines)
    for index, line in enumerate(lines):
        splitter.read(index, line.text)
    splitter.close_traceback()
    return splitter.reports


def surroundings(reports: Sequence[ErrorLines], position: int) -> str:
    """Return the text near a report, without the tracebacks and call stacks of other errors."""
    report = reports[position]
    nearby = reports[max(0, position - _NEARBY_LINES) : position + _NEARBY_LINES]
    indexes = {index for other in nearby for index in other.message}
    for other in nearby:
        if other.chain is report.chain or not other.message or other is report.parent or _echoes(report, other):
            indexes.update(other.frames, other.stack)
    return report.text(sorted(indexes))


def _echoes(report: ErrorLines, other: ErrorLines) -> bool:
    """Return whether the other report is Python's repeat of a message that CNTK printed as it threw."""
    if not other.frames and not other.stack:
        return False
    message = syntax.split_header(report.text(report.message[:1]))[1][:60]
    return bool(message) and message in other.text(other.message)


class _Splitter:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.reports: List[ErrorLines] = []
        self._lines = lines
        self._traceback: List[int] = []  # These frames await their message.
        self._chain: Optional[List[ErrorLines]] = None  # The next exception joins this chain.
        self._in_stack = False

    def read(self, index: int, text: str) -> None:
        if not text or (_WARNING_CALL.match(text) and not self._traceback):  # Python repeats a warning's source line.
            return
        in_stack, self._in_stack = self._in_stack, False
        if syntax.CHAIN.match(text):
            self.close_traceback()
            self._chain = next((report.chain for report in self.reports[:-20:-1] if report.headed), None)
        elif syntax.TRACEBACK.search(text):
            self.close_traceback()
            self._traceback = [index]
        elif syntax.frame_path(text) or self._is_source(index, text):
            self._traceback.append(index)
        elif syntax.is_native_frame(text, in_stack):
            self._add_to_stack(index, text, in_stack)
        else:
            self._add_message_line(index, text)

    def close_traceback(self) -> None:
        """Keep frames whose message was cut off."""
        if self._traceback:
            self.reports.append(ErrorLines(self._lines, self._traceback[0]))
            self.reports[-1].frames, self._traceback = self._traceback, []

    def _is_source(self, index: int, text: str) -> bool:
        if not self._traceback:  # A paste may start in the middle of a traceback.
            return not self.reports and bool(syntax.CODE.match(text)) and not syntax.HEADER.search(text)
        if syntax.NUMBERED_SOURCE.match(text):
            return True
        if syntax.starts_anew(text) or syntax.TYPE_ALONE.match(text):
            return False
        above = self._lines[index - 1].text
        below = (line.text for line in self._lines[index + 1 : index + 1 + _MAX_STRAY_LINES])
        goes_on = any(syntax.frame_path(line) or syntax.HEADER.match(line.lstrip()) for line in below)
        return bool(
            syntax.CODE.match(text)
            or (syntax.frame_path(above) and _indent(text) > _indent(above))
            or (goes_on and not syntax.HEADER.search(text))
        )

    def _add_to_stack(self, index: int, text: str, in_stack: bool) -> None:
        self.close_traceback()
        self._in_stack = True
        last = self.reports[-1] if self.reports else None
        if last and last.parent and not syntax.HEADER.search(last.text(last.message)):
            last = last.parent
        if last and last.message and not last.headed:
            # Workers write at once, so the line above one's call stack may be any output of another.
            is_unrelated = syntax.RANK_FRAME.match(text) or syntax.PROGRESS.match(last.text(last.message))
            last = None if is_unrelated else last
        if not last or (last.stack and (native_stack.MARKER in text or not (in_stack or syntax.dotnet_method(text)))):
            last = ErrorLines(self._lines, index)
            self.reports.append(last)
        last.stack.append(index)

    def _add_message_line(self, index: int, text: str) -> None:
        last = self.reports[-1] if self.reports else None
        if last and not self._traceback and self._continues(last, index, text):
            last.message.append(index)
            return
        report = ErrorLines(self._lines, index, bool(syntax.HEADER.search(text) or syntax.TYPE_ALONE.match(text)))
        report.message = [index]
        report.frames, self._traceback = self._traceback, []
        if report.headed and self._chain is not None:
            report.chain, self._chain = self._chain, None
            report.chain.append(report)
        if last and "EXCEPTION occurred" in text and "EXCEPTION" not in last.text(last.message):
            report.stack, last.stack = last.stack, []  # BrainScript prints the call stack first.
        if last and not report.headed and not report.frames and not last.stack:
            parent = last if last.headed else last.parent
            report.parent = parent if parent and index - parent.start <= _MAX_MESSAGE_LINES else None
        self.reports.append(report)

    def _continues(self, report: ErrorLines, index: int, text: str) -> bool:
        if not report.message or report.stack or len(report.message) >= _MAX_MESSAGE_LINES:
            return False
        first, above = self._lines[report.start].text, self._lines[report.message[-1]].text
        if syntax.TYPE_ALONE.match(above):
            return report.message[-1] == index - 1 and not syntax.TYPE_ALONE.match(text)
        if report.headed and len(report.message) == 1 and not syntax.split_header(above)[1]:
            return True
        if report.message[-1] != index - 1 or syntax.HEADER.search(text):
            return False
        if report.headed and (_indent(text) > _indent(first) + 1 or above.endswith((":", ","))):
            return True
        is_repeat = text.split()[:1] == above.split()[:1]
        return not is_repeat and not _SENTENCE_END.search(above) and text.lstrip()[:1].islower() and report.headed


def _indent(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip())].expandtabs())
