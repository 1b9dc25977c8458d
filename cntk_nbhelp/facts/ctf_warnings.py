"""Find the files and offsets that the CTF reader's warnings point at."""

import re
import sys
from typing import Dict, List

from cntk_nbhelp.ruleapi import CellContext, roles

from .readers import CTF, Reader, readers_of

# Native output is captured only on Linux. Elsewhere the files of every new source are read instead.
_IS_OUTPUT_CAPTURED = sys.platform == "linux"
SILENCING_NAMES = ("trace_level",) if _IS_OUTPUT_CAPTURED else (roles.MINIBATCH_SOURCE,)

_PLACE = re.compile(r"at offset (\d+) in the input file \((.*?)\)(?:\.| has)")


def places_warned_of(ctx: CellContext, warning: str) -> Dict[str, int]:
    """Return the first offset that the warning names in each file."""
    found = (_PLACE.search(line) for line in reversed(ctx.cntk_output.splitlines()) if warning in line)
    return {place.group(2): int(place.group(1)) for place in found if place}


def silenced_readers(ctx: CellContext) -> List[Reader]:
    """Return the readers of the cell's sources whose warnings may be missed, as under a `trace_level`."""
    sources = [call for call in ctx.calls_run(roles.MINIBATCH_SOURCE) if call["trace_level"] or not _IS_OUTPUT_CAPTURED]
    readers = (reader for source in sources for reader in readers_of(source, ctx))
    return [reader for reader in readers if reader.kind == CTF and type(reader.file.value) is str]
