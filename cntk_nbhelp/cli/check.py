"""Run notebooks on one or several CNTK kernels, as in CI, and show the card for each failure.

Exits with 0 if all pass, 1 if one fails, and 2 if one could not be run. The notebooks are not changed.
"""

import argparse
import os
import sys
import time
from typing import TYPE_CHECKING, Iterator

from . import EXIT_COULD_NOT_RUN, CommandError, _kernels, _output

if TYPE_CHECKING:
    from cntk_nbhelp.authoring.check_reports import CheckResult
    from cntk_nbhelp.notebook_file import SavedCell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebooks", metavar="NOTEBOOK", nargs="+")
    _kernels.add_argument(parser)
    parser.add_argument(
        "--timeout", type=_kernels.seconds, default=600.0, metavar="SECONDS", help="for each run; default 600"
    )
    parser.add_argument("--json", metavar="FILE", help="write the results as JSON")
    parser.add_argument("--junit", metavar="FILE", help="write the results as JUnit XML")


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.authoring import check_reports
    from cntk_nbhelp.authoring.checking import NOT_RUN
    from cntk_nbhelp.environment.doctor.findings import words
    from cntk_nbhelp.proof.kernel import PASSED

    formats = ((arguments.json, check_reports.as_json), (arguments.junit, check_reports.as_junit))
    reports = [(file, render) for file, render in formats if file]
    for file, _ in reports:
        if file.lower().endswith(".ipynb"):  # This catches `check --json a.ipynb b.ipynb`.
            raise CommandError(f"a report would overwrite the notebook {file}; --json and --junit take a file to write")
        if os.path.isdir(file) or not os.access(os.path.dirname(file) or ".", os.W_OK):
            raise CommandError(f"cannot write a report to {file}")
    results = [result for path in dict.fromkeys(arguments.notebooks) for result in _check(path, arguments)]
    for result in results:
        if result.outcome.status != PASSED:
            _output.say(_output.printable(f"{result.notebook} on {result.kernel}: {result.summary}"))
            _output.say(result.explanation + "\n")
            if result.has_edits:
                command = words("cntk-nbhelp", "repair", "--kernel", result.kernel, result.notebook)
                _output.say(_output.printable(f"To try the edits and go on to the end, run: {command}") + "\n")
    _output.say("\n".join(check_reports.table(results)))
    for file, render in reports:
        try:
            with open(file, "wb") as stream:
                stream.write(render(results))
        except OSError as error:
            raise CommandError(f"cannot write a report to {file}: {error.strerror}") from None
    statuses = {result.outcome.status for result in results}
    if NOT_RUN in statuses:
        return EXIT_COULD_NOT_RUN
    return 0 if statuses == {PASSED} else 1


def _check(path: str, arguments: argparse.Namespace) -> Iterator["CheckResult"]:
    from cntk_nbhelp.authoring.check_reports import CheckResult
    from cntk_nbhelp.authoring.checking import NOT_RUN, check
    from cntk_nbhelp.notebook_file import NotANotebook, read_notebook
    from cntk_nbhelp.proof.kernel import NotebookOutcome

    kernels = _kernels.chosen(arguments)
    try:
        notebook = read_notebook(path)
        notebook.require_python()
    except (OSError, NotANotebook) as error:
        reason = getattr(error, "strerror", None) or str(error)
        yield from (CheckResult(path, kernel, NotebookOutcome(NOT_RUN, reason), 0) for kernel in kernels)
        return

    def starting(cell: "SavedCell") -> None:
        if sys.stderr.isatty():
            print(f"  cell {cell.position} of {len(notebook.cells)}", end="\r", file=sys.stderr, flush=True)

    for kernel in kernels:
        _output.say(_output.printable(f"Running {path} on {kernel}"), sys.stderr)
        start = time.monotonic()
        outcome = check(notebook, os.path.dirname(path), kernel, arguments.timeout, starting)
        yield CheckResult(path, kernel, outcome, time.monotonic() - start)
