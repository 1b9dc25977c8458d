"""The views show a Diagnosis, and know nothing else."""

from typing import Any, Dict

from cntk_nbhelp.diagnosis import MIME_TYPE, Diagnosis

from .html import render_html
from .size import capped
from .text import render_text


def bundle(diagnosis: Diagnosis) -> Dict[str, Any]:
    """Return the card as the data of one `display_data` message."""
    card = capped(diagnosis)
    return {MIME_TYPE: card.to_json(), "text/html": render_html(card), "text/plain": render_text(card)}
