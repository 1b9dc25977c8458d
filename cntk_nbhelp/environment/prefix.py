"""Track the folder of an environment: whether it is ours, how far its build got, and what in it we may delete."""

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import Callable, Iterator, List, NamedTuple, Set

from . import SetupError
from .lock import locked

LOCK_FILE = ".cntk-nbhelp-setup.lock"  # It is the first file in and the last out, so it also marks the folder as ours.
STATE_FILE = ".cntk-nbhelp-setup.json"

# The installers write these at the top level, besides the files that conda packages list.
_INSTALLER_NAMES = {
    *("CACHEDIR.TAG", "Lib", "Scripts", "__pycache__", "bin", "conda-meta", "etc", "lib", "share"),
    "__clobbers__",  # This holds the files that two conda packages both provide.
}


class State(NamedTuple):
    cntk: str = ""
    built_at: str = ""  # The build finished at this path; environments do not survive a move.
    package_digest: str = ""  # This identifies the copy of cntk_nbhelp inside.
    packages: str = ""  # This recipe was last installed; it is kept so that a later one is noticed.
    made_folder: bool = False


def is_ours(root: Path) -> bool:
    return (root / LOCK_FILE).is_file()


@contextlib.contextmanager
def claimed(root: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold a folder that is new, empty or already ours for our sole use."""
    existed = root.exists()
    if existed and not root.is_dir():
        raise SetupError(f"{root} is a file. Give `--prefix` a new or empty folder.")
    if existed and any(root.iterdir()) and not is_ours(root):
        raise SetupError(f"{root} holds files that setup did not make. Give `--prefix` a new or empty folder.")
    with locked(root / LOCK_FILE, on_wait):
        if not existed:
            write_state(root, read_state(root)._replace(made_folder=True))
        yield


def read_state(root: Path) -> State:
    try:
        return State(**json.loads((root / STATE_FILE).read_text("utf-8")))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return State()


def write_state(root: Path, state: State) -> None:
    draft = root / f"{STATE_FILE}.new"
    draft.write_text(json.dumps(state._asdict()), "utf-8")
    draft.replace(root / STATE_FILE)


def clear(root: Path) -> None:
    """Delete the environment, and leave whatever the user has put beside it."""
    installed = _INSTALLER_NAMES | _names_from_packages(root)
    # The package lists go last, so that an interrupted run can read them again.
    for item in sorted(root.iterdir(), key=lambda item: item.name == "conda-meta"):
        if item.name not in installed:
            continue
        if item.is_dir() and not item.is_symlink():
            shutil.rmtree(item)
        else:
            item.unlink()


def remove(root: Path, on_wait: Callable[[], None]) -> List[str]:
    """Delete the environment, and its folder if we made it and it is then empty. Return the names left in it."""
    with claimed(root, on_wait):
        write_state(root, read_state(root)._replace(built_at=""))
        clear(root)
        if os.name != "nt":  # Windows cannot delete the lock while it is held.
            return _release_folder(root)
    return _release_folder(root)


def _release_folder(root: Path) -> List[str]:
    """Delete our state and lock files, and the folder if we made it and it is empty. Return the names left in it."""
    made_folder = read_state(root).made_folder
    for name in (f"{STATE_FILE}.new", STATE_FILE, LOCK_FILE):
        with contextlib.suppress(FileNotFoundError):
            (root / name).unlink()
    left = sorted(item.name for item in root.iterdir())
    if made_folder and not left:
        root.rmdir()
    return left


def _names_from_packages(root: Path) -> Set[str]:
    names: Set[str] = set()
    for record in root.glob("conda-meta/*.json"):
        with contextlib.suppress(ValueError):  # An interruption may have cut the record short.
            names.update(Path(file).parts[0] for file in json.loads(record.read_text("utf-8")).get("files", ()))
    return names
