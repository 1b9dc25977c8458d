"""Read CNTK's version and build, the system and the language from program output."""

import re
from typing import Optional, Sequence, Tuple

from cntk_nbhelp.failure import Platform

_RELEASE = r"(1\.[0-7](?:\.\d)?|2[.-][0-7](?:[.-]1)?)(?!\d)(?:[ .-]?(beta|rc)[ .-]?(\d{1,2}))?"
# The best is first. Folders and requirements are left out: they show what was unpacked or asked for, not what ran.
_VERSIONS = (
    rf"Cntk\.[A-Za-z.]{{1,40}}-{_RELEASE}",
    rf"cntk\.__version__\W{{1,12}}{_RELEASE}",
    rf"(?<![\w/\\])CNTK(?: version)?:? v?{_RELEASE}\+? ?(?:\(|$|(?:CPU|GPU)\b)",
    rf"(?<![\w/\\])CNTK version(?: is)?:? v?{_RELEASE}",
    rf"cntk(?:[_-]gpu)?-{_RELEASE}[\w.]{{0,10}}(?:-cp\d|-py\d|\.dist-info|$)",
    rf"CNTK\.(?:GPU|CPUOnly)\.{_RELEASE}",
)
_Signs = Sequence[Tuple[str, str]]  # Each is an answer and a pattern that shows it, best first.
_BUILDS: _Signs = (
    ("CPU", r"Build target: CPU|CPU-Only/cntk|CNTK\.CPUOnly"),
    (
        "GPU",
        r"Build target: GPU|Selected GPU\[|; GPU=\d|cntk[_-]gpu-\d|GPU/cntk|CNTK\.GPU|(?:CU[A-Z]+|cuDNN) failure \d",
    ),
)
_SYSTEMS: _Signs = (
    ("Linux", r"\.so\b[.:')\]]|\[0x7f[\da-f]{10}\]|Linux distribution|linux_x86_64|LD_DEBUG|cannot open shared object"),
    ("macOS", r"DYLD_PRINT_LIBRARIES|\.dylib\b"),
    ("Linux", r"Unable to load shared library"),  # On Windows, .NET says "DLL".
    (
        "Windows",
        r"\b[A-Za-z]:\\|CSharp_CNTK|Win32 exception|\\site-packages|\.(?:dll|pyd|exe)\b"
        r"|DLL load failed|win_amd64|HRESULT|- (?:CNTK|Microsoft)::",
    ),
    ("macOS", r"macosx_|/Library/Frameworks/"),
    ("Linux", r"(?<![\w.:])/(?:home|usr|root|opt|anaconda\d?)/|core dumped"),
)
_LANGUAGES: _Signs = (
    ("python", r"most recent call last|\.pyc?\b[\":]|\.pyc? in |PyEval_|_cntk_py|CNTK backend"),
    ("java", r"\bjava\.lang\.|CNTKLibJNI"),
    (
        "csharp",
        r"\bSystem\.(?!Management\.Automation)[\w.]{0,60}Exception"  # PowerShell's are not C#'s.
        r"|CSharp_CNTK|CSBinding|\.Managed\b|\bCNTK\.[A-Z]\w+[.>']|\bCS\d{4}\b|\.cs\b"
        r"|Additional information:|EvalWrapper",
    ),
    ("brainscript", r"EXCEPTION occurred|configFile=|NetworkBuilder|NDLBuilder|CNTKCommandTrain|CNTK: Caught Win32"),
    ("python", r"\b(?:Runtime|Value|Type|Import|Attribute|ModuleNotFound|NotImplemented|Key|OS)Error\b|\bUserWarning:"),
    (
        "cpp",
        r"terminate called after|\bLNK\d{4}|undefined reference to|\.(?:cpp|h)(?:\(\d+\)|:\d+:\d+): |C\+\+ exception",
    ),
    ("brainscript", r"Node '\w+\.\w"),  # It names a node by its path.
    # Only Python prints a variable's dynamic axes before its shape. Of the others, C# is by far the most used.
    ("csharp", r"put\('[^']{0,200}', \[[\d x?*]{1,80}\], \[[^\]]{0,80}#\]\)"),
)
_PYTHON = r"(?:[/\\]python|Python |libpython)([23])\.(\d{1,2})|(?:[/\\]Python|cntk-py)([23])(\d{1,2})(?!\d)"


def read_platform(text: str) -> Platform:
    python = re.search(_PYTHON, text)
    return Platform(
        cntk=_version(text),
        build=_first_shown(_BUILDS, text),
        os=_first_shown(_SYSTEMS, text),
        language=_first_shown(_LANGUAGES, text),
        python=".".join(filter(None, python.groups())) if python else None,
    )


def with_fallback(platform: Platform, fallback: Platform) -> Platform:
    """Return the platform, with what it leaves unknown taken from the fallback."""
    return fallback._replace(**{name: value for name, value in platform._asdict().items() if value})


def _version(text: str) -> Optional[str]:
    if "cntk" not in text.lower():
        return None
    for pattern in _VERSIONS:
        found = re.search(pattern, text, re.I | re.M)
        if found:
            release, stage, number = found.groups()
            return release.replace("-", ".") + (f".{stage.lower()}{number}" if stage else "")
    return None


def _first_shown(signs: _Signs, text: str) -> Optional[str]:
    return next((answer for answer, pattern in signs if re.search(pattern, text, re.M)), None)
