"""Split a magic's line."""

import shlex
from typing import List

from IPython.core.error import UsageError


def words_of(line: str) -> List[str]:
    """Return the line's words.

    Quotes hold spaces and `#` starts a comment, but a backslash is part of a Windows path.
    """
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape = True, ""
    try:
        return list(lexer)
    except ValueError:
        raise UsageError("A quotation mark is not closed.") from None
