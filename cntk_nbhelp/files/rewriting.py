"""Give a user's file new content in one step, with all else about it kept, or leave it alone and say why."""

import contextlib
import ctypes
import errno
import os
import stat
import sys
import uuid
from typing import BinaryIO, Dict, Iterator

_COPYFILE_ACL_AND_XATTR = 0b101  # This comes from macOS's <copyfile.h>.


class Refused(ValueError):
    """The file is left as it is. The message says why, without naming the file."""


def rewrite(path: str, old: bytes, new: bytes) -> None:
    """Replace the file's content, which must still be `old`. Raises Refused or OSError, and has then changed nothing.

    Its owner, mode, ACL and extended attributes stay, and so do symbolic links to it.
    """
    path = os.path.realpath(path)
    require_rewritable(path)
    draft = os.path.join(os.path.dirname(path), f".cntk-nbhelp-{uuid.uuid4().hex}")
    try:
        with _created_whole(draft) as stream:
            stream.write(new)
            stream.flush()
            with open(path, "rb") as original:
                if original.read(len(old) + 1) != old:
                    raise Refused("another program changed it meanwhile")
                _copy_metadata(original.fileno(), stream.fileno())
            os.fsync(stream.fileno())
        _replace(path, draft)
    finally:
        if os.path.exists(path):  # Otherwise Windows failed halfway, and the draft is the only copy.
            with contextlib.suppress(FileNotFoundError):
                os.remove(draft)


def require_rewritable(path: str) -> None:
    """Raise Refused for what can be told beforehand, so that a change to several files need not stop halfway."""
    status = os.stat(path)
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise Refused("it is read-only")
    if status.st_nlink > 1:
        # Writing in place would keep them, but a kill or a full disk would then leave half a file.
        raise Refused(f"it has {status.st_nlink} hard links, which replacing it would split; work on a copy")
    if not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise Refused("its folder is read-only, so it cannot be replaced in one step")


@contextlib.contextmanager
def _created_whole(path: str) -> Iterator[BinaryIO]:
    """Yield a new private file. Where the system can, it gets its name only at the end, so a kill leaves nothing."""
    try:
        nameless = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o600)
    except (AttributeError, OSError):  # Only Linux has such files, and not on NFS.
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            yield stream
        return
    with open(nameless, "wb") as stream:
        yield stream
        # Python follows the link in /proc only when given a descriptor, which the absolute path then leaves unused.
        os.link(f"/proc/self/fd/{nameless}", path, src_dir_fd=nameless)


def _copy_metadata(original: int, draft: int) -> None:
    if sys.platform == "win32":
        return  # ReplaceFile copies the metadata.
    status = os.fstat(original)
    with _keeping("owner and group"):
        if (status.st_uid, status.st_gid) != (os.fstat(draft).st_uid, os.fstat(draft).st_gid):
            os.fchown(draft, status.st_uid, status.st_gid)
    with _keeping("ACL and extended attributes"):
        _copy_attributes(original, draft)
    with _keeping("permissions"):
        if status.st_mode != os.fstat(draft).st_mode:
            os.fchmod(draft, stat.S_IMODE(status.st_mode))


@contextlib.contextmanager
def _keeping(what: str) -> Iterator[None]:
    """Turn an OSError in the block into Refused, which says that `what` could not be kept."""
    try:
        yield
    except OSError as error:
        raise Refused(f"its {what} could not be kept ({error.strerror})") from None


def _copy_attributes(original: int, draft: int) -> None:
    if sys.platform == "linux":  # There the ACL is one of the attributes.
        wanted, present = _attributes(original), _attributes(draft)
        for name in present.keys() - wanted.keys():  # The draft may have inherited an ACL from the folder.
            os.removexattr(draft, name)
        for name, value in wanted.items() - present.items():
            os.setxattr(draft, name, value)
    elif sys.platform == "darwin":
        if ctypes.CDLL(None, use_errno=True).fcopyfile(original, draft, None, _COPYFILE_ACL_AND_XATTR):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _attributes(descriptor: int) -> Dict[str, bytes]:
    try:
        names = os.listxattr(descriptor)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
    return {name: os.getxattr(descriptor, name) for name in names}


def _replace(path: str, draft: str) -> None:
    if sys.platform == "win32":
        if not ctypes.WinDLL("kernel32", use_last_error=True).ReplaceFileW(path, draft, None, 0, None, None):
            raise ctypes.WinError(ctypes.get_last_error())
    else:
        os.replace(draft, path)
