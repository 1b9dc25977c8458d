"""Ask Linux's dynamic loader what a library needs. Unlike an import, it goes on past the first thing missing."""

import re
from pathlib import Path
from typing import NamedTuple, Sequence, Tuple

from .survey import Survey, run


class UnmetNeeds(NamedTuple):
    missing: Sequence[str] = ()
    outdated: Sequence[Tuple[str, str]] = ()  # Each is a library's path, and a version of its symbols that it lacks.


def trace(survey: Survey, library: Path) -> UnmetNeeds:
    """Return what the library needs and lacks, without executing anything.

    It is like `ldd`, but inside the interpreter, whose own libraries and search path count.
    """
    # LD_PRELOAD is split at spaces, hence the relative path.
    variables = {**survey.target.variables, "LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": f"./{library.name}"}
    done = run([survey.python.executable, "-V"], variables, library.parent)
    text = (done.stdout + done.stderr).decode("utf-8", "replace")
    missing = re.findall(r"^\s*(\S+) => not found", text, re.M)
    outdated = re.findall(r": (/[^:\n]+): version `([^']+)' not found", text)
    return UnmetNeeds(sorted(set(missing)), sorted(set(outdated)))
