"""Render the card as static HTML.

Front ends strip `<style>`, roles and theme variables from untrusted output, so it uses inline styles, translucent
tints and the inherited text colour, which suit light and dark themes alike.
"""

import html
import re
from typing import Iterable, List, Optional, Sequence

from cntk_nbhelp.diagnosis import Comparison, Diagnosis, Excerpt, Fix, Table

from .parts import (
    SAFETY_WORDS,
    aligned,
    diff_lines,
    edit_caption,
    folded_texts,
    in_full_view,
    origin_sentence,
    printable,
    proof_sentence,
    rerun_sentence,
    with_bars,
)

HOW_TO_APPLY = (
    "`%cntk_fix` writes out the first fix. For buttons that edit your cells, install cntk_nbhelp where "
    "Jupyter runs too."
)

_GREY, _RED, _GREEN = "rgba(128,128,128,.13)", "rgba(229,57,53,.22)", "rgba(67,160,71,.22)"
_ACCENTS = {"error": "#e53935", "warning": "#f59e0b", "info": "#1e88e5"}
_BAR_PIXELS, _TRACK = 72, "rgba(128,128,128,.25)"
_BLOCK = "margin:6px 0"
_MONOSPACE = "font-family:Menlo,Consolas,DejaVu Sans Mono,monospace"
_PRE = (
    f"margin:2px 0 6px;padding:6px 8px;background:{_GREY};color:inherit;white-space:pre-wrap;word-break:break-word;"
    + _MONOSPACE
)
# An exported page has no kernel to run a magic. These are the outermost elements of nbconvert's templates.
_HIDE_IN_EXPORTS = (
    "<style>:is(body.jp-Notebook,main>#notebook,.reveal,body>.cell) .cntk-nbhelp-how{display:none}</style>"
)
_CELL = "padding:2px 10px;text-align:left"


def render_html(diagnosis: Diagnosis) -> str:
    fixes = [_fix(fix, number) for number, fix in enumerate(diagnosis.fixes, 1)]
    if len(fixes) > 1:
        fixes[1:] = [_folded("Another fix" if len(fixes) == 2 else f"{len(fixes) - 1} other fixes", "".join(fixes[1:]))]
    if any(fix.edits for fix in diagnosis.fixes):
        fixes.append(f'<div class="cntk-nbhelp-how">{_HIDE_IN_EXPORTS}{_small(HOW_TO_APPLY)}</div>')
    content = _explanation(diagnosis, "".join(fixes)) + _details(diagnosis)
    return f'<div class="cntk-nbhelp-static" style="{_frame_style(diagnosis)}">{content}</div>'


def _frame_style(diagnosis: Diagnosis) -> str:
    return (
        f"border:1px solid rgba(128,128,128,.4);border-left:4px solid {_ACCENTS[diagnosis.severity]};"
        "padding:8px 12px;margin:4px 0;line-height:1.45;max-width:900px;text-align:left"
    )


def _explanation(diagnosis: Diagnosis, fixes: str) -> str:
    """Return all that comes before the details. In teaching mode each step opens on the next."""
    title = f"<b>{diagnosis.severity.capitalize()}: {_prose(diagnosis.title)}</b>"
    opening = _tag("div", title, "font-size:1.1em") + _small(origin_sentence(diagnosis))
    opening += "".join(map(_excerpt, diagnosis.excerpts))
    cause = _tag("div", _prose(diagnosis.cause), _BLOCK)
    pictures = [*map(_comparison, diagnosis.comparisons), *map(_table, diagnosis.tables)]
    evidence = "".join(pictures) + _list(map(_prose, diagnosis.evidence))
    evidence += _small(" ".join(diagnosis.version_hints))
    if not diagnosis.stepwise:
        return opening + cause + evidence + fixes
    return opening + _folded(
        "Show a hint", cause + _folded("Show the evidence", evidence + _folded("Show the fix", fixes))
    )


def _fix(fix: Fix, number: int) -> str:
    safety = f" <small>({SAFETY_WORDS[fix.safety]})</small>" if fix.edits else ""
    parts = [f"<div><b>Fix {number}:</b> {_prose(fix.title)}{safety}</div>"]
    for edit in fix.edits:
        lines = (_diff_line(sign, text) for sign, text in diff_lines(edit))
        parts += [_small(edit_caption(edit)), _tag("pre", "\n".join(lines), _PRE)]
    if fix.snippet and not fix.edits:
        parts.append(_pre(in_full_view(fix.snippet)))
    parts.append(_small(f"{rerun_sentence(fix)} {fix.warning}".strip()))
    return _tag("div", "".join(parts), _BLOCK)


def _details(diagnosis: Diagnosis) -> str:
    parts = [f"<small>{caption}</small>{_pre(text)}" for caption, text in folded_texts(diagnosis)]
    parts += [_list(map(_link, diagnosis.sources)), _small(proof_sentence(diagnosis))]
    parts.append(_small(f"Entry `{diagnosis.id}`" if diagnosis.id else ""))
    return _folded("CNTK's message, call stack and sources" if diagnosis.error.message else "Sources", "".join(parts))


def _escaped(text: str) -> str:
    return html.escape(printable(text), quote=False)


def _prose(text: str) -> str:
    pieces = re.split(r"`([^`]+)`", text)
    # MathJax looks for its delimiters everywhere but in code, and never across elements.
    pieces[::2] = [re.sub(r"[$\\]", r"<span>\g<0></span>", _escaped(piece)) for piece in pieces[::2]]
    pieces[1::2] = [_tag("code", _escaped(piece), _MONOSPACE) for piece in pieces[1::2]]
    return "".join(pieces)


def _tag(name: str, content: str, style: str) -> str:
    return f'<{name} style="{style}">{content}</{name}>' if content else ""


def _pre(text: str) -> str:
    return _tag("pre", _escaped(text), _PRE)


def _small(text: str) -> str:
    return f"<div><small>{_prose(text)}</small></div>" if text else ""


def _list(items: Iterable[str]) -> str:
    return _tag("ul", "".join(f"<li>{item}</li>" for item in items), f"{_BLOCK};padding-left:20px")


def _folded(summary: str, content: str) -> str:
    if not content:
        return ""
    return f'<details><summary style="display:list-item;cursor:pointer">{summary}</summary>{content}</details>'


def _link(address: str) -> str:
    is_web = re.match(r"https?://\S+$", address)
    return f'<a href="{html.escape(address)}" rel="noopener">{_prose(address)}</a>' if is_web else _prose(address)


def _excerpt(excerpt: Excerpt) -> str:
    text, start, end = excerpt.text, excerpt.start, excerpt.end
    underlined = _tag("u", _escaped(text[start:end]), f"background:{_RED}")
    caption = f"{excerpt.where}, line {excerpt.line}" + (f": {excerpt.label}" if excerpt.label else "")
    return _small(caption) + _tag("pre", _escaped(text[:start]) + underlined + _escaped(text[end:]), _PRE)


def _diff_line(sign: str, text: str) -> str:
    line = _escaped(f"{sign} {text}")
    if sign in "+-":
        name, tint = ("ins", _GREEN) if sign == "+" else ("del", _RED)
        return _tag(name, line, f"background:{tint};text-decoration:none")
    return line


def _cell(text: str, marked: bool = False, name: str = "td", bar: Optional[float] = None) -> str:
    style = f"{_CELL};background:{_RED};font-weight:bold" if marked else _CELL
    return f'<{name} style="{style}">{_bar(bar)}{_prose(text)}</{name}>'


def _bar(length: Optional[float]) -> str:
    """Return a bar and its track. They are borders, which an untrusted notebook keeps and a printer prints."""
    if length is None:
        return ""
    filled = round(length * _BAR_PIXELS)
    sides = f"border-left:{filled}px solid {_ACCENTS['info']};border-right:{_BAR_PIXELS - filled}px solid {_TRACK}"
    return f'<span style="font-size:7px;vertical-align:middle;margin-right:8px;{sides}"></span>'


def _grid(caption: str, rows: Sequence[List[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return _small(caption) + _tag("table", body, "margin:2px 0 6px;width:auto;table-layout:auto")


def _comparison(comparison: Comparison) -> str:
    rows = [[_cell(label), *(_cell(*part) for part in parts)] for label, parts in aligned(comparison)]
    return _grid(comparison.caption, rows)


def _table(table: Table) -> str:
    rows = [
        [_cell(text, index in table.marked, bar=bar) for text, bar in row] for index, row in enumerate(with_bars(table))
    ]
    return _grid(table.caption, [[_cell(text, name="th") for text in table.columns], *rows])
