"""Define what a working CNTK environment is made of, on each platform that CNTK has wheels for."""

import locale
import os
import platform
import re
from pathlib import Path
from typing import Dict, List, NamedTuple

from . import opencv

# The plain 2.7 wheels for Windows lack the MKL libraries.
WHEEL_VERSIONS = {"2.7": "2.7.post2", "2.6": "2.6", "2.5.1": "2.5.1"}
LATEST = "2.7"
KERNEL_PACKAGES = ("ipykernel", "ipywidgets")
# CNTK's tutorials import these. Later releases of gym changed what `reset` and `step` return.
TUTORIAL_PACKAGES = (
    "matplotlib",
    "pandas",
    "pillow",
    "pytest",
    "requests",
    "seaborn",
    "pydot_ng",
    "h5py",
    "gym==0.15.7",
)
# The image reader's OpenCV links to these. Other builds of libjpeg-turbo cannot stand beside jasper's libjpeg 9.
IMAGE_LIBRARIES = ("libjpeg-turbo ==2.1.4 h166bdaf_0", "jasper=1.900.1", "libtiff=4.4", "libpng=1.6")

# This maps each name that CNTK's Linux wheels ask for to the library in the environment that serves for it.
LIBRARY_LINKS = {
    "libmpi.so.12": "libmpi.so.40",
    "libmpi_cxx.so.1": "libmpi_cxx.so.40",
    "libpython3.6m.so.1.0": "libpython3.6m.so.1.0",
}


class Machine(NamedTuple):
    system: str  # This is what `platform.system` returns.
    processor: str
    musl: bool = False

    @classmethod
    def this(cls) -> "Machine":
        musl = platform.system() == "Linux" and platform.libc_ver()[0] != "glibc"
        return cls(platform.system(), platform.machine(), musl)

    @property
    def obstacle(self) -> str:
        """Return what about this machine no CNTK wheel supports, or nothing."""
        if self.system not in ("Linux", "Windows"):
            return "macOS" if self.system == "Darwin" else self.system
        if self.processor.lower() not in ("x86_64", "amd64"):
            return f"{self.system} on {self.processor} processors"
        return "Linux without glibc, such as Alpine" if self.musl else ""


class EnvironmentPaths(NamedTuple):
    """This knows where a conda environment keeps things."""

    root: Path
    windows: bool = os.name == "nt"

    @property
    def python(self) -> Path:
        return self.root / ("python.exe" if self.windows else "bin/python")

    @property
    def awkward_character(self) -> str:
        """Return a character of the path that would break the environment, or nothing.

        The path goes on `PATH`, and conda packages paste it unescaped into Python and shell files.
        """
        found = re.search(r"[;]" if self.windows else r"""[:'"`$\\\x00-\x1f]""", str(self.root))
        return found.group() if found else ""

    @property
    def program_folders(self) -> List[Path]:
        """Return what activating the environment would put on `PATH`."""
        return [self.root / name for name in (("", "Library/bin", "Scripts") if self.windows else ("bin",))]


def conda_packages(paths: EnvironmentPaths) -> List[str]:
    if paths.windows:
        return ["python=3.6", "pip", "msmpi"]
    return ["python=3.6", "pip", "openmpi=3.1", "bubblewrap>=0.11", *IMAGE_LIBRARIES]  # `repair` runs in bubblewrap.


def link_libraries(paths: EnvironmentPaths) -> None:
    """Link the libraries into `cntk/libs`, where CNTK finds them with no `LD_LIBRARY_PATH`, and OpenCV to libpng."""
    folder = paths.root / "lib/python3.6/site-packages/cntk/libs"
    if paths.windows or not folder.is_dir():
        return
    for wanted, provided in LIBRARY_LINKS.items():
        link = folder / wanted
        if not link.exists():
            if link.is_symlink():
                link.unlink()
            link.symlink_to(os.path.relpath(paths.root / "lib" / provided, folder))
    opencv.use_libpng16(folder)


def variables(paths: EnvironmentPaths) -> Dict[str, str]:
    """Return the environment variables with which the environment's Python must run."""
    apart_from_user_packages = {"PYTHONNOUSERSITE": "1"}
    if paths.windows:
        return apart_from_user_packages
    # In any other locale, CNTK cuts file names at their first non-ASCII letter and loses messages that hold one.
    return {**apart_from_user_packages, "LC_ALL": _utf8_locale()}


def _utf8_locale() -> str:
    """Return `C.UTF-8`, except on older Red Hat systems, which lack it."""
    current = locale.setlocale(locale.LC_CTYPE)
    try:
        locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    except locale.Error:
        return "en_US.UTF-8"
    locale.setlocale(locale.LC_CTYPE, current)
    return "C.UTF-8"
