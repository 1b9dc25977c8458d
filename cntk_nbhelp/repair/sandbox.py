"""Run a kernel under bubblewrap, so that whatever it writes is thrown away when it ends.

The whole file system is read-only in there. The folders that a notebook is likely to write to get an overlay in memory.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, List, Mapping

MAX_OVERLAYS = 40

_SHARED_MEMORY = Path("/dev/shm")
_SYSTEM_FOLDERS = [Path("/dev"), Path("/proc"), Path("/sys")]
_OCTAL_ESCAPE = re.compile(rb"\\([0-7]{3})")


class NoSandbox(RuntimeError):
    """No sandbox can be had here. The message says why."""


class Sandbox:
    """This builds bubblewrap's command. Making one tries it out, and may raise NoSandbox.

    `wanted` are other paths that the code may write to.
    """

    def __init__(self, python: str, folder: str, wanted: Iterable[str] = ()) -> None:
        self._program = _find_bubblewrap(python)
        self._mounts = _mount_points()
        self._overlays: List[Path] = []
        self._rebuilt: List[Path] = []
        refusal = self._refusal()
        if refusal:
            raise NoSandbox(refusal)
        own_folder = Path(folder).resolve()
        refusals = {}
        waiting = _candidates(own_folder, wanted)
        for path in waiting:
            if len(self._overlays) < MAX_OVERLAYS and _is_writable_folder(path) and not self._covers(path):
                refusals[path] = self._try_adding(path, self._overlays)
                has_mount = any(path in mount.parents for mount in self._mounts)
                if refusals[path] and has_mount and not self._try_adding(path, self._rebuilt):
                    waiting += [entry for entry in sorted(path.iterdir()) if not entry.is_symlink()]
        if refusals.get(own_folder) and not self._covers(own_folder):
            raise NoSandbox(refusals[own_folder])

    def command(self, shared_folder: str, replaced: Mapping[str, str]) -> List[str]:
        """Return what to put before a command. It can really write only to the folder, and sees the files replaced."""
        binds = {shared_folder: shared_folder, **replaced}
        options = [word for target, source in binds.items() for word in ("--bind", source, os.path.realpath(target))]
        return [*self._command(), *options, "--"]

    def _command(self) -> List[str]:
        # An overlay hides the mounts beneath it, so they are put back. A folder sorts before what it holds.
        hidden = [mount for mount in self._mounts if any(path in mount.parents for path in self._overlays)]
        kept = [*filter(os.path.exists, filter(_is_outside_system_folders, hidden)), *_SYSTEM_FOLDERS, _SHARED_MEMORY]
        command = [self._program, "--die-with-parent", "--ro-bind", "/", "/"]
        for path in sorted({*self._overlays, *self._rebuilt, *kept}):
            name = str(path)
            if path in self._overlays:
                command += ["--overlay-src", name, "--tmp-overlay", name]
            elif path in self._rebuilt:
                command += _rebuild_options(name)
            else:  # A GPU is reached through /dev.
                command += ["--dev-bind" if name == "/dev" else "--ro-bind-try", name, name]
        return command

    def _try_adding(self, path: Path, folders: List[Path]) -> str:
        """Add the path to `folders` and return nothing, or leave it out and return why bubblewrap refuses it."""
        folders.append(path)
        refusal = self._refusal()
        if refusal:
            folders.pop()
        return refusal

    def _covers(self, path: Path) -> bool:
        """Return whether an overlay lets the code write in this folder.

        Without privileges, it cannot write beneath a folder that belongs to another user or group.
        """
        if path in self._rebuilt:
            return True
        for folder in (path, *path.parents):
            if folder in self._overlays:
                return True
            if folder in self._mounts or folder in self._rebuilt or not _is_own(folder):
                break
        return False

    def _refusal(self) -> str:
        """Return why bubblewrap cannot build the sandbox as it now is, or nothing."""
        command = [*self._command(), "--", self._program, "--version"]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode == 0:
            return ""
        said = done.stderr.decode(errors="replace").strip() or f"it ended with status {done.returncode}"
        return f"bubblewrap, which must be 0.11 or later and needs user namespaces, does not work here ({said})"


def _find_bubblewrap(python: str) -> str:
    if sys.platform != "linux":
        raise NoSandbox("the sandbox needs Linux")
    beside_kernel = os.path.dirname(shutil.which(python) or python)
    program = shutil.which("bwrap", path=beside_kernel) or shutil.which("bwrap")
    if not program:
        raise NoSandbox(
            "bubblewrap (`bwrap`) is neither beside the kernel's Python nor on PATH; conda-forge has it, "
            "and `cntk-nbhelp setup` puts it in the environments that it builds"
        )
    return program


def _candidates(folder: Path, wanted: Iterable[str]) -> List[Path]:
    """Return the paths at and above each place that matters, the outermost first for each."""
    links = [entry.path for entry in os.scandir(str(folder)) if entry.is_symlink()]
    temporary = [tempfile.gettempdir(), "/tmp", "/var/tmp", str(_SHARED_MEMORY)]
    found: List[Path] = []
    for name in (str(folder), "~", *temporary, *links, *wanted):
        path = Path(os.path.realpath(os.path.join(str(folder), os.path.expanduser(name))))
        found += [*reversed(path.parents), path]
    return list(dict.fromkeys(found))


def _rebuild_options(folder: str) -> List[str]:
    """Return the options for a folder in memory that holds the real one's entries, read-only.

    Without privileges, a folder with a mount beneath it can have no overlay. This way it at least takes new files.
    """
    options = ["--tmpfs", folder]
    for entry in os.scandir(folder):
        source = ["--symlink", os.readlink(entry.path)] if entry.is_symlink() else ["--ro-bind-try", entry.path]
        options += [*source, entry.path]
    return options


def _is_writable_folder(path: Path) -> bool:
    is_allowed = _is_outside_system_folders(path) or path == _SHARED_MEMORY
    return is_allowed and os.path.isdir(str(path)) and os.access(str(path), os.R_OK | os.W_OK)


def _is_outside_system_folders(path: Path) -> bool:
    return not any(folder == path or folder in path.parents for folder in _SYSTEM_FOLDERS)


def _is_own(path: Path) -> bool:
    status = path.stat()
    return os.geteuid() == 0 or (status.st_uid, status.st_gid) == (os.geteuid(), os.getegid())


def _mount_points() -> List[Path]:
    with open("/proc/self/mounts", "rb") as stream:
        escaped = [line.split()[1] for line in stream]
    names = [_OCTAL_ESCAPE.sub(lambda found: bytes([int(found.group(1), 8)]), name) for name in escaped]
    return [Path(os.fsdecode(name)) for name in names]
