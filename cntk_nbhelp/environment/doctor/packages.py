"""Check the Python and its packages: the wrong Python, something in CNTK's place, two builds, broken dependencies."""

import os
import re
from typing import Iterator, List

from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.environment.recipe import LATEST, Machine
from cntk_nbhelp.prose import clip, code, listed

from . import target
from .findings import (
    command,
    error,
    new_environment,
    path,
    pip,
    reinstall,
    replace_cntk,
    requirement,
    set_variable,
    warning,
    words,
)
from .survey import Installation, Survey

CNTK_PYTHONS = ((2, 7), (3, 5), (3, 6))
USUAL_STACK_BYTES = 8 << 20


def check(survey: Survey) -> Iterator[Diagnosis]:
    yield from _impostors(survey)
    if survey.cntk:
        yield from _extension(survey, survey.cntk)
        yield from _copies(survey, survey.cntk)
        yield from _requirements(survey)
    else:
        yield from _absence(survey)
    yield from _small_stack(survey)


def _absence(survey: Survey) -> Iterator[Diagnosis]:
    """Yield why this Python has no CNTK, and how to get one that has."""
    python = survey.python
    elsewhere = _ways_to_other_pythons(survey)
    if elsewhere:
        cause = f"{path(python.executable)} has no CNTK, but another Python on this machine does."
        if python.series not in CNTK_PYTHONS:
            cause += f" CNTK has no wheel for Python {python.version}: it needs 3.6 or older."
        yield error("cntk-not-installed", "This is not the Python that has CNTK", cause, *elsewhere)
        return
    obstacle = Machine.this().obstacle
    if obstacle:
        cause = "CNTK runs only on x86-64 Linux and Windows."
        container = command("Use an x86-64 Linux container", "docker run --platform linux/amd64 -it python bash")
        yield error("no-wheel-for-this-python", f"CNTK has no wheel for {obstacle}", cause, container)
    elif python.series not in CNTK_PYTHONS or python.bits != 64:
        title = f"CNTK has no wheel for {'32-bit ' if python.bits != 64 else ''}Python {python.version}"
        cause = "It needs a 64-bit Python 3.6, 3.5 or 2.7, so `pip install cntk` cannot succeed here."
        yield error("no-wheel-for-this-python", title, cause, new_environment())
    else:
        install = command("Install it in this Python", pip(survey, "install", requirement(LATEST, gpu=False)))
        cause = f"No folder on the path of {path(python.executable)} holds it."
        yield error("cntk-not-installed", "CNTK is not installed", cause, install, new_environment())


def _ways_to_other_pythons(survey: Survey) -> List[Fix]:
    others = [kernel for kernel in target.kernels() if kernel.python != survey.python.executable]
    names = [code(kernel.display_name) for kernel in others if kernel.seems_to_have_cntk]
    if names:
        return [Fix(f"Choose the kernel {listed(names, 'or')} (Kernel > Change Kernel)")]
    on_path = target.for_python("python")
    if on_path.python == survey.python.executable or not on_path.seems_to_have_cntk:
        return []
    install = words(on_path.python, "-m", "pip", "install", "ipykernel")
    register = words(on_path.python, "-m", "ipykernel", "install", "--user", "--name", "cntk")
    return [command(f"Make a kernel of {path(on_path.python)}, then choose it", install, register)]


def _impostors(survey: Survey) -> Iterator[Diagnosis]:
    """Yield a finding for each file or folder that is imported in place of CNTK, NumPy or SciPy."""
    for file in survey.impostors:
        name = file.stem
        if (file / "ops").is_dir() and any(file.parent.glob("cntk*-info")):
            cause = f"{path(file)} has lost `cntk_py.py`."
            fix = replace_cntk("Install CNTK again", survey, LATEST, gpu=False)
            yield error("cntk-files-damaged", "CNTK's files are incomplete", cause, fix)
            continue
        what = "a copy of CNTK's source that was never built" if (file / "ops").is_dir() else f"not the real `{name}`"
        fixes = [command("Rename it, then restart Python", words("mv", file, file.with_name(f"my_{file.name}")))]
        entries = survey.target.variables.get("PYTHONPATH", "").split(os.pathsep)
        kept = [entry for entry in entries if not entry or os.path.realpath(entry) != str(file.parent)]
        if kept != entries:
            fixes.insert(0, set_variable("Take its folder off `PYTHONPATH`", "PYTHONPATH", os.pathsep.join(kept)))
        cause = f"`import {name}` finds {path(file)} first, which is {what}."
        yield error("cntk-shadowed", f"{code(file.name)} in {path(file.parent)} hides `{name}`", cause, *fixes)


def _extension(survey: Survey, cntk: Installation) -> Iterator[Diagnosis]:
    """Yield a finding if CNTK's compiled module is missing or is for another Python."""
    if not cntk.extension:
        cause = f"There is no `_cntk_py` beside {path(cntk.package)}."
        yield error("cntk-files-damaged", "CNTK's compiled module is missing", cause, reinstall(survey, cntk))
    elif not fits(survey, cntk):
        title = f"This CNTK was built for another Python than {survey.python.version}"
        cause = f"{path(cntk.extension)} loads only in the Python that its name gives. None is built for 3.7 or later."
        yield error("wheel-for-another-python", title, cause, new_environment())


def fits(survey: Survey, cntk: Installation) -> bool:
    """Return whether the compiled module is there and is for this Python."""
    if not cntk.extension:
        return False
    tag = re.search(r"\.cp(?:ython-)?(\d)(\d+)", cntk.extension.name)
    return not tag or tuple(map(int, tag.groups())) == survey.python.series


def _copies(survey: Survey, cntk: Installation) -> Iterator[Diagnosis]:
    """Yield a finding for each extra copy of CNTK, whether it overwrote the first or is hidden by it."""
    if len(cntk.distributions) > 1:
        yield error(
            "cntk-beside-cntk-gpu",
            "`cntk` and `cntk-gpu` are both installed",
            "They share one folder, so the later has overwritten the other, and removing either breaks what is left.",
            replace_cntk("Keep only the CPU build", survey, cntk.version, gpu=False),
            replace_cntk("Keep only the GPU build", survey, cntk.version, gpu=True),
        )
    for hidden in survey.installations[1:]:
        cause = f"{path(cntk.package)} comes first on the path, so {path(hidden.package)} is never imported."
        remove = pip(survey, "uninstall", *(cntk.distributions or ["cntk"]))
        title = f"CNTK {cntk.version} hides a second copy, {hidden.version}"
        yield warning("cntk-shadowed", title, cause, command("Remove the first, if you meant the second", remove))


def _requirements(survey: Survey) -> Iterator[Diagnosis]:
    """Yield a finding if NumPy, SciPy or pip, which `import cntk` needs, does not import."""
    errors = {} if survey.trial.imported else survey.trial.errors
    broken = [module.partition(".")[0] for module in ("numpy", "scipy.sparse") if module in errors]
    if broken:
        first = errors.get("numpy") or errors["scipy.sparse"]
        said = clip(" ".join(first.message.split()), 200)
        fix = command("Install a matching pair", pip(survey, "install", "--force-reinstall", "numpy", "scipy"))
        cause = f"CNTK needs both NumPy and SciPy. Python says {code(f'{first.type}: {said}', 240)}."
        yield error("numpy-or-scipy-broken", f"`{broken[0]}` does not import", cause, fix)
    if "pip" in errors:
        fix = command("Put pip back", words(survey.python.executable, "-m", "ensurepip", "--upgrade"))
        cause = f"`import cntk` imports it, for its sample installer. Python says {code(errors['pip'].message, 200)}."
        yield error("pip-not-importable", "`pip` does not import", cause, fix)


def _small_stack(survey: Survey) -> Iterator[Diagnosis]:
    size = survey.python.stack_bytes
    if size and size < USUAL_STACK_BYTES:
        cause = "CNTK walks a network recursively, so a deep one will crash the process. The usual limit is 8 MB."
        fix = command("Raise it in the shell that starts Python or Jupyter", "ulimit -s 65536")
        yield warning("graph-too-deep", f"The stack is limited to {size / 2**20:g} MB", cause, fix)
