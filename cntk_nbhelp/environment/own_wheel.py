"""Pack the running copy of cntk_nbhelp as a wheel, so that a kernel gets this very copy and never one found by name."""

import base64
import csv
import hashlib
import io
import os
import zipfile
from pathlib import Path
from typing import Any, Dict, NamedTuple

from cntk_nbhelp import __version__

from . import SetupError

NAME = "cntk_nbhelp"
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]

_STEM = f"{NAME}-{__version__}"
_WHEEL_FIELDS = b"Wheel-Version: 1.0\nGenerator: cntk-nbhelp\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    file: Path
    digest: str  # It changes exactly when the content does.
    linked: bool  # It points at a checkout, as an editable install does.


def pack(folder: Path) -> Wheel:
    distribution = _distribution()
    linked = Path(distribution.locate_file(NAME)).resolve() != PACKAGE_FOLDER
    members = {
        **(_link_to_checkout() if linked else _package_files()),
        **_jupyter_files(distribution),
        **{
            f"{_STEM}.dist-info/{name}": distribution.read_text(name).encode()
            for name in ("METADATA", "entry_points.txt")
        },
        f"{_STEM}.dist-info/WHEEL": _WHEEL_FIELDS,
    }
    record = _record(members)
    file = folder / f"{_STEM}-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {**members, f"{_STEM}.dist-info/RECORD": record}.items():
            archive.writestr(name, content)
    return Wheel(file, hashlib.sha256(record).hexdigest(), linked)


def _distribution() -> Any:
    from importlib import metadata  # novermin

    try:
        return metadata.distribution(NAME)
    except metadata.PackageNotFoundError:
        raise SetupError('cntk_nbhelp is not installed. In its checkout, run `pip install ".[lab]"`.') from None


def _link_to_checkout() -> Dict[str, bytes]:
    # Python 3.6 reads a .pth file in the locale's encoding, so the path is spelt in ASCII.
    line = f"import os, sys; sys.path.append(os.fsdecode({os.fsencode(PACKAGE_FOLDER.parent)!r}))\n"
    return {f"{NAME}.pth": line.encode("ascii")}


def _package_files() -> Dict[str, bytes]:
    files = (file for file in PACKAGE_FOLDER.rglob("*") if file.is_file() and file.parent.name != "__pycache__")
    return {file.relative_to(PACKAGE_FOLDER.parent).as_posix(): file.read_bytes() for file in files}


def _jupyter_files(distribution: Any) -> Dict[str, bytes]:
    """Return the Lab extension, for a JupyterLab that the user adds to the kernel's environment."""
    members = {}
    for file in distribution.files or ():
        _, found, rest = file.as_posix().partition("../share/jupyter/")
        if found and file.locate().is_file():
            members[f"{_STEM}.data/data/share/jupyter/{rest}"] = file.read_binary()
    return members


def _record(members: Dict[str, bytes]) -> bytes:
    """Return the wheel's RECORD file, which lists each member with its hash and size."""
    table = io.StringIO()
    rows = csv.writer(table)
    for name, content in sorted(members.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([f"{_STEM}.dist-info/RECORD", "", ""])
    return table.getvalue().encode()
