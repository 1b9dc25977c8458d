"""Validate catalog entries, and run their examples on real CNTK.

An example is code, and runs with your rights. Exits with 0 if all is well, 1 if not, and 2 if it could not run.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING, Any, Iterator, List, Sequence, Tuple

from cntk_nbhelp.prose import counted

from . import CommandError, _kernels, _output

if TYPE_CHECKING:
    from cntk_nbhelp.catalog.entry import Entry, Example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", metavar="SOURCE", nargs="*", help="an entry's file, a folder, a notebook or a package"
    )
    parser.add_argument("--bundled", action="store_true", help="the entries that come with cntk_nbhelp")
    parser.add_argument("--no-examples", action="store_true", help="only validate; run nothing")
    _kernels.add_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.catalog import authored, bundled
    from cntk_nbhelp.proof.reported import misread

    if not arguments.sources and not arguments.bundled:
        raise CommandError("name the entries to check, or pass --bundled")
    try:
        files = [file for source in arguments.sources for file in authored.files_of(source)]
    except ValueError as error:
        raise CommandError(_output.printable(str(error))) from None
    entries, problems = authored.read(files)
    if arguments.bundled:
        entries, problems = [*bundled(), *entries], [*bundled().problems, *problems]
    problems += misread(entries)
    for entry in entries:
        if not entry.reproductions and any(fix.edits for fix in entry.fixes):
            problems.append(f"{entry.id}: it has edits, so it needs one of [[examples]] to prove them")
    for problem in problems:
        _output.say(_output.printable(problem))
    _output.say(f"{counted(len(entries), 'valid entry', 'valid entries')}, {counted(len(problems), 'problem')}")
    has_examples = any(entry.examples for entry in entries) and not arguments.no_examples
    failures = [_run_examples(entries, files, kernel) for kernel in _kernels.chosen(arguments)] if has_examples else []
    return 1 if problems or any(failures) else 0


def _run_examples(entries: Sequence["Entry"], files: List[str], kernel: str) -> int:
    """Run the examples on one kernel, print the outcome, and return how many failed."""
    from cntk_nbhelp.proof.runner import NoCntk

    counts = {"passed": 0, "failed": 0, "for a later release": 0}
    try:
        for verdict, detail in _verdicts(entries, files, kernel):
            counts[verdict] = counts.get(verdict, 0) + 1
            if detail:
                _output.say(detail)
    except NoCntk as error:
        raise CommandError(_output.printable(str(error))) from None
    _output.say(f"Examples on {kernel}: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return counts["failed"]


def _verdicts(entries: Sequence["Entry"], files: List[str], kernel: str) -> Iterator[Tuple[str, str]]:
    """Yield a verdict and a message, which may be empty, for each example and for each fix that none proves."""
    from cntk_nbhelp.proof.examples import Disproved, applies_to, fixes_with_edits, prove
    from cntk_nbhelp.proof.pool import RunnerPool
    from cntk_nbhelp.views.parts import printable

    with RunnerPool(kernel, files) as pool:

        def start(entry: "Entry", example: "Example") -> Any:
            """Return the example's pending proof, or None if this kernel cannot run it."""
            can_run = applies_to(example, pool.version) and not example.packages
            return pool.submit(partial(prove, entry, example)) if can_run else None

        proofs = [[start(entry, example) for example in entry.examples] for entry in entries]
        for entry, own in zip(entries, proofs):
            runs = []
            for number, (example, proof) in enumerate(zip(entry.examples, own), 1):
                if proof is None:
                    yield "needing other packages" if example.packages else "for a later release", ""
                    continue
                try:
                    runs.append(proof.result())
                    yield "passed", ""
                except Disproved as reason:
                    yield "failed", printable(f"{entry.id}, example {number}, on {kernel}: {reason}")
            applied = {fix["title"] for run in runs for card in run.cards[-1:] for fix in fixes_with_edits(card)}
            if not runs or len(runs) != len(own):
                continue
            for fix in entry.fixes:
                if fix.edits and fix.title not in applied:
                    problem = f'{entry.id}, on {kernel}: no example has the code that "{fix.title}" edits'
                    yield "failed", printable(problem)
