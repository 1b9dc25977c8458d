"""Explain the CNTK errors in logs, pasted text or saved notebooks.

Exits 0 if it found a CNTK error, 1 if it found none, and 2 if it could not read one of its inputs.
"""

import argparse
import errno
import os
import sys
from typing import TYPE_CHECKING

from cntk_nbhelp.prose import counted

from . import EXIT_COULD_NOT_RUN, _output

if TYPE_CHECKING:
    from cntk_nbhelp.text.findings import LoggedError
    from cntk_nbhelp.text.logs import LogReading

STANDARD_INPUT = "-"
EXIT_NOTHING_FOUND = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a log or a notebook; - or none for standard input")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.notebook_file import NotANotebook
    from cntk_nbhelp.text.decoding import NotText

    found = unreadable = False
    for file in arguments.files or [STANDARD_INPUT]:
        try:
            reading = _read(file)
        except (OSError, NotText, NotANotebook) as error:
            _output.complain(f"cannot read {_name(file)}: {_reason(error, file)}")
            unreadable = True
            continue
        if arguments.json:
            _print_json(reading, file)
        else:
            _print_cards(reading, file)
        if reading.passed_over:
            lines = counted(reading.passed_over, "line")
            _output.complain(f"{_name(file)} has too many different errors; {lines} that may hold more went unexamined")
        found = found or bool(reading.findings)
    if unreadable:
        return EXIT_COULD_NOT_RUN
    return 0 if found else EXIT_NOTHING_FOUND


def _read(file: str) -> "LogReading":
    from cntk_nbhelp.catalog import bundled
    from cntk_nbhelp.text.files import explain_stream

    if file != STANDARD_INPUT:
        with open(file, "rb") as stream:
            return explain_stream(stream, file, bundled())
    if sys.stdin is None:
        raise OSError(errno.EBADF, "it is closed")
    if sys.stdin.isatty():
        _output.say(f"Paste the error, then press {'Ctrl+Z and Enter' if os.name == 'nt' else 'Ctrl+D'}.", sys.stderr)
    return explain_stream(sys.stdin.buffer, file, bundled())


def _reason(error: Exception, file: str) -> str:
    if not isinstance(error, OSError):
        return str(error)
    reason = (error.strerror or str(error)).lower()
    is_message = error.errno in (errno.ENOENT, errno.ENAMETOOLONG) and len(file.split()) > 2
    return f"{reason}. To explain a message, send it to standard input." if is_message else reason


def _print_json(reading: "LogReading", file: str) -> None:
    for finding in reading.findings:
        cell = {"cell": finding.cell} if finding.cell else {}
        _output.say_json(finding.diagnosis, file=file, line=finding.line, count=finding.count, **cell)


def _print_cards(reading: "LogReading", file: str) -> None:
    for finding in reading.findings:
        _output.say(_place(finding, file))
        _output.say_card(finding.diagnosis)
        _output.say("")
    if not reading.findings:
        _output.complain(f"no CNTK error found in {_name(file)}. For a symptom, try: cntk-nbhelp search WORDS")


def _place(finding: "LoggedError", file: str) -> str:
    place = f", cell {finding.cell}" if finding.cell else f":{finding.line}"
    times = f" ({finding.count:,} times)" if finding.count > 1 else ""
    return f"{'<stdin>' if file == STANDARD_INPUT else _output.printable(file)}{place}{times}"


def _name(file: str) -> str:
    return "standard input" if file == STANDARD_INPUT else file
