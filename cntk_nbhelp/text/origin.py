"""Decide whose error it is by the nearest evidence: its call stack, frames, own words, then the text around."""

import enum
import re
from typing import List, Optional

from cntk_nbhelp.failure import Failure, speaks_for_cntk

from . import names, syntax
from .fit import Fit


class Origin(enum.Enum):
    CNTK = "raised by CNTK"
    UNKNOWN = "nothing shows otherwise"
    FOREIGN = "raised by something else"


_RIVAL = re.compile(rf"(?<![a-z])(?:lib)?(?:{names.RIVALS})(?![a-z])", re.I)
_RIVAL_WORDING = re.compile(names.RIVAL_WORDING)
_COMMON_WORDING = re.compile(names.COMMON_WORDING)
_BORROWED_WORDING = re.compile(names.BORROWED_WORDING)
_BUILD_WORDING = re.compile(names.BUILD_WORDING)
_CNTK_SOURCE = re.compile(names.CNTK_SOURCES)
_SOURCE_FILE = re.compile(r"\w\.(?:cpp|cxx|cc|cu|c|o|obj|vcxproj)\b|CMakeFiles")
_ANOTHER_PROGRAM = re.compile(r"""(?:^[ \t]*|>>> |-c ['"])(?:import \w|from [\w.]+ import)|-packages[\\/]\w""", re.M)
_OTHER_BACKEND = re.compile(r"Using (?!CNTK)[\w.]+ backend")
_CNTK_WORDING = re.compile(names.CNTK_WORDING)
_CNTK_CALL = re.compile(names.CNTK_CALLS)
_CNTK_LIBRARY = re.compile(names.CNTK_LIBRARIES, re.I)
_CNTK_SYMBOL = re.compile(
    r"\[CALL STACK\]|CNTK::|CNTKLibJNI|_ZNK?(?:4CNTK|9Microsoft3MSR)|(?i:libcntk|_cntk_py|cntk[\w.-]{0,40}!)"
)
_CNTK_FILE = re.compile(r"(?:^|/)(?:cntk_py\w*\.py|cntk_backend\.py|cntk/(?:[a-z_]+/){0,3}\w+\.pyc?$)")
_PACKAGE = re.compile(r"(?:site|dist)-packages/(?:[^/]{1,80}\.egg/)?([A-Za-z_]\w*)")
_IMPORT = re.compile(r"^[ \t]*(?:-+> ?\d+[ \t]+)?(?:from|import) ([\w.]+)")
_FOLDERS = re.compile(r"""(?<![^\s'"(])[^\s'"(]*[\\/]""")
_DATA_FILE = re.compile(r"[\w.-]{1,60}\.(?:onnx|model|txt|ctf|caffemodel|dnn)\b")
_QUOTED_NAME = re.compile(r"\b(?:Input|Output|Parameter|Constant|Placeholder)\('[^']{0,200}'")

# Any library can give these messages, and they name what they are about.
_LIBRARY = re.compile(
    r"(?<![\w+.-])([\w+.-]{1,80}\.so[.\d]*): cannot open shared"
    r"|(?:load (?:DLL|shared library|file or assembly)) '([^']{1,200})'|MKL FATAL ERROR: Cannot load (\S+)"
)
_PACKAGE_ASKED = re.compile(
    r"(?:satisfies the requirement|No matching distribution found for) (\S+)|(?<!\S)(\S+\.whl) is not a supported"
    r"|module '([\w.]+)' has no attribute|cannot import name '?\w+'? from '([\w.]+)'|\(required by ([^)]{1,400})\)"
)
_SWIG_CALL = re.compile(r"(?:in method|overloaded function|detected when calling) '(?:new_|delete_)?(\w+)['.]")
_SWIG_NAMESPACE = re.compile(r"of type '(?:const )?(?!std::)\w+::")
# Visual Studio and MS-MPI name the file that failed so. A user's .exe may hold CNTK; .NET's DLLs say nothing.
_FAILED_BINARY = re.compile(
    r"occurr?ed in (?!mscorlib|System\.|Microsoft\.|Unknown)([\w.-]{1,80})\.dll"
    r"|(?<![\w.-])(?![\w.-]{0,80}python)([\w.-]{1,80}) ended prematurely"
    r"|(?<![\w.-])(?![\w.-]{0,80}python)([\w.-]{1,80}): error while loading shared libraries"
)
_RAISE = re.compile(r"\s*raise \w+\(")
_UNKNOWN_MODULE = re.compile(r"No module named '?([\w.]+)")


def origin_of(failure: Failure, fit: Fit = Fit.SHORT) -> Origin:
    """Return whose error it is: by what it shows itself, or else by the text around it."""
    return shown_origin(failure) or _by_surroundings(failure, fit)


def shown_origin(failure: Failure) -> Optional[Origin]:
    """Return the origin that the error itself shows, if any."""
    stack, headline = failure.error.native_stack, failure.headline
    return _by_stack(stack) or _by_frames(failure) or _by_wording(headline) or _by_import(failure)


def _by_stack(stack: str) -> Optional[Origin]:
    if _CNTK_SYMBOL.search(stack):
        return Origin.CNTK
    for method in filter(None, map(syntax.dotnet_method, stack.splitlines())):
        if "CNTK" in method.split("."):
            return Origin.CNTK
    return Origin.FOREIGN if _RIVAL.search(stack) else None


def _by_frames(failure: Failure) -> Optional[Origin]:
    """Return the origin that the traceback shows, if any.

    What CNTK calls (NumPy) fails on its behalf, and Keras may run on it.
    """
    packages = _packages(failure.error.frames)
    for package in reversed(packages):
        if package == "cntk":
            return Origin.CNTK
        if _RIVAL.fullmatch(package):
            return Origin.FOREIGN
    if not packages or _by_wording(failure.headline) is Origin.CNTK:
        return None
    return None if packages[-1] == "keras" and "CNTK backend" in failure.context else Origin.FOREIGN


def _packages(frames: str) -> List[str]:
    """Return the libraries that a traceback passes through, outermost first."""
    packages = []
    for path in filter(None, map(syntax.frame_path, frames.splitlines())):
        path = re.sub(r"[\\/]+", "/", path)
        installed = _PACKAGE.findall(path)
        rival = _RIVAL.search(path.rpartition("/")[2] if installed else "/".join(path.split("/")[-3:-1]))
        if installed:
            if speaks_for_cntk(installed[-1], path.rpartition("/")[2].partition(".")[0]):
                packages.append("cntk")
            else:
                packages.append(rival.group() if rival and "backend" in path else installed[-1])
        elif _CNTK_FILE.search(path) and not _is_users_folder(path):
            packages.append("cntk")
        elif rival and "cntk" not in path.lower():
            packages.append(rival.group())
    return [package for package in packages if not re.fullmatch(names.RUNNERS, package)]


def _is_users_folder(path: str) -> bool:
    """Return whether the `cntk` in the path is a folder of the user's own, and not the package."""
    inside = path.rpartition("cntk/")[2]
    return "cntk_" not in inside and not re.match(f"(?:{names.CNTK_MODULES})[/.]", inside)


def _by_wording(headline: str) -> Optional[Origin]:
    # Folders, data files and variables are named by the user: `envs/cntk-py35`, `from_tensorflow.onnx`.
    words = _DATA_FILE.sub("", _FOLDERS.sub("", _QUOTED_NAME.sub("Input('x'", headline)))
    if _CNTK_WORDING.search(words):
        return Origin.CNTK
    if _RIVAL.search(words) or _RIVAL_WORDING.search(headline) or _is_about_another_package(headline):
        return None if "cntk" in words.lower() and not _RIVAL_WORDING.search(headline) else Origin.FOREIGN
    return None


def _is_about_another_package(headline: str) -> bool:
    package, call = _PACKAGE_ASKED.search(headline), _SWIG_CALL.search(headline)
    if package:
        name = package.group(package.lastindex or 0).lower().rpartition("site-packages")[2]
        return "cntk" not in name and not name.startswith("keras.backend")
    if call:
        is_ours = names.is_swig_name(call.group(1)) and not _SWIG_NAMESPACE.search(headline)
        return "CNTK::" not in headline and not is_ours
    installed = _PACKAGE.findall(headline.replace("\\", "/"))
    return bool(installed) and "cntk" not in headline.lower().rpartition("-packages")[2]


def _is_about_another_library(headline: str) -> bool:
    library = _LIBRARY.search(headline)
    name = library.group(library.lastindex or 0) if library else ""
    return bool(name and (not _CNTK_LIBRARY.search(name) or re.search(names.UNUSED_LIBRARIES, name)))


def _by_import(failure: Failure) -> Optional[Origin]:
    """Return the origin of an import that fails in the user's own file, by the module that it names."""
    lines = failure.error.frames.splitlines()
    marked = [line for line in lines if line.lstrip().startswith("-")]
    code = marked or [line for line in lines if not syntax.frame_path(line)]
    imports = [found.group(1) for found in map(_IMPORT.match, code) if found]
    if not imports or not re.search("Import|Module|OSError", failure.error.type):
        return None
    if imports[-1].partition(".")[0] == "cntk":
        return Origin.CNTK
    if any("cntk" in module.lower() for module in imports) or _UNKNOWN_MODULE.search(failure.headline):
        return None  # An entry for a missing module names it.
    return Origin.FOREIGN


def _by_surroundings(failure: Failure, fit: Fit) -> Origin:
    text = failure.whole_text
    if "cntk" in _FOLDERS.sub("", text).lower() or _CNTK_WORDING.search(text):
        return Origin.UNKNOWN
    is_common = _COMMON_WORDING.search(failure.headline) or _is_about_another_library(failure.headline)
    is_borrowed = _BORROWED_WORDING.search(failure.headline)
    is_doubtful = is_common or is_borrowed or _BUILD_WORDING.search(failure.headline) or fit < Fit.LONG
    if _OTHER_BACKEND.search(text) or (
        is_doubtful and (_RIVAL.search(_DATA_FILE.sub("", text)) or _RIVAL_WORDING.search(text))
    ):
        return Origin.FOREIGN
    # CNTK shows only in a path or in code.
    if "cntk" in text.lower() or _CNTK_SOURCE.search(text) or _CNTK_CALL.search(text):
        return Origin.UNKNOWN
    if _BUILD_WORDING.search(failure.headline) and _SOURCE_FILE.search(text):
        return Origin.FOREIGN
    if is_common or fit is Fit.LOOSE or _is_raised_elsewhere(failure):
        return Origin.FOREIGN
    if fit is Fit.PLAIN and not is_borrowed and _is_of_another_type(failure):
        return Origin.FOREIGN
    return Origin.FOREIGN if (is_borrowed or fit is Fit.PLAIN) and _shows_another_program(failure) else Origin.UNKNOWN


def _is_raised_elsewhere(failure: Failure) -> bool:
    """Return whether the user's own `raise` wrote it, or a binding of another library."""
    lines = failure.error.frames.splitlines()
    is_users = any(map(syntax.frame_path, lines)) and _RAISE.match(lines[-1])
    return bool(is_users or re.search(names.OTHER_PROTOTYPES, failure.whole_text))


def _is_of_another_type(failure: Failure) -> bool:
    is_known = not failure.error.type or re.fullmatch(names.CNTK_EXCEPTIONS, failure.error.type)
    return not is_known or bool(re.search(names.OTHER_NATIVE_EXCEPTIONS, failure.whole_text))


def _shows_another_program(failure: Failure) -> bool:
    """Return whether a text in which nothing points to CNTK has traces of some other program."""
    error, binary = failure.error, _FAILED_BINARY.search(failure.whole_text)
    return bool(
        any(map(syntax.frame_path, error.frames.splitlines()))
        or "\n" in error.native_stack
        or syntax.dotnet_method(error.native_stack)
        or _ANOTHER_PROGRAM.search(failure.whole_text)
        or (binary and not _CNTK_LIBRARY.search(binary.group(binary.lastindex or 0)))
    )
