"""Let a `%cntk_help` line end in a question mark, which IPython would take for a request for an object's help."""

from tokenize import DEDENT, INDENT, TokenInfo
from typing import Optional, Sequence

from IPython.core.inputtransformer2 import EscapedCommand, HelpEnd


class QuestionEscape(EscapedCommand):
    priority = HelpEnd.priority - 1  # The lowest comes first.

    @classmethod
    def find(cls, tokens_by_line: Sequence[Sequence[TokenInfo]]) -> Optional["QuestionEscape"]:
        for line in tokens_by_line:
            tokens = [token for token in line if token.type not in (INDENT, DEDENT) and token.string.strip()]
            texts = [token.string for token in tokens]
            # `%cntk_help?` alone still asks for the magic's own help.
            if texts[:2] == ["%", "cntk_help"] and texts[-1] == "?" and set(texts[2:]) != {"?"}:
                return cls(tokens[0].start)
        return None
