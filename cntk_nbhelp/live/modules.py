"""Tell the user's own modules from installed packages."""

import functools
import glob
import os
import re
import sys
import sysconfig
import tokenize
from types import ModuleType
from typing import Any, FrozenSet, Mapping, Optional

MAX_MODULE_BYTES = 500_000

_NEVER_OWN = ("__main__", "cntk", "cntk_nbhelp", "IPython")
_STANDARD_LIBRARY = os.path.join(os.path.realpath(sysconfig.get_path("stdlib")), "")
_INSTALLED_FOLDER = re.compile(r"[\\/](?:(?:site|dist)-packages|[^\\/]+\.egg)[\\/]")


def namespace_of(name: str) -> Mapping[str, Any]:
    """Return the globals of an imported module. A lazy module is not woken."""
    module = sys.modules.get(name)
    return vars(ModuleType)["__dict__"].__get__(module) if issubclass(type(module), ModuleType) else {}


def own_file(namespace: Mapping[str, Any]) -> Optional[str]:
    """Return the source file of the module with these globals, if it is the user's own."""
    name, file = namespace.get("__name__"), namespace.get("__file__")
    if type(name) is not str or type(file) is not str or name.partition(".")[0] in _NEVER_OWN:
        return None
    return _own_file(name, file)


def is_own(name: str) -> bool:
    """Return whether the module of this name is the notebook itself, or one of the user's own."""
    return name == "__main__" or own_file(namespace_of(name)) is not None


def may_hold_own(name: str) -> bool:
    """Return whether this is an imported module of the user's own, or a package with no `__init__.py` to tell by."""
    namespace = namespace_of(name)
    return own_file(namespace) is not None or ("__path__" in namespace and not namespace.get("__file__"))


def source_of(path: str) -> Optional[str]:
    """Return a module's text as Python reads it, with `\\n` for each line end, or None if it cannot be read."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_MODULE_BYTES:
            return None
        with tokenize.open(path) as stream:
            return stream.read()
    except (OSError, SyntaxError, UnicodeError):
        return None


def is_installed(name: str, file: str) -> bool:
    """Return whether a module's file belongs to Python or to a package, however that was installed or linked."""
    # This is asked of a thousand modules at once, and the path as it stands settles nearly all of them.
    if _is_in_library(file) or _is_in_library(os.path.realpath(file)):
        return True
    root = file
    for _ in range(name.count(".") + (2 if os.path.basename(file) == "__init__.py" else 1)):
        root = os.path.dirname(root)
    return name.partition(".")[0] in _installed_in(root)


def _is_in_library(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or _INSTALLED_FOLDER.search(path) is not None


@functools.lru_cache(maxsize=None)  # This also fixes what a relative path means, before the folder changes.
def _own_file(name: str, file: str) -> Optional[str]:
    path = os.path.abspath(file)
    return path if path.endswith(".py") and not is_installed(name, path) else None


def _installed_in(folder: str) -> FrozenSet[str]:
    """Return what `pip install --target` or `pip install -e` has put in a folder.

    The project that the notebook itself lies in is the user's own, even if it is installed with `-e`.
    """
    patterns = ["*.dist-info/RECORD", "*.egg-info/installed-files.txt"]
    if not os.path.join(os.getcwd(), "").startswith(_project_of(folder)):
        patterns.append("*.egg-info/top_level.txt")
    listings = (path for pattern in patterns for path in glob.glob(os.path.join(glob.escape(folder), pattern)))
    return frozenset().union(*map(_top_names, listings))


def _project_of(folder: str) -> str:
    return os.path.join(os.path.dirname(folder) if os.path.basename(folder) == "src" else folder, "")


@functools.lru_cache(maxsize=None)
def _top_names(listing: str) -> FrozenSet[str]:
    """Return the top-level names in a listing of installed files."""
    with open(listing, encoding="utf-8", errors="replace") as stream:
        return frozenset(re.findall(r"(?m)^(?:\.\.[\\/])?(\w+)", stream.read()))
