from typing import List, Optional

from cntk_nbhelp.facts.fed_data import data_shape, holds_text, is_pandas, leading_values
from cntk_nbhelp.facts.feed import FeedItem, inputs_fed
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, live

from ._conversions import conversion_fixes
from ._describing import data_finding


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report data that holds strings: numerals, which can be converted, or text, which must be encoded."""
    item = next((item for item in inputs_fed(ctx) if str in map(type, leading_values(item.data))), None)
    if item and not holds_text(item.data):
        return data_finding(ctx, item, "numerals", conversion_fixes(ctx, item))
    if item is None or live.has_sequence_axis(item.variable):
        return None
    fixes = [ctx.fix("encode"), ctx.fix("leave_out")]
    return data_finding(ctx, item, "text", fixes, columns=_text_columns(ctx, item) or None)


def _text_columns(ctx: ErrorContext, item: FeedItem) -> List[str]:
    """Return a label for each column of the data that holds text."""
    shape = data_shape(item.data) or ()
    if len(shape) != 2:
        return []
    values, width = leading_values(item.data), shape[1]
    names = item.data_code.origin.names() if item.data_code and live.is_array(item.data) else []
    tables = [each for each in (item.data, *map(ctx.value, names)) if is_pandas(each) and each.shape[1:] == (width,)]
    labels = []
    for place in range(min(width, 500)):
        if holds_text(values[place::width][:200]):
            # A file with no header row has data for headings, so a column is named only as the code names it.
            heading = tables[0].columns[place] if tables else None
            is_written = type(heading) is str and _is_written(ctx, heading)
            labels.append(ctx.say("named" if is_written else "numbered", heading=code(heading), place=place))
    return labels


def _is_written(ctx: ErrorContext, text: str) -> bool:
    """Return whether the text occurs as a literal in the notebook."""
    literals = (part.value for root in ctx.cells_with() for part in root.parts if part.is_literal)
    return text in literals
