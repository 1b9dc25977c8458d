"""Gather the facts about one Python and its CNTK. All that could crash or hang runs in a child process."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.diagnosis import Error

from . import DoctorError, probe
from .target import Target

PROBE_SECONDS = 90


class Interpreter(NamedTuple):
    executable: str
    version: str
    bits: int
    path: Sequence[str]
    prefixes: Sequence[str]
    library_folder: str
    stack_bytes: Optional[int]  # It is None if there is no limit.

    @property
    def series(self) -> Tuple[int, ...]:
        """Return the major and minor version."""
        return tuple(int(part) for part in self.version.split(".")[:2])


class Installation(NamedTuple):
    """This is a built `cntk` package."""

    package: Path
    version: str
    distributions: Sequence[str]  # These are `cntk`, `cntk-gpu`, both, or neither for a build from source.
    extension: Optional[Path]  # This is `_cntk_py`, the compiled half.

    @property
    def libraries(self) -> Path:
        return self.package / "libs"

    @property
    def gpu(self) -> bool:
        return list(self.distributions) == ["cntk-gpu"] or any(self.libraries.glob("*cudart*"))


class ImportTrial(NamedTuple):
    """This is what came of importing CNTK, with whatever hides it out of the way."""

    errors: Dict[str, Error]  # These are by module.
    gpus: Optional[int] = None
    fatal_step: str = ""  # This statement killed or hung the process.
    ending: str = ""  # This says how, as in "SIGILL", "status 1" or "no answer in 90 s".
    last_words: str = ""

    @property
    def imported(self) -> bool:
        return "cntk" not in self.errors and not self.fatal_step.startswith("import")


class Survey(NamedTuple):
    target: Target
    python: Interpreter
    installations: Sequence[Installation]  # These are in the order of the path, so the first is the one in use.
    impostors: Sequence[Path]  # Python finds these in place of CNTK or of a package that it needs.
    trial: ImportTrial

    @property
    def cntk(self) -> Optional[Installation]:
        return next(iter(self.installations), None)


def take(target: Target, count_gpus: bool) -> Survey:
    """Return the facts about a Python. Raises DoctorError if it cannot be run."""
    python = _interpreter(target)
    path = ["", *python.path] if target.path is None else target.path
    folders = list(dict.fromkeys(Path(os.path.realpath(entry)) for entry in path))
    installations = [_installation(folder, folders) for folder in folders if _has_package(folder, "cntk")]
    impostors = [file for name in _MARKER_FILES for file in _impostors(name, folders)]
    # The user's own folder stays off the path, so that none of the user's code is run.
    avoided = {Path.cwd(), *(file.parent for file in impostors)} - {found.package.parent for found in installations}
    trial_path = [str(folder) for folder in folders if folder not in avoided]
    trial = _trial(target, trial_path, count_gpus) if installations else ImportTrial({"cntk": Error("ImportError")})
    return Survey(target, python, installations, impostors, trial)


# Only the real package has this file or folder.
_MARKER_FILES = {"cntk": "cntk_py.py", "numpy": "linalg", "scipy": "sparse"}


def _has_package(folder: Path, name: str) -> bool:
    return os.path.exists(folder / name / _MARKER_FILES[name])


def _impostors(name: str, folders: Sequence[Path]) -> List[Path]:
    """Return what stands on the path under this name before the real package."""
    found = []
    for folder in folders:
        if _has_package(folder, name):
            break
        if os.path.isfile(folder / name / "__init__.py"):
            found.append(folder / name)
        elif os.path.isfile(folder / f"{name}.py"):
            found.append(folder / f"{name}.py")
    return found


def _installation(folder: Path, path: Sequence[Path]) -> Installation:
    package = folder / "cntk"
    records = (re.fullmatch(r"(cntk(?:_gpu)?)-(\d.*?)(-py.*)?\.\w+-info", item.name) for item in folder.glob("cntk*"))
    versions = {record.group(1).replace("_", "-"): record.group(2) for record in records if record}
    try:
        version = (package / "VERSION").read_text("utf-8", "replace").strip()
    except OSError:  # Older releases have no such file.
        version = next(iter(versions.values()), "")
    modules = (file for place in (package, folder, *path) for file in sorted(place.glob("_cntk_py.*")))
    extension = next((file for file in modules if file.suffix in (".so", ".pyd")), None)
    return Installation(package, version, sorted(versions), extension)


def _interpreter(target: Target) -> Interpreter:
    facts, ending, last_words = _probe(target)
    if set(facts) != set(Interpreter._fields):
        raise DoctorError(f"{target.python} did not answer as a Python would ({ending}). {last_words}".strip())
    return Interpreter(**facts)


def _trial(target: Target, path: Sequence[str], count_gpus: bool) -> ImportTrial:
    facts, ending, last_words = _probe(target, json.dumps([path, count_gpus]))
    errors = {module: Error(*facts[module]) for module in probe.MODULES if module in facts}
    return ImportTrial(errors, facts.get("gpus"), facts.get("step", "import sys"), ending, last_words)


def _probe(target: Target, *arguments: str) -> Tuple[Dict[str, Any], str, str]:
    """Return the facts that the probe printed, how it ended, and its last line on stderr."""
    try:
        done = run([target.python, "-B", "-W", "ignore", probe.__file__, *arguments], target.variables)
        output, errors, ending = done.stdout, done.stderr, _ending(done.returncode)
    except subprocess.TimeoutExpired as late:
        output, errors, ending = late.output or b"", b"", f"no answer in {PROBE_SECONDS} s"
    except OSError as error:
        raise DoctorError(f"{target.python} cannot be run: {error.strerror}.") from error
    lines = output.decode("utf-8", "replace").splitlines()
    facts = dict(json.loads(line[len(probe.MARK) :]) for line in lines if line.startswith(probe.MARK))
    return facts, ending, "".join(errors.decode("utf-8", "replace").strip().splitlines()[-1:])


def run(
    command: Sequence[str], variables: Dict[str, str], folder: Optional[Path] = None
) -> "subprocess.CompletedProcess[bytes]":
    pipe = subprocess.PIPE
    return subprocess.run(
        command, env=variables, cwd=folder, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, timeout=PROBE_SECONDS
    )


def _ending(status: int) -> str:
    names = {-known.value: known.name for known in signal.Signals}
    return names.get(status, f"status {status}")
