"""Take an old notebook or script to its end: upgrade it, run it, and keep each fix that gets the run further.

It runs the code several times, in a sandbox that throws away whatever the code writes. Exits with 0 if the files as
they now stand ran to the end in a new kernel with nothing left open, 1 if not, and 2 if it could not run.
"""

import argparse
import json
import sys
import textwrap
from typing import TYPE_CHECKING, Dict, List, Tuple

from . import EXIT_COULD_NOT_RUN, EXIT_INTERRUPTED, CommandError, _kernels, _output

if TYPE_CHECKING:
    from cntk_nbhelp.repair.draft import Change, Draft, Part
    from cntk_nbhelp.repair.project import Project
    from cntk_nbhelp.repair.report import Report, ReportItem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a notebook or a Python script")
    add("arguments", metavar="ARGUMENT", nargs="*", default=[], help="for a script, after --")
    add("--write", action="store_true", help="change the file and its helper modules, also if the repair is partial")
    add("--kernel", metavar="NAME", action="append", help=f"default {_kernels.DEFAULT}")
    add("--timeout", type=_kernels.seconds, default=3600.0, metavar="SECONDS", help="for it all; default 3600")
    add(
        "--fix",
        type=_fix_option,
        action="append",
        default=[],
        metavar="ID[=N]",
        help="take fix N of this entry's cards",
    )
    add("--install", action="store_true", help="install missing packages in the kernel's environment")
    add("--no-sandbox", action="store_true", help="run in place, where the code can change your files")
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.files.rewriting import Refused

    report = _repair(_project(arguments), arguments)
    refusal = ""
    is_written = arguments.write and bool(report.changed) and not report.is_interrupted
    if is_written:
        try:
            report.project.write(report.draft)
        except Refused as error:
            is_written, refusal = False, str(error)
    if arguments.json:
        _output.say(json.dumps({**report.to_json(), "written": is_written}))
    else:
        _say_report(report, is_written)
    if refusal:
        _output.complain(refusal)
        return EXIT_COULD_NOT_RUN
    if report.is_interrupted:
        return EXIT_INTERRUPTED
    return 0 if report.is_complete and (is_written or not report.changed) else 1


def _project(arguments: argparse.Namespace) -> "Project":
    from cntk_nbhelp.files.rewriting import Refused, require_rewritable
    from cntk_nbhelp.notebook_file import NotANotebook
    from cntk_nbhelp.repair.project import Project

    try:
        project = Project.read(arguments.file)
        if arguments.write:  # A repair can take long, so this is asked first.
            require_rewritable(arguments.file)
    except (OSError, Refused, NotANotebook) as error:
        reason = getattr(error, "strerror", None) or error
        raise CommandError(_output.printable(f"{arguments.file} is left as it is: {reason}")) from None
    if arguments.arguments and not project.original.is_script:
        raise CommandError("repair takes one notebook at a time; only a script takes arguments")
    return project


def _repair(project: "Project", arguments: argparse.Namespace) -> "Report":
    from cntk_nbhelp.files.rewriting import Refused
    from cntk_nbhelp.proof.kernel import KernelError, find_spec
    from cntk_nbhelp.repair.loop import Options, Progress, repair
    from cntk_nbhelp.repair.sandbox import NoSandbox

    kernel, *others = _kernels.chosen(arguments)
    if others:
        raise CommandError("repair takes one kernel")
    options = Options(
        seconds=arguments.timeout,
        picks=dict(arguments.fix),
        install=arguments.install,
        in_place=arguments.no_sandbox,
        with_helpers=arguments.write or not arguments.no_sandbox,
        arguments=arguments.arguments,
    )
    try:
        spec = find_spec(kernel)
        _say_progress(f"Running {project.path} on {kernel}, {'in place' if options.in_place else 'in a sandbox'}")
        return repair(project, spec, options, Progress(_say_progress, _show_running_part))
    except NoSandbox as error:
        advice = "With --no-sandbox it runs in place, and each round can change your files as the code itself would."
        raise CommandError(_output.printable(f"nothing was run, as there is no sandbox: {error}. {advice}")) from None
    except (KernelError, Refused, OSError) as error:
        raise CommandError(_output.printable(f"{project.path} could not be repaired: {error}")) from None
    except RecursionError:
        raise CommandError(
            _output.printable(f"{project.path} is left as it is: its code is nested too deeply")
        ) from None
    finally:
        _show_status("")


def _fix_option(text: str) -> Tuple[str, int]:
    """Return the entry id and the fix number in a value of `--fix`."""
    from cntk_nbhelp.catalog import bundled

    entry_id, _, number = text.partition("=")
    if bundled().get(entry_id) is None:
        raise argparse.ArgumentTypeError(f"there is no entry with the id {entry_id!a}")
    if number and not (number.isdecimal() and int(number) > 0):
        raise argparse.ArgumentTypeError(f"{number!a} is not the number of a fix")
    return entry_id, int(number or 1)


def _say_progress(text: str) -> None:
    _show_status("")
    _output.say(_output.printable(text), sys.stderr)


def _show_running_part(draft: "Draft", part: "Part") -> None:
    _show_status(f"  running {draft.where(part.id)}")


def _show_status(text: str) -> None:
    """Show a line on a terminal, until the next one takes its place."""
    if sys.stderr.isatty():
        print(text.ljust(30), end="\r", file=sys.stderr, flush=True)


def _say_report(report: "Report", is_written: bool) -> None:
    _output.say_diff(report.diff)
    if report.draft.changes:
        _output.say("\nChanges:")
    places: Dict[Change, List[str]] = {}
    for change in report.draft.changes:
        places.setdefault(change._replace(where=""), []).append(change.where)
    for change, wheres in places.items():
        _say_indented(f"{'; '.join(wheres)}: {change.title}", 2)
        if change.reason:
            _say_indented(f"Because: {change.reason} [{change.entry or 'no entry'}]", 4)
    for heading, items in (("Worth a look:", report.notes), ("Left open:", report.left)):
        if items:
            _output.say("\n" + heading)
        for item in items:
            _say_item(item, in_full=items is report.left)
    if report.installed:
        _output.say(f"\nInstalled: {' '.join(report.installed)}")
    writing = "They are written." if is_written else "Nothing is written without --write."
    if report.is_interrupted:
        writing = "Nothing is written."
    verdict = f"{report.project.path}: {report.verdict}." + (f" {writing}" if report.changed else "")
    _output.say("\n" + _output.printable(verdict))


def _say_item(item: "ReportItem", in_full: bool) -> None:
    from cntk_nbhelp.views.parts import printable

    _say_indented(f"{item.where}: {item.text}" if item.where else item.text, 2)
    stop = item.stop
    if in_full and stop and stop.card:
        _output.say(textwrap.indent(printable(stop.card.text), "    "))
    for rejection in item.tried:
        _say_indented(f"Not kept: {rejection.title}; {rejection.reason}", 4)
    choices = item.choices
    if choices:
        _say_indented("These all run, and nothing shows which was meant. To take one, add its option:", 4)
    for choice in choices:
        _say_indented(" ".join(f"--fix {pick}" for pick in choice.picks) + f"  {choice.title}", 6)
        _output.say_diff(" " * 8 + line for line in choice.diff)
    if in_full and stop and stop.is_warning and stop.has_edits and not (choices or item.tried):
        _say_indented(f"To take its first fix, add --fix {stop.entry_id}", 4)
    if item.advice:
        _say_indented(item.advice, 4)


def _say_indented(text: str, indent: int) -> None:
    _output.say(" " * indent + _output.printable(text))
