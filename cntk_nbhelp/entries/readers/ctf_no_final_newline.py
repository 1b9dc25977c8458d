from typing import Iterator, Optional

from cntk_nbhelp.facts.ctf_warnings import SILENCING_NAMES, places_warned_of, silenced_readers
from cntk_nbhelp.facts.reader_edits import openings_for_writing
from cntk_nbhelp.facts.readers import CTF, all_readers
from cntk_nbhelp.facts.strings import quoted, text_of
from cntk_nbhelp.files.opening import line_at, read_bytes, size_of
from cntk_nbhelp.ruleapi import CellContext, Finding, TextEdit, code, edits

TRIGGER_NAMES = SILENCING_NAMES
TRIGGER_OUTPUT = "Exhausted all input expected"

# This is safe to run twice. A second newline would be an empty row.
_APPENDER = """\
with open({path}, 'rb+') as ctf_file:
    ctf_file.seek(-1, 2)
    if ctf_file.read(1) != b'\\n':
        ctf_file.write(b'\\n')"""


def after_cell(ctx: CellContext) -> Iterator[Finding]:
    """Report each file that the cell read and whose last line has no newline."""
    paths = {*places_warned_of(ctx, TRIGGER_OUTPUT), *(reader.file.text for reader in silenced_readers(ctx))}
    for path in sorted(paths):
        size = size_of(path)
        if size and read_bytes(path, 1, size - 1) != b"\n":
            last = line_at(path, size - 1)
            yield ctx.finding(
                fixes=[ctx.fix("end", _in_writer(path, ctx) or _before_reader(path, ctx))],
                excerpts=[last.excerpt("no newline after this", max(len(last.text) - 1, 0))] if last else [],
                file=code(path),
            )


def _in_writer(path: str, ctx: CellContext) -> Optional[TextEdit]:
    """Return the edit that adds the newline to the one text that the notebook writes to the file."""
    for opening in openings_for_writing(path, ctx):
        writes = [call for call in opening.statement.calls() if call.is_method_call("write", "write_text")]
        texts = [call.positional[0] for call in writes if call.positional]
        is_binary = "b" in (text_of(opening.argument(1, "mode"), ctx) or "")
        if len(texts) == 1 and not texts[0].enclosing_loop and not is_binary:
            return edits.replace(texts[0], f"{texts[0].operand} + '\\n'")
    return None


def _before_reader(path: str, ctx: CellContext) -> TextEdit:
    """Return the edit that appends the newline to the file before its reader is made."""
    lines = _APPENDER.format(path=quoted(path))
    call = next((reader.call for reader in all_readers(ctx, CTF) if reader.file.text == path), None)
    return edits.insert_before(call.caller or call, lines) if call else edits.new_cell_before(ctx.run.cell, lines)
