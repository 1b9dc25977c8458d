"""The repair of an scp file whose names or frame ranges are missing or wrong."""

from typing import List

from cntk_nbhelp.facts.reader_edits import read_through
from cntk_nbhelp.facts.readers import Stream
from cntk_nbhelp.files.speech import scp_entries
from cntk_nbhelp.ruleapi import Expr, TextEdit

MAX_HEADERS = 50

_COMPLETER = r'''
def with_frame_ranges(scp):
    """Write a copy of an scp file in the form name=path[first,last], and return its path."""
    import os, re
    with open(scp) as old, open(scp + '.fixed', 'w') as new:
        for line in filter(str.strip, old):
            name, path, bounds = re.match(r'(?:(.*?)\s*{separator}\s*)?([^[]*)(.*)', line.strip()).groups()
            bounds = re.findall(r'\d+', bounds)
            {bounds}
            print('%s=%s[%s,%s]' % (name or {name}, path, *bounds), file=new)
    return scp + '.fixed'
'''


def read_completed_copy(stream: Stream, paths: List[Expr], bounds: str, keeps_folders: bool = False) -> List[TextEdit]:
    """Return the edits that read scp files through a copy with complete lines. `bounds` is code that mends a range."""
    name = "path" if keeps_folders else "os.path.basename(path)"
    is_spaced = any(entry.name and "=" not in entry.line.text for entry in scp_entries(stream.scp.text))
    definition = _COMPLETER.format(bounds=bounds, name=name, separator=r"[=\s]" if is_spaced else "=")
    return read_through("with_frame_ranges", definition, paths)
