"""Build the doctor's findings and their fixes. A finding is a card, under the id of the entry for that fault."""

import os
import shlex
from typing import Optional

from cntk_nbhelp.catalog.releases import Release, find_release
from cntk_nbhelp.diagnosis import MANUAL, Diagnosis, Fix
from cntk_nbhelp.environment.recipe import LATEST, WHEEL_VERSIONS
from cntk_nbhelp.prose import code

from .survey import Installation, Survey

MAX_PATH_CHARACTERS = 300


def error(entry_id: Optional[str], title: str, cause: str, *fixes: Fix) -> Diagnosis:
    """Return a finding about what keeps CNTK from importing, or a GPU build from its GPU."""
    return Diagnosis(entry_id, "error", title, cause, fixes=fixes)


def warning(entry_id: Optional[str], title: str, cause: str, *fixes: Fix) -> Diagnosis:
    return Diagnosis(entry_id, "warning", title, cause, fixes=fixes)


def path(file: object) -> str:
    """Return a path as a code span for a card."""
    return code(file, MAX_PATH_CHARACTERS)


def command(title: str, *lines: str) -> Fix:
    return Fix(title, MANUAL, "\n".join(lines), language="powershell" if os.name == "nt" else "shell")


def words(*parts: object) -> str:
    """Return a command line that is safe to paste, whatever its paths hold."""
    if os.name == "nt":
        return "& " + " ".join("'" + str(part).replace("'", "''") + "'" for part in parts)
    return " ".join(shlex.quote(str(part)) for part in parts)


def set_variable(title: str, name: str, value: str) -> Fix:
    """Return a fix that sets an environment variable in the user's shell, or unsets it if the value is empty."""
    if os.name == "nt":
        return command(title, f"$env:{name} = {words(value)[2:]}" if value else f"Remove-Item Env:{name}")
    return command(title, f"export {name}={words(value)}" if value else f"unset {name}")


def pip(survey: Survey, *arguments: str) -> str:
    """Return the command line that runs pip in the examined Python."""
    return words(survey.python.executable, "-m", "pip", *arguments)


def requirement(version: str, gpu: bool) -> str:
    """Return what to ask pip for: the same release if PyPI has a complete wheel of it, and otherwise the last."""
    return f"{'cntk-gpu' if gpu else 'cntk'}=={WHEEL_VERSIONS.get(version, WHEEL_VERSIONS[LATEST])}"


def replace_cntk(title: str, survey: Survey, version: str, gpu: bool) -> Fix:
    return command(
        title, pip(survey, "uninstall", "--yes", "cntk", "cntk-gpu"), pip(survey, "install", requirement(version, gpu))
    )


def use_cpu_build(survey: Survey, version: str) -> Fix:
    return replace_cntk("Use the CPU build", survey, version, gpu=False)


def reinstall(survey: Survey, cntk: Installation) -> Fix:
    return replace_cntk("Install CNTK again", survey, cntk.version, cntk.gpu)


def new_environment() -> Fix:
    return command("Build a kernel in which CNTK works, from Python 3.10 or later", "cntk-nbhelp setup")


def release_of(cntk: Installation) -> Optional[Release]:
    try:
        return find_release(cntk.version)
    except ValueError:
        return None
