"""Find the native libraries that are missing or too old, each with the command that supplies it."""

import os
import re
import sys
from pathlib import Path
from typing import Dict, Iterator, List, Optional, Sequence

from cntk_nbhelp.diagnosis import Diagnosis, Fix
from cntk_nbhelp.environment.recipe import LATEST
from cntk_nbhelp.prose import code, listed

from . import loader, packages
from .findings import (
    command,
    error,
    new_environment,
    path,
    reinstall,
    release_of,
    replace_cntk,
    set_variable,
    use_cpu_build,
    warning,
    words,
)
from .survey import Installation, Survey

SYSTEM_FOLDERS = (
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu/openmpi/lib",
    "/usr/lib64",
    "/usr/lib64/openmpi/lib",
    "/usr/lib",
    "/usr/local/lib",
    "/usr/local/cuda/lib64",
)
OPEN_MPI = "open-mpi-missing"
LIBPYTHON = "libpython-missing"
DRIVER = "nvidia-driver-missing"
CUDA = "cuda-libraries-missing"
MKL = "mkl-libraries-missing"
OTHER = "shared-library-missing"

# The start of a library's name gives its catalog entry, and the cause to show.
_KINDS = {
    r"lib(mpi|open-)": (OPEN_MPI, "Every Linux build of CNTK is linked to Open MPI 1.10, even for one process."),
    r"libpython": (LIBPYTHON, "CNTK is linked to Python's shared library, which is not on the loader's path."),
    r"libnvidia|libcuda\.|nvml": (DRIVER, "This is the GPU build, which does not import without NVIDIA's driver."),
    r"(lib)?(cu|nccl)": (CUDA, "The GPU build needs the very CUDA and cuDNN releases that it was built with."),
    r"(lib)?(mkl|iomp)": (MKL, "CNTK computes with Intel MKL, which the 2.5.1, 2.6 and 2.7.post2 wheels hold."),
    r"": (OTHER, "CNTK's compiled module needs it, and the loader cannot find it."),
}
# Later releases of Open MPI serve under the old names.
_STAND_INS = {
    "libmpi.so.12": ("libmpi.so.20", "libmpi.so.40"),
    "libmpi_cxx.so.1": ("libmpi_cxx.so.20", "libmpi_cxx.so.40"),
}


def check(survey: Survey) -> Iterator[Diagnosis]:
    cntk = survey.cntk
    if not cntk or not cntk.extension or not packages.fits(survey, cntk):
        return
    if sys.platform == "win32":
        if not survey.trial.imported:
            yield from _missing(survey, cntk, missing_dlls(survey, cntk))
        return
    needs = loader.UnmetNeeds() if survey.trial.imported else loader.trace(survey, cntk.extension)
    yield from _missing(survey, cntk, needs.missing)
    yield from _outdated(survey, cntk, needs)
    yield from _image_reader(survey, cntk, needs.missing)


def missing_dlls(survey: Survey, cntk: Installation) -> List[str]:
    """Return the absent ones among the DLLs that the release needs. Windows does not say which it lacks."""
    release = release_of(cntk)
    wanted = ["libiomp5md.dll", "msvcp140.dll", "vcruntime140.dll"]
    if release and release.version >= "2.3":
        wanted.append("mklml.dll")
    if release and cntk.gpu:
        wanted += [
            f"{name}64_{release.cuda.replace('.', '')}.dll" for name in ("cublas", "cudart", "curand", "cusparse")
        ]
        wanted += [f"cudnn64_{release.cudnn[0]}.dll", "nvml.dll"]
    on_path = survey.target.variables.get("PATH", "").split(os.pathsep)
    folders = [cntk.libraries, cntk.package, *map(Path, [*survey.python.prefixes, *on_path])]
    return [name for name in wanted if not any(os.path.exists(folder / name) for folder in folders)]


def _missing(survey: Survey, cntk: Installation, names: Sequence[str]) -> Iterator[Diagnosis]:
    groups: Dict[str, List[str]] = {}
    for name in names:
        groups.setdefault(next(start for start in _KINDS if re.match(start, name)), []).append(name)
    for start, group in groups.items():
        entry_id, cause = _KINDS[start]
        title = f"{listed(map(code, group))} {'is' if len(group) == 1 else 'are'} missing"
        links = _linking_fix(survey, cntk, group)
        fixes = [links] if links else _ways_to_install(entry_id, survey, cntk, group)
        yield error(entry_id, title, cause, *fixes)


def _linking_fix(survey: Survey, cntk: Installation, names: Sequence[str]) -> Optional[Fix]:
    """Return a fix that links the libraries to where CNTK looks, if one folder on this machine has them all."""
    for folder in _library_folders(survey, cntk):
        found = [_find(name, folder) for name in names]
        if all(found):
            lines = [words("ln", "-sf", file, cntk.libraries / name) for file, name in zip(found, names)]
            return command(f"Link {'it' if len(names) == 1 else 'them'} from {path(folder)}", *lines)
    return None


def _find(name: str, folder: Path) -> Optional[Path]:
    files = (folder / other for other in (name, *_STAND_INS.get(name, ())))
    return next(filter(os.path.isfile, files), None)


def _library_folders(survey: Survey, cntk: Installation) -> List[Path]:
    linked = [file.resolve().parent for file in cntk.libraries.glob("libmpi*") if file.is_symlink()]
    own = [Path(prefix, "lib") for prefix in survey.python.prefixes]
    # A kernel's user may have set this too late for the loader.
    asked = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    others = map(Path, filter(os.path.isabs, [survey.python.library_folder, *asked, *SYSTEM_FOLDERS]))
    return [folder for folder in [*linked, *own, *others] if folder.resolve() != cntk.libraries.resolve()]


def _ways_to_install(entry_id: str, survey: Survey, cntk: Installation, names: Sequence[str]) -> List[Fix]:
    if entry_id == OPEN_MPI:
        conda = Path(survey.python.prefixes[-1])
        title = "Install Open MPI, then ask the doctor again for the links to make"
        if (conda / "conda-meta").is_dir():
            install = words("conda", "install", "--prefix", conda, "--channel", "conda-forge", "openmpi=3.1")
        else:
            install = "sudo apt-get install openmpi-bin  # or: sudo yum install openmpi"
        return [command(title, install), new_environment()]
    if entry_id == DRIVER:
        driver = command("Install NVIDIA's driver, if this machine has such a GPU", "sudo ubuntu-drivers install")
        return [use_cpu_build(survey, cntk.version), driver]
    if entry_id == LIBPYTHON:
        return [new_environment()]
    if any(name.endswith("140.dll") for name in names):
        return [command("Install the Visual C++ runtime", "winget install Microsoft.VCRedist.2015+.x64")]
    if entry_id == OTHER and not any(name.startswith("libCntk") for name in names):
        return [replace_cntk(f"Install CNTK {LATEST}, which needs fewer libraries", survey, LATEST, cntk.gpu)]
    return [reinstall(survey, cntk)]


def _outdated(survey: Survey, cntk: Installation, needs: loader.UnmetNeeds) -> Iterator[Diagnosis]:
    for library in sorted({file for file, _ in needs.outdated}):
        versions = [version for file, version in needs.outdated if file == library]
        name = os.path.basename(library)
        cause = f"{path(library)} is loaded, and it lacks {listed(map(code, versions))}."
        if name.startswith("libc."):
            container = command("Use a container with a newer system", "docker run -it python bash")
            yield error("glibc-too-old", "This system's C library is too old for CNTK", cause, container)
            continue
        fixes = [new_environment()]
        on_path = survey.target.variables.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        kept = [folder for folder in on_path if os.path.normpath(folder) != os.path.dirname(library)]
        if kept != on_path:
            title = "Take its folder off `LD_LIBRARY_PATH`, before Python starts"
            fixes.insert(0, set_variable(title, "LD_LIBRARY_PATH", os.pathsep.join(kept)))
        yield error("libstdcxx-too-old", f"{code(name)} is too old for CNTK", cause, *fixes)


def _image_reader(survey: Survey, cntk: Installation, already_reported: Sequence[str]) -> Iterator[Diagnosis]:
    for plugin in cntk.libraries.glob("Cntk.Deserializers.Image*.so"):
        names = [name for name in loader.trace(survey, plugin).missing if name not in already_reported]
        if names:
            title = "`ImageDeserializer` will not load"
            cause = f"It needs {listed(map(code, names))}, from Ubuntu 16.04. Nothing else in CNTK is affected."
            arrays = Fix("Or read the images with Pillow, and feed them as arrays")
            links = _linking_fix(survey, cntk, names)
            if links and all(name.startswith(("libopencv", "libzip")) for name in names):
                yield warning("image-reader-not-loaded", title, cause, links)
            else:
                # OpenCV does not look in `cntk/libs` for what it needs itself, and libpng 1.6 is no stand-in for 1.2.
                yield warning("image-reader-not-loaded", title, cause, new_environment(), arrays)
