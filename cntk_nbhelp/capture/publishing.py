"""Send a card to the front end, in the form that suits it."""

import contextlib
import pkgutil
import sys
import uuid
from typing import TYPE_CHECKING, Any, Dict, Iterator, Optional

from .options import CntkNbhelp
from .patch import Patch

if TYPE_CHECKING:
    from cntk_nbhelp.diagnosis import Diagnosis


class Publisher:
    def __init__(self, shell: Any, options: CntkNbhelp) -> None:
        self._shell = shell
        self._options = options
        # `%%capture` swaps the shell's publisher, yet lets the traceback through; the card goes with the traceback.
        self._display = shell.display_pub
        self._greeted_page: Optional[str] = None

    def publish(self, diagnosis: "Diagnosis") -> None:
        from cntk_nbhelp.views import bundle
        from cntk_nbhelp.views.terminal import render_for

        if not hasattr(self._shell, "kernel") and sys.stdout.isatty():
            print(render_for(sys.stdout, diagnosis))
            return
        if self._page_lacks_script():
            self._send_script()
        self._display.publish(bundle(diagnosis))

    def greet_page(self) -> None:
        """Send the script once to each page that lacks it, so that it tells the notebook before the first card."""
        if self._page_lacks_script() and self._page_id() != self._greeted_page:
            self._send_script()

    @contextlib.contextmanager
    def already_flushed(self) -> Iterator[None]:
        """Skip the flush of both streams, which a kernel would repeat and wait for when a card follows a traceback."""
        with contextlib.ExitStack() as undo:
            if hasattr(self._display, "_flush_streams"):
                undo.callback(Patch(self._display, "_flush_streams", lambda original: None).undo)
            yield

    def _page_id(self) -> str:
        return self._shell.parent_header.get("header", {}).get("session", "")

    def _page_lacks_script(self) -> bool:
        if self._options.view == "static" or not hasattr(self._shell, "kernel"):
            return False
        request = self._shell.parent_header or {}
        if "cellId" in request.get("metadata", {}):  # Once it has the script, the classic Notebook names its cells too.
            return False
        return self._options.view == "widget" or _is_from_classic(request)

    def _send_script(self) -> None:
        """Give the classic Notebook the code that draws cards. A saved script would run whenever the file is opened."""
        script = (pkgutil.get_data("cntk_nbhelp.views", "built/classic.js") or b"").decode("utf-8")
        output = {"metadata": {"cntk_nbhelp": "script"}, "transient": {"display_id": uuid.uuid4().hex}}
        self._display.publish({"application/javascript": script}, **output)
        self._display.publish({"text/plain": ""}, update=True, **output)
        self._greeted_page = self._page_id()


def _is_from_classic(request: Dict[str, Any]) -> bool:
    """Return whether the classic Notebook sent this request. No front end names itself, so this goes by its habits.

    Its script has this user name and protocol version written in. Consoles also send no cell id, but they are built on
    jupyter_client, whose protocol is later.
    """
    header = request.get("header", {})
    return (header.get("username"), header.get("version")) == ("username", "5.2")
