"""Name the Python to examine, with its environment variables: this one, one given by path, or a Jupyter kernel's."""

import json
import os
import re
import shutil
import string
import sys
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence


class Target(NamedTuple):
    python: str
    variables: Dict[str, str]
    path: Optional[Sequence[str]] = None  # This is its `sys.path`, if it is running and may have changed it.
    kernel: str = ""  # This is the kernelspec's name.
    display_name: str = ""

    @property
    def seems_to_have_cntk(self) -> bool:
        """Return whether its folders hold CNTK. It is not run."""
        folder = Path(self.python).parent
        patterns = ("../lib/python*/*-packages/cntk/cntk_py.py", "Lib/site-packages/cntk", "../Lib/site-packages/cntk")
        return any(any(folder.glob(pattern)) for pattern in patterns)

    @property
    def cntk_versions(self) -> List[str]:
        """Return the releases of CNTK that pip has installed in its folders."""
        folder = Path(self.python).parent
        sites = ("../lib/python*/*-packages", "Lib/site-packages", "../Lib/site-packages")
        records = (record for site in sites for record in folder.glob(f"{site}/cntk*-info"))
        return [version for record in records for version in re.findall(r"^cntk(?:_gpu)?-(\d[^-]*)", record.stem)]


def for_python(python: str) -> Target:
    return Target(shutil.which(python) or python, dict(os.environ))


def this_process() -> Target:
    """Return the running kernel.

    Its loader reads `LD_LIBRARY_PATH` once, at the start, so later changes to that are undone.
    """
    variables = dict(os.environ)
    if sys.platform == "linux":
        variables["LD_LIBRARY_PATH"] = _library_path_at_start()
    return Target(sys.executable, variables, [str(entry) for entry in sys.path])


def _library_path_at_start() -> str:
    try:
        settings = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return os.environ.get("LD_LIBRARY_PATH", "")
    values = (setting.partition(b"=")[2] for setting in settings if setting.startswith(b"LD_LIBRARY_PATH="))
    return os.fsdecode(next(values, b""))


def kernels() -> List[Target]:
    """Return the Python kernels that Jupyter would offer, by name."""
    found: Dict[str, Target] = {}
    for file in _kernel_files():
        try:
            found.setdefault(file.parent.name, _read_kernel(file))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # Jupyter passes over a malformed kernelspec too.
    return [found[name] for name in sorted(found, reverse=True)]


def _kernel_files() -> Iterator[Path]:
    try:
        from jupyter_core.paths import jupyter_path
    except ImportError:
        return
    for folder in jupyter_path("kernels"):
        yield from Path(folder).glob("*/kernel.json")


def _read_kernel(file: Path) -> Target:
    spec = json.loads(file.read_bytes())
    if spec["language"].lower() != "python":
        raise ValueError("not a Python kernel")
    own = {name: string.Template(value).safe_substitute(os.environ) for name, value in spec.get("env", {}).items()}
    # Jupyter runs a bare `python` with its own interpreter.
    python = sys.executable if spec["argv"][0] in ("python", "python3") else spec["argv"][0]
    return Target(python, {**os.environ, **own}, None, file.parent.name, spec.get("display_name", file.parent.name))
