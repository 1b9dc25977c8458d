"""Explain a file that a reader finds incomplete because the notebook is still writing it."""

import io
from typing import Optional

from cntk_nbhelp.facts.reader_edits import openings_for_writing
from cntk_nbhelp.facts.readers import failing_source_call
from cntk_nbhelp.facts.wrong_path import path_span
from cntk_nbhelp.ruleapi import ErrorContext, Finding, FixDraft, code, edits


def unclosed(path: str, state: str, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a file that is still open. `state` is what it then is on disk, such as "empty"."""
    for opening in openings_for_writing(path, ctx):
        handle, file = opening.assigned_to, path_span(path)
        if handle and handle.is_a(io.TextIOWrapper, io.BufferedWriter) and not handle.value.closed:
            # The source indexes the file as it is made, so the closing goes before that.
            reading = failing_source_call(ctx)
            closing = [edits.insert_before(reading.call_stack[-1], f"{handle.text}.close()")] if reading else []
            return Finding(
                title=f"{file} is {state}, as it has not been closed",
                cause=f"{code(handle.text)}, opened in {opening.where}, has not been closed, so what was last written "
                f"to it is still in Python's buffer and {file} is {state} on disk.",
                fixes=[FixDraft(f"Close {code(handle.text)} before the file is read", closing)],
                fault=opening,
                fault_label="never closed",
            )
    return None
