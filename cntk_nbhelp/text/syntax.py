"""These patterns describe how Python, IPython, .NET, debuggers and CNTK itself lay out an error.

Every repeat is bounded or anchored, so that no line takes more than linear time.
"""

import re
from typing import Optional, Tuple

# Examples are "RuntimeError:", "System.DllNotFoundException (0x8007):", "EXCEPTION occurred:" and "fatal error C1083:".
# A header followed by a number alone is a metric, as in "Error: 12.5%".
HEADER = re.compile(
    r"""(?<![\w.])(?:
        (?P<type>(?:[A-Za-z_][\w.]{0,120})?(?:Error|Exception|Warning|Fault))
            (?:[ ]\([^()]{1,40}\))?(?::(?![:\d])(?![ ]*[-\d.e%]+[ ]*(?:$|[,;]))|\((?=u?['"]))
      | (?P<label>EXCEPTION[ ]occurred|WARNING|ERROR|(?:fatal[ ])?error(?:[ ][A-Z]{1,3}\d{4})?|warning)[ ]?:
            (?![:\d])(?![ ]*[-\d.e%]+[ ]*(?:$|[,;]))
      | About[ ]to[ ]throw[ ]exception | Additional[ ]information: | what\(\):
    )""",
    re.X,
)
# This is an exception's type on a line without its message.
TYPE_ALONE = re.compile(
    r"""[ \t":]*(?:(?:An[ ]unhandled[ ]exception[ ]of[ ]type|Exception[ ]thrown:)[ ]')?
    (?P<type>[A-Za-z_][\w.]{1,120}(?:Error|Exception))(?:'?[ ](?:occurr?ed|was[ ]unhandled|in[ ]).*)?$""",
    re.X,
)
TRACEBACK = re.compile(r"Traceback \((?:most recent call|innermost) last\)")
CHAIN = re.compile(r"\s*(?:During handling of the above exception|The above exception was the direct cause)")
CRASH = re.compile(
    r"Segmentation fault|SIG(?:SEGV|ABRT|ILL|FPE|BUS)\b|core dumped|[Aa]ccess ?[Vv]iolation|code (?:139|-11)\b"
)
# CNTK prints these while all goes well. A call stack may follow such a line, but does not belong to it.
PROGRESS = re.compile(
    r"""[ \t]*(?:[\d/]{10}[ ][\d:]{8}:[ ]+)?(?:
        Starting[ ](?:minibatch|Epoch) | (?:Finished[ ])?(?:Epoch|Evaluation|Minibatch)[ ]?\[ | Validating[ ]
      | Post-processing[ ] | Learning[ ]rate[ ]per[ ] | Selected[ ][CG]PU | Training[ ]\d+[ ]parameters | ~MPIWrapper
    )""",
    re.X,
)

_PYTHON_FRAME = re.compile(
    r"""[ \t"'`]*(?:
        (?:File[ ]?)?"(?P<quoted>[^"]{1,400})",[ ]*line
      | File[ ](?P<recent>[^"]{1,400}?):\d+(?:,[ ]in[ ]|$)
      | (?P<older>(?:[A-Za-z]:)?[^:"]{1,400}?\.py[cx]?|<ipython-input-[\w-]+>)(?::\d+:)?[ ]in[ ][<\w]
      | (?P<cell>(?:Cell|Input)[ ]In[ ]?\[)
    )""",
    re.X,
)
RANK_FRAME = re.compile(r"[ \t]*\[[\w.-]+:\d+\][ ]\[[ \d]+\]")  # Open MPI prints this for a worker that crashed.
_NATIVE_FRAME = re.compile(
    r"""[ \t]*(?:
        \[CALL[ ]STACK\] | \[(?:0x[\da-f]+|bt)\] | \#\d+[ ]+(?:0x[\da-f]+|\w+::) | @[ ]+0x[\da-f]+
      | [\w.-]+\.(?:dll|exe|pyd)! | ---[ ]End[ ]of[ ]
      | .{1,900}\)[ ]{0,9}\[0x[\da-f]+\]$ | ={3,9}[ ]Backtrace
      | at[ ][\w.$<>]+\((?:Native[ ]Method|\w+\.(?:java|scala):\d+)\)$
    )""",
    re.X,
)
_WINDOWS_FRAME = re.compile(r"[ \t]*(?:[-*>][ ]?\S|[\w:]+(?:<.*>)?::[ ]|(?:Microsoft|CNTK|std)::\S+(?: \S+)?$)")
# .NET translates its "at", so any short word will do.
_DOTNET_FRAME = re.compile(
    r"[ \t]*\S{1,10} (?P<method>[A-Z]\w*(?:\.[\w`<>\[\]+]*)+) ?\([^()]*\)(?:$| \S+ .*\d$| ?\[0x)"
)
_QUOTED_WORD = re.compile(r"""(['"])\w+\1 """)  # This starts a message such as "'module' object has no attribute 'x'".
NUMBERED_SOURCE = re.compile(r"[ \t]*(?:-*>[ ]?)?\d+(?:[ ]|$)|[ \t]*(?:\(\.\.\.\)|[~^]+$)")
CODE = re.compile(r"[ \t]*(?:(?:return|raise|import|from|if|for|with|def) |[\w.\[\], ]{1,80} = |[a-z_][\w.]*\(.*\)$)")


def frame_path(line: str) -> Optional[str]:
    """Return the file of a Python frame, or None for any other line."""
    found = _PYTHON_FRAME.match(line)
    return found.group(found.lastgroup or 0) if found else None


def dotnet_method(line: str) -> Optional[str]:
    found = _DOTNET_FRAME.match(line)
    return found.group("method") if found else None


def is_native_frame(line: str, after_one: bool) -> bool:
    """Return whether it is a native frame. Those of Windows look like prose, so must follow another."""
    return bool(
        _NATIVE_FRAME.match(line)
        or RANK_FRAME.match(line)
        or _DOTNET_FRAME.match(line)
        or (after_one and _WINDOWS_FRAME.match(line))
    )


def starts_anew(line: str) -> bool:
    """Return whether the line surely does not continue the one above it."""
    start = line.lstrip(" \t`*\"'")
    return bool(
        HEADER.match(start)
        or TRACEBACK.match(start)
        or CHAIN.match(start)
        or start.startswith(('File "', "terminate called "))
        or (line.startswith('"') and frame_path(line))
        or _NATIVE_FRAME.match(start)
        or RANK_FRAME.match(start)
    )


def split_header(text: str) -> Tuple[str, str]:
    """Return an error's type, if the text names one, and its message."""
    first_line, _, rest = text.partition("\n")
    alone = TYPE_ALONE.match(first_line)
    if alone:
        return alone.group("type"), split_header(rest)[1] if HEADER.match(rest.lstrip()) else rest.strip()
    header = HEADER.search(first_line)
    before = first_line[: header.start()] if header else ""
    is_prefix = header and (header.group("type") or not header.group("label") or not re.search(r"[a-z]{2}", before))
    if not header or not is_prefix:
        return "", _without_quotes(text)
    message = text[header.end() :].strip()
    if before.lstrip().startswith('"') and message.endswith('"'):
        message = message[:-1].rstrip()
    return header.group("type") or "", _without_quotes(message)


def _without_quotes(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1].strip() if is_quoted and not _QUOTED_WORD.match(text) else text
