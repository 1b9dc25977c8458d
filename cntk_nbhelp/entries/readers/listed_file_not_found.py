import os
from typing import List, Optional

from cntk_nbhelp.facts.reader_edits import read_through
from cntk_nbhelp.facts.readers import HTK, IMAGE, readers_at_fault
from cntk_nbhelp.facts.wrong_path import line_span, path_span
from cntk_nbhelp.files import image_map
from cntk_nbhelp.files.nearest import nearest_files
from cntk_nbhelp.files.opening import MISSING, obstacle
from cntk_nbhelp.ruleapi import ErrorContext, Finding

_RELOCATOR = '''
def relocated(path, old, new):
    """Write a copy of a list of files in which their paths start otherwise, and return its path."""
    with open(path) as before, open(path + '.fixed', 'w') as after:
        after.writelines(line.replace(old, new, 1) for line in before)
    return path + '.fixed'
'''


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the line of an scp or map file that names the missing file, and where that file really is."""
    missing = ctx.captures.get("file", "")
    lists = [file for reader in readers_at_fault(ctx, HTK, IMAGE) for file in reader.files if file.text != missing]
    if obstacle(missing) != MISSING:
        return None
    for file in lists:
        line = image_map.line_naming(file.text, missing)
        if line is None:
            continue
        actual, name, fix = _actual_path(missing, file.text), path_span(file.text), None
        if actual and file.code and f"={missing}" in line.text:
            old, new = (repr("=" + folder) for folder in _differing_starts(missing, actual))
            fix = ctx.fix("relocate", read_through("relocated", _RELOCATOR, [file.code], old, new), file=name)
        return ctx.finding(
            fixes=[fix],
            excerpts=[line.excerpt("not found")],
            file=name,
            where=line_span(line),
            missing=path_span(missing),
            actual=path_span(actual) if actual else None,
            folder=path_span(os.getcwd()),
        )
    return None


def _actual_path(missing: str, listing: str) -> str:
    """Return the path as seen from the list's folder if the file is there, or else that of a namesake nearby."""
    beside = os.path.join(os.path.dirname(listing), missing)
    if not obstacle(beside):
        return beside
    nearby = (found.path for found in nearest_files(missing))
    return next((path for path in nearby if os.path.basename(path) == os.path.basename(missing)), "")


def _differing_starts(first: str, second: str) -> List[str]:
    """Return the leading folders in which two paths differ, so that a fix serves the other files too.

    For `old/a/1.htk` and `new/here/a/1.htk`, they are `old/` and `new/here/`.
    """
    parts = [path.split("/") for path in (first, second)]
    while all(parts) and parts[0][-1] == parts[1][-1]:
        parts = [folders[:-1] for folders in parts]
    return ["".join(folder + "/" for folder in folders) for folders in parts]
