"""Install the package that a card asks for. Only `--install` leads here."""

import os
import re
import shlex
import subprocess
from typing import List, Mapping

from .draft import Json, added_lines

_INSTALLER = re.compile(r"\b(?:pip3?|conda|mamba|micromamba|apt|apt-get)\b.*\binstall\b")
_PIP_INSTALL = re.compile(r"\bpip install ([^#\n]+)")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.\[\],<>=!~*-]*")


def adds_installer(fix: Json) -> bool:
    """Return whether a fix's edits would put an installer in the user's code."""
    return any(_INSTALLER.search(line) for line in added_lines(fix["edits"]))


def requirements(card: Json) -> List[str]:
    """Return what the card's first fix has pip install. An entry that is not bundled is not trusted with this."""
    found = _PIP_INSTALL.search(card["fixes"][0]["snippet"]) if card["fixes"] and not card["origin"] else None
    try:
        words = shlex.split(found.group(1)) if found else []
    except ValueError:
        return []
    return words if all(map(_REQUIREMENT.fullmatch, words)) else []


def install(python: str, variables: Mapping[str, str], wanted: List[str], seconds: float) -> str:
    """Run pip, and return why it failed, or nothing. `variables` are the kernel's."""
    environment = {**os.environ, **{name: os.path.expandvars(value) for name, value in variables.items()}}
    command = [python, "-m", "pip", "install", "--disable-pip-version-check", *wanted]
    try:
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment, timeout=max(seconds, 0)
        )
    except subprocess.TimeoutExpired:
        return "the time limit ran out"
    said = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode == 0:
        return ""
    return said or "pip failed"
