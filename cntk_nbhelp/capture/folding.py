"""Take CNTK's own frames and its C++ call stack out of a formatted traceback."""

import re
from itertools import groupby
from traceback import walk_tb
from typing import Iterator, List, Sequence

from cntk_nbhelp.native_stack import MARKER
from cntk_nbhelp.prose import counted

from .live_failure import chain_of
from .unformatted import is_cntk_frame

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BEFORE_PACKAGE = re.compile(r"^.*(?=[\\/]cntk[\\/])")


def fold(traceback: Sequence[str], exception: BaseException) -> List[str]:
    """Return the traceback with each run of CNTK's frames as one line, and without the C++ call stack.

    `traceback` is IPython's list of parts, one for each frame and each message, in any `%xmode`.
    """
    # IPython shortens the start of a path, so compare what follows the package's folder.
    endings = {_BEFORE_PACKAGE.sub("", file) for file in _cntk_files(exception)}

    def is_hidden(part: str) -> bool:
        heading = _COLOUR.sub("", part.lstrip("\n").partition("\n")[0])
        return "Error" not in heading.partition(":")[0] and any(ending in heading for ending in endings)

    folded = []
    for hidden, parts in groupby(traceback, is_hidden):
        if hidden:
            folded.append(f"    … {counted(len(list(parts)), 'frame')} inside CNTK, folded into the card below\n")
        else:
            folded += [part.partition(MARKER)[0].rstrip() if "\n" + MARKER in part else part for part in parts]
    return folded


def _cntk_files(exception: BaseException) -> Iterator[str]:
    for link in chain_of(exception):
        for frame, _ in walk_tb(link.__traceback__):
            if is_cntk_frame(frame):
                yield frame.f_code.co_filename
