"""Compare what a notebook says that it needs with what this kernel has."""

import importlib.util
import operator
import os
import re
import subprocess
import sys
from typing import Iterator, List, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.catalog.api_others import other_libraries
from cntk_nbhelp.catalog.versions import release_key
from cntk_nbhelp.diagnosis import Fix
from cntk_nbhelp.environment.doctor import target
from cntk_nbhelp.environment.recipe import WHEEL_VERSIONS
from cntk_nbhelp.files.nearest import nearest_files
from cntk_nbhelp.prose import code, listed

PROBE_SECONDS = 120

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_VERSION = r"\d+(?:\.\d+)*(?:\.?(?:beta|rc)\d+)?(?:\.post\d+|\.\*)?"
_BOUND = rf"\s*,?\s*([<>=!~]=|[<>])\s*({_VERSION})"
_REQUIREMENT = re.compile(rf"[\s,]*([A-Za-z][\w.-]*)((?:{_BOUND})*)(?=[\s,]|$)")
_CNTK = ("cntk", "cntk-gpu")
# These are asked in a child process, so that nothing is imported into the user's kernel.
_HAS_GPU = "import cntk; print(any(device.type() == 1 for device in cntk.all_devices()))"
_IMPORTS = """import importlib, sys
sys.path[:] = sys.argv[2:]
importlib.import_module(sys.argv[1])
print("\\nversion", getattr(sys.modules[sys.argv[1].partition(".")[0]], "__version__", ""))"""


class Requirement(NamedTuple):
    name: str
    bounds: Sequence[Tuple[str, str]]  # Each is a comparison and a version, such as (">=", "2.1").

    def __str__(self) -> str:
        return self.name + ",".join(comparison + version for comparison, version in self.bounds)

    @property
    def package(self) -> str:
        """Return the name without its submodule."""
        return self.name.partition(".")[0]

    def allows(self, version: str) -> bool:
        """Return whether the version is within the bounds. `==2.5` allows 2.5.1, and `2.7.post2` is 2.7."""

        def holds(comparison: str, written: str) -> bool:
            bound = re.sub(r"\.(post\d+|\*)$", "", written)
            if comparison == "~=":
                return holds(">=", bound) and holds("==", bound.rpartition(".")[0] or bound)
            have = version if comparison not in ("==", "!=") else ".".join(version.split(".")[: bound.count(".") + 1])
            return _COMPARISONS[comparison](_version_key(have), _version_key(bound))

        return all(holds(*bound) for bound in self.bounds)


class UnmetRequirement(NamedTuple):
    sentence: str
    fix: Fix
    is_of_kernel: bool = True  # Another kernel may have it.
    changes_kernel: bool = False  # Its fix leads to another kernel.


def parse(text: str) -> List[Requirement]:
    """Return the requirements in a text such as `cntk>=2.1 pandas`. Raises ValueError."""
    requirements, position = [], 0
    while text[position:].strip(" ,"):
        found = _REQUIREMENT.match(text, position)
        if not found:
            raise ValueError(f"cannot read {text[position:].strip()!r}; write a name and bounds, such as cntk>=2.1")
        requirements.append(Requirement(found.group(1), re.findall(_BOUND, found.group(2))))
        position = found.end()
    return requirements


def unmet_requirements(
    requirements: Sequence[Requirement], files: Sequence[str], gpu: bool
) -> Iterator[UnmetRequirement]:
    """Yield each package, GPU or file that is required and missing."""
    for requirement in requirements:
        version = _installed_version(requirement)
        if version is None or (requirement.bounds and not (version and requirement.allows(version))):
            have = "does not have it" if version is None else f"has {version or 'a copy of unknown version'}"
            sentence = f"It needs {code(requirement)}, and this kernel {have}."
            is_cntk = requirement.package.lower() in _CNTK
            yield UnmetRequirement(sentence, _way_to_get(requirement), changes_kernel=is_cntk)
    if gpu and not _output_of(_HAS_GPU).endswith("True"):
        title = "Use `cntk-gpu` on a machine with an NVIDIA card; the doctor says what is missing"
        yield UnmetRequirement("It needs a GPU, and CNTK sees none here.", Fix(title, snippet="%cntk_doctor"))
    for file in files:
        path = os.path.expanduser(file)
        if not os.path.exists(path):
            similar = nearest_files(path)
            near = f" There is a {code(similar[0].path, 120)}." if similar else ""
            place = file if path != file else os.path.abspath(file)
            fix = Fix(f"Put the data at {code(place, 200)}, or run the step that makes it")
            sentence = f"It needs the file {code(file, 120)}, which does not exist.{near}"
            yield UnmetRequirement(sentence, fix, is_of_kernel=False)


def remedies(found: Sequence[UnmetRequirement]) -> List[Fix]:
    """Return the fixes. If CNTK calls for another kernel, nothing is worth installing in this one."""
    switches = [unmet.fix for unmet in found if unmet.changes_kernel]
    if switches:
        fixes = [switches[0], *(unmet.fix for unmet in found if not unmet.is_of_kernel)]
    else:
        fixes = [unmet.fix for unmet in found]
    return list(dict.fromkeys(fixes))


def _version_key(version: str) -> Tuple[int, ...]:
    """Return a sort key for any package's version, which may have only one number."""
    return release_key(version if re.match(r"\d+\.\d", version) else re.sub(r"^(\d*).*", r"0\1.0", version))


def _installed_version(requirement: Requirement) -> Optional[str]:
    """Return the version of a package or module: None if it is absent, and empty if it has none or none is needed."""
    name = requirement.name
    if name.lower() == "python":
        return ".".join(map(str, sys.version_info[:3]))
    loaded = vars(sys.modules[name]).get("__version__") if sys.modules.get(name) else None
    distributions = _CNTK if name.lower() == "cntk" else (name,)
    version = loaded if isinstance(loaded, str) else next(filter(None, map(_distribution_version, distributions)), None)
    package = requirement.package
    if version or not package.isidentifier() or not (sys.modules.get(package) or importlib.util.find_spec(package)):
        return version
    if not requirement.bounds and (name == package or sys.modules.get(name)):
        return ""
    label, _, version = _output_of(_IMPORTS, name, *map(str, sys.path)).rpartition("\n")[2].partition(" ")
    return version if label == "version" else None


def _distribution_version(name: str) -> Optional[str]:
    if sys.version_info >= (3, 8):
        from importlib.metadata import distributions  # novermin

        return next((found.version for found in distributions(name=name)), None)
    import pkg_resources  # IPython 7 depends on it.

    found = pkg_resources.WorkingSet().by_key.get(pkg_resources.safe_name(name).lower())
    return found.version if found else None


def _way_to_get(requirement: Requirement) -> Fix:
    name = requirement.package.lower()
    if name == "python":
        return Fix(f"Switch to a kernel with {code(requirement)}")
    if name not in _CNTK:
        wanted = _for_pip(requirement)
        return Fix(f"Install {code(wanted)}, then restart the kernel", snippet=f'%pip install "{wanted}"')
    if name == "cntk":
        others = (kernel for kernel in target.kernels() if kernel.python != sys.executable)
        ready = [code(kernel.display_name) for kernel in others if any(map(requirement.allows, kernel.cntk_versions))]
        if ready:
            return Fix(f"Choose the kernel {listed(ready, 'or')} (Kernel > Change Kernel)")
    fitting = sorted(filter(requirement.allows, WHEEL_VERSIONS), key=release_key)
    if not fitting:
        return Fix(f"Ask the notebook's author: no release that can still be installed fits {code(requirement)}")
    command = f"cntk-nbhelp setup --cntk {fitting[-1]}"
    return Fix(f"Build a kernel with CNTK {fitting[-1]}, then switch to it", snippet=command, language="shell")


def _for_pip(requirement: Requirement) -> str:
    """Return what to ask pip for: `scikit-learn` for `sklearn`, in the release that suits CNTK's Python if it fits."""
    packages = other_libraries().packages
    is_module = requirement.package in packages or _installed_version(Requirement(requirement.package, ())) is not None
    advised = packages.get(requirement.package, requirement.package if is_module else requirement.name)
    name, _, tested = advised.split()[0].partition("==")
    if tested and sys.version_info[:2] == (3, 6) and requirement.allows(tested):
        return f"{name}=={tested}"
    return str(requirement._replace(name=name))


def _output_of(script: str, *arguments: str) -> str:
    """Return what a script prints in a new process of this Python."""
    command = [sys.executable, "-c", script, *arguments]
    try:
        answer = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return ""
    return answer.stdout.decode("utf-8", "replace").strip()
