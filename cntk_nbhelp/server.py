"""The Jupyter server extension, which answers the search panel when no kernel is free to."""

import asyncio
import os
from typing import Any, Dict, List

from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_path_join
from tornado import web

ROUTE = "cntk-nbhelp/search"


def _jupyter_server_extension_points() -> List[Dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.web_app.add_handlers(".*$", [(url_path_join(server.base_url, ROUTE), SearchHandler)])


class SearchHandler(APIHandler):
    @web.authenticated
    async def post(self) -> None:
        """Answer `{words, folder}` with a list of cards. The folder's own entries count, as they do in a kernel."""
        from .frontend import search_in

        asked = self.get_json_body()
        if not isinstance(asked, dict) or not all(isinstance(asked.get(name), str) for name in ("words", "folder")):
            raise web.HTTPError(400, "A search takes `words` and `folder`, both as text.")
        root = os.path.abspath(os.path.expanduser(self.settings["server_root_dir"]))
        folder = os.path.abspath(os.path.join(root, asked["folder"]))
        if not os.path.join(folder, "").startswith(os.path.join(root, "")):
            raise web.HTTPError(400, "The folder is outside the server's own.")
        # It runs in a thread, so that the server goes on passing the output of running cells.
        self.finish(await asyncio.get_event_loop().run_in_executor(None, search_in, folder, asked["words"]))
