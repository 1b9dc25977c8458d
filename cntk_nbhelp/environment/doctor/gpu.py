"""Check the driver and the cards, as `nvidia-smi` reports them, against CNTK's build."""

import re
import shutil
import subprocess
import sys
from typing import Iterator, List, NamedTuple, Sequence, Tuple

from cntk_nbhelp.catalog.releases import Release, releases
from cntk_nbhelp.diagnosis import Diagnosis, Fix

from .findings import command, error, release_of, replace_cntk, set_variable, use_cpu_build, warning
from .survey import Installation, Survey, run
from .target import Target

OLDEST_CAPABILITY = "3.0"


class GpuCard(NamedTuple):
    name: str
    driver: str
    capability: str = ""  # Older drivers do not report it.


class Gpus(NamedTuple):
    cards: Sequence[GpuCard] = ()
    complaint: str = ""  # `nvidia-smi` said this, if it is there and failed.


def find(target: Target) -> Gpus:
    program = shutil.which("nvidia-smi", path=target.variables.get("PATH"))
    if not program:
        return Gpus()
    for fields in ("name,driver_version,compute_cap", "name,driver_version"):
        try:
            done = run([program, f"--query-gpu={fields}", "--format=csv,noheader"], target.variables)
        except (OSError, subprocess.TimeoutExpired) as failure:
            return Gpus(complaint=str(failure))
        lines = (done.stdout or done.stderr).decode("utf-8", "replace").strip().splitlines()
        rows = [[cell.strip() for cell in line.split(",")] for line in lines]
        if not done.returncode:
            return Gpus([GpuCard(*row) for row in rows if len(row) == len(fields.split(","))])
        complaint = lines[0] if lines else ""
    return Gpus(complaint=complaint)


def check(survey: Survey, gpus: Gpus) -> List[Diagnosis]:
    cntk = survey.cntk
    if not cntk:
        return []
    if not cntk.gpu:
        return list(_cpu_build(survey, cntk, gpus))
    release = release_of(cntk)
    found = [*_hidden_devices(survey), *(_against_release(survey, release, gpus.cards) if release else ())]
    unseen = survey.trial.gpus == 0 or survey.trial.fatal_step == "cntk.all_devices()"
    if unseen and not found:
        return [_no_gpu(survey, cntk, gpus)]
    return found


def _cpu_build(survey: Survey, cntk: Installation, gpus: Gpus) -> Iterator[Diagnosis]:
    if not gpus.cards:
        return
    card, last = gpus.cards[0], releases()[-1]
    title = f"This is the CPU build, so it does not see the {card.name}"
    if _too_new(card, last):
        cause = f"The GPU build would not help: no release supports cards after {last.newest_gpu}."
        yield warning("gpu-not-found", title, cause)
    else:
        fix = replace_cntk("Install the GPU build", survey, last.version, gpu=True)
        yield warning("gpu-not-found", title, "The GPU build is another package, `cntk-gpu`.", fix)


def _hidden_devices(survey: Survey) -> Iterator[Diagnosis]:
    if survey.target.variables.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1", "NoDevFiles"):
        unset = set_variable("Unset it before Python starts", "CUDA_VISIBLE_DEVICES", "")
        yield error("gpu-not-found", "`CUDA_VISIBLE_DEVICES` hides every GPU", "It is set, and names no device.", unset)


def _against_release(survey: Survey, release: Release, cards: Sequence[GpuCard]) -> Iterator[Diagnosis]:
    needed = release.windows_driver if sys.platform == "win32" else release.linux_driver
    built = f"CNTK {release.version} is built with CUDA {release.cuda}"
    use_cpu = use_cpu_build(survey, release.version)
    if cards and _is_older(cards[0].driver, needed):
        cause = f"{built}, which needs driver {needed} or later."
        yield error(
            "gpu-driver-too-old", f"NVIDIA's driver {cards[0].driver} is too old", cause, _install_driver(), use_cpu
        )
    for card in dict.fromkeys(cards):
        has = f"It has compute capability {card.capability}"
        if _too_new(card, release):
            last = releases()[-1]
            upgrade = replace_cntk(f"Upgrade to CNTK {last.version}", survey, last.version, gpu=True)
            cause = f"{has}. {built}, which ends at {release.newest_capability} ({release.newest_gpu})."
            yield error(
                "gpu-architecture-unsupported",
                f"The {card.name} is too new",
                cause,
                use_cpu if _too_new(card, last) else upgrade,
            )
        elif _is_older(card.capability, OLDEST_CAPABILITY):
            yield error("gpu-too-old", f"The {card.name} is too old", f"{has}, and CNTK needs 3.0 or more.", use_cpu)


def _no_gpu(survey: Survey, cntk: Installation, gpus: Gpus) -> Diagnosis:
    if gpus.cards:
        cause = (
            f"`nvidia-smi` lists the {gpus.cards[0].name}, but CUDA cannot open it. A driver update needs a restart."
        )
    else:
        cause = f"`nvidia-smi` fails: {gpus.complaint}" if gpus.complaint else "No NVIDIA driver reports a card."
    use_cpu = use_cpu_build(survey, cntk.version)
    return error("gpu-not-found", "The GPU build sees no GPU", cause, _install_driver(), use_cpu)


def _install_driver() -> Fix:
    title = "Install a current NVIDIA driver, then restart the machine"
    return Fix(title) if sys.platform == "win32" else command(title, "sudo ubuntu-drivers install")


def _too_new(card: GpuCard, release: Release) -> bool:
    return _numbers(card.capability) > _numbers(release.newest_capability)


def _is_older(version: str, other: str) -> bool:
    """Return whether a version is known and comes before the other."""
    return bool(_numbers(version)) and _numbers(version) < _numbers(other)


def _numbers(version: str) -> Tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
