"""The table in `releases.toml` says what each release was built with, and what it runs on."""

import functools
import re
from typing import NamedTuple, Optional, Sequence, Tuple

from .api_names import read_table

LAST_RELEASE = "2.7"


class Release(NamedTuple):
    version: str
    pythons: Sequence[str]
    cuda: str
    cudnn: str
    visual_studio: str
    newest_gpu: str  # This is the last generation that its CUDA knows.
    newest_capability: str
    linux_driver: str  # This is the oldest NVIDIA driver that runs its CUDA.
    windows_driver: str


def release_key(version: str) -> Tuple[int, ...]:
    """Return a sort key that puts a release's betas and release candidates before it. Raises ValueError."""
    found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?(?:[ .-]*(beta|rc)[ .]*(\d+))?", version, re.I)
    if not found:
        raise ValueError(f"{version!r} is not a CNTK version")
    major, minor, patch, stage, number = found.groups("0")
    return int(major), int(minor), int(patch), {"beta": 0, "rc": 1}.get(stage.lower(), 2), int(number)


@functools.lru_cache(maxsize=None)
def releases() -> Sequence[Release]:
    """Return all releases, oldest first."""
    table = read_table("releases.toml")
    return [Release(**row, **table["cuda"][row["cuda"]]) for row in table["releases"]]


def find_release(version: str) -> Optional[Release]:
    """Return the release, or None for a preview or a version that was never released, whose toolchain is not known."""
    key = release_key(version)
    return next((release for release in releases() if release_key(release.version) == key), None)
