"""Move notebooks and scripts to the API of CNTK 2.7, without running them.

Shows a diff, lists what it cannot convert, and reports the oldest CNTK that the result needs. Exits with 0 if nothing
is left to do, 1 if something is, and 2 if a file could not be read or written.
"""

import argparse
import sys
from typing import TYPE_CHECKING

from . import EXIT_COULD_NOT_RUN, _output

if TYPE_CHECKING:
    from cntk_nbhelp.upgrade.era import Era
    from cntk_nbhelp.upgrade.sources import Upgraded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a notebook or a Python script")
    parser.add_argument("--write", action="store_true", help="change the files instead of showing a diff")


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.files.rewriting import Refused
    from cntk_nbhelp.upgrade.files import related_eras

    status = 0
    eras = related_eras(arguments.files)
    for path in dict.fromkeys(arguments.files):
        try:
            status = max(status, _upgrade(path, arguments.write, eras[path]))
        except (OSError, Refused, RecursionError) as error:
            reason = "its code is nested too deeply" if isinstance(error, RecursionError) else error
            _output.complain(f"{path} is left as it is: {getattr(error, 'strerror', None) or reason}")
            status = EXIT_COULD_NOT_RUN
    return status


def _upgrade(path: str, write: bool, era: "Era") -> int:
    """Upgrade one file or show its diff, and return its exit status."""
    from cntk_nbhelp.files.rewriting import Refused
    from cntk_nbhelp.hunks import lines_after_edit, unified_diff
    from cntk_nbhelp.upgrade.files import CodeFile
    from cntk_nbhelp.upgrade.marks import with_marks
    from cntk_nbhelp.upgrade.sources import upgrade_sources

    file = CodeFile(path)
    result = upgrade_sources(file.sources, era.joined(file.era))
    if result.unread and not file.is_notebook:
        raise Refused(f"line {result.remarks[0].line}: {result.remarks[0].text}")
    moved = [
        each._replace(line=lines_after_edit(each.line, file.sources[each.cell], result.sources[each.cell]).start)
        for each in result.remarks
    ]
    result = result._replace(sources=with_marks(result.sources, moved))
    name = _output.printable(path)
    places = [f"{name}, cell {index + 1}" if file.is_notebook else name for index in range(len(file.sources))]
    is_changed = list(result.sources) != file.sources
    if write and is_changed:
        file.write(result.sources)
    if not write:
        for place, old, new in zip(places, file.sources, result.sources):
            _output.say_diff(unified_diff(place, old, new))
    for remark in result.remarks:
        verdict = "not converted" if remark.is_left else "check"
        _output.say(
            f"{places[remark.cell]}, line {remark.line}: {verdict}: {_output.printable(remark.text)}", sys.stderr
        )
    _output.say(f"{name}: {_summary(result, write)}", sys.stderr)
    has_work_left = any(remark.is_left for remark in result.remarks) or (is_changed and not write)
    return 1 if has_work_left else 0


def _summary(result: "Upgraded", write: bool) -> str:
    from cntk_nbhelp.prose import counted, listed

    done = counted(result.converted, "place") + (" converted" if write else " to convert with --write")
    left = sum(remark.is_left for remark in result.remarks)
    reason = f", for {listed(f'`{name}`' for name in result.recent_names)}" if result.recent_names else ""
    counts = (done if result.converted else "nothing to convert") + (f", {left} left to you" if left else "")
    if not result.uses_cntk:
        return f"{counts}. It does not import CNTK."
    return f"{counts}. Needs CNTK {result.oldest_release} or later{reason}."
