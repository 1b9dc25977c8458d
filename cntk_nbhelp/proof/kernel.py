"""Drive a real kernel with the extension loaded, one cell at a time, as `check` and `repair` do."""

import ast
import contextlib
import json
import os
import queue
import subprocess
import tempfile
import time
from typing import Any, Dict, Iterator, NamedTuple, Optional, Sequence

from cntk_nbhelp.diagnosis import MIME_TYPE
from cntk_nbhelp.native_stack import split

PASSED, FAILED, DIED, TIMED_OUT = "passed", "failed", "kernel died", "timed out"
START_SECONDS = 120
POLL_SECONDS = 0.2
REPLY_SECONDS = 5  # A kernel replies before it says that it is idle, so the reply is not long in coming.
_LOAD = "%load_ext cntk_nbhelp"

# Python 3.6's kernel drops a message that holds a file name that is not UTF-8, and with it the cell's error.
_SEND_ANY_TEXT = """
import json

def pack(message, strictly=session.pack):
    try:
        return strictly(message)
    except UnicodeEncodeError:
        return json.dumps(message, default=str).encode()

session.pack = pack
"""


class KernelError(RuntimeError):
    """The kernel could not be started, or did not answer. The message says why."""


class ShownCard(NamedTuple):
    diagnosis: Dict[str, Any]
    text: str


class NotebookOutcome(NamedTuple):
    status: str
    error: str = ""
    cell: Optional[int] = None  # This counts all of the notebook's cells, from 1.
    card: Optional[ShownCard] = None
    warnings: Sequence[ShownCard] = ()


def find_spec(name: str) -> Any:
    """Return the description of the kernel that has this name. Raises KernelError."""
    from jupyter_client.kernelspec import NoSuchKernel, get_kernel_spec

    try:
        return get_kernel_spec(name)
    except NoSuchKernel:
        raise KernelError(f"there is no kernel named {name}; `cntk-nbhelp setup` makes one") from None


@contextlib.contextmanager
def kernel_manager(name: str = "") -> Iterator[Any]:
    """Yield a manager that uses socket files where it can, as kernels that start together can race for a TCP port.

    They lie beside its connection file, in a folder of their own.
    """
    from jupyter_client.manager import KernelManager

    with tempfile.TemporaryDirectory(prefix="cntk-nbhelp-") as sockets:
        address = {} if os.name == "nt" else {"transport": "ipc", "ip": os.path.join(sockets, "kernel")}
        yield KernelManager(kernel_name=name, connection_file=os.path.join(sockets, "kernel.json"), **address)


class Kernel:
    """A started kernel. Use it in a `with` statement, which raises KernelError if it does not start."""

    _client: Any = None

    def __init__(self, manager: Any, spec: Any, folder: str, is_disposable: bool = False) -> None:
        self._manager, self._spec, self._folder = manager, spec, folder
        self._is_disposable = is_disposable  # Nothing that it writes is kept, so it needs no time to end.

    def __enter__(self) -> "Kernel":
        self._manager._kernel_spec = self._spec
        try:
            self._manager.start_kernel(
                cwd=os.path.abspath(self._folder), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
        except OSError as error:
            raise KernelError(f"the kernel {self._spec.display_name} did not start: {error}") from None
        with contextlib.ExitStack() as undo:
            undo.push(self)
            loading = self._load()
            if loading.status != PASSED:
                raise KernelError(f"the kernel could not load cntk_nbhelp: {loading.error}")
            undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.stop_channels()
        self._manager.shutdown_kernel(now=self._is_disposable)

    def execute(self, source: str, cell_id: str, deadline: float, store_history: bool = True) -> NotebookOutcome:
        """Return how a cell ended. If it killed the kernel, a new one stands in its place."""
        outcome = self._execute(source, cell_id, deadline, store_history)
        if outcome.status != DIED:
            return outcome
        self._client.stop_channels()
        self._manager.restart_kernel(now=True)
        loading = self._load()  # The next kernel reads the crash record of this one.
        return outcome._replace(card=loading.card or next(iter(loading.warnings), None))

    def call(self, module: str, function: str, *arguments: str) -> Any:
        """Return the JSON that one of our functions gives in the kernel, leaving no trace. Raises KernelError."""
        expression = f"__import__('importlib').import_module({module!r}).{function}(*{arguments!a})"
        request = self._client.execute("", silent=True, user_expressions={"answer": expression})
        reply = self._reply(request, START_SECONDS)
        answer = reply.get("user_expressions", {}).get("answer", {})
        if answer.get("status") != "ok":
            reason = answer.get("evalue", "it did not reply")
            raise KernelError(f"the kernel could not call {module}.{function}: {reason}")
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def _load(self) -> NotebookOutcome:
        self._client = self._manager.client()
        self._client.start_channels()
        try:
            self._client.wait_for_ready(timeout=START_SECONDS)
        except RuntimeError as error:
            return NotebookOutcome(DIED, str(error))
        deadline = time.monotonic() + START_SECONDS
        prepare = f"exec({_SEND_ANY_TEXT!r}, dict(session=get_ipython().kernel.session))"
        self._execute(prepare, "prepare", deadline, store_history=False)
        return self._execute(_LOAD, "load", deadline, store_history=False)

    def _execute(self, source: str, cell_id: str, deadline: float, store_history: bool) -> NotebookOutcome:
        content = {"code": _encodable(source), "silent": False, "store_history": store_history, "allow_stdin": False}
        request = self._client.session.msg(
            "execute_request", {**content, "stop_on_error": False}, metadata={"cellId": _encodable(cell_id)}
        )
        self._client.shell_channel.send(request)
        request_id = request["header"]["msg_id"]
        outcome = NotebookOutcome(PASSED)
        while time.monotonic() < deadline:
            try:
                message = self._client.get_iopub_msg(timeout=POLL_SECONDS)
            except queue.Empty:
                if not self._manager.is_alive():
                    return NotebookOutcome(DIED, "the kernel's process ended")
                continue
            if message["parent_header"].get("msg_id") != request_id:
                continue
            body = message["content"]
            if body.get("execution_state") == "idle":
                return outcome if outcome.status == FAILED else self._by_reply(request_id, outcome)
            outcome = _outcome_after(message["msg_type"], body, outcome)
        return NotebookOutcome(TIMED_OUT, "the time limit ran out")

    def _by_reply(self, request_id: str, outcome: NotebookOutcome) -> NotebookOutcome:
        """Return the outcome as the reply has it. A UsageError shows no traceback, so only the reply tells of it."""
        reply = self._reply(request_id, REPLY_SECONDS)
        if not reply:
            return outcome._replace(status=FAILED, error="the kernel ended the cell without saying how it went")
        return outcome if reply["status"] == "ok" else _outcome_after("error", reply, outcome)

    def _reply(self, request_id: str, seconds: float) -> Dict[str, Any]:
        """Return the content of the reply to a request, or an empty dict if none comes in time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._manager.is_alive():
            with contextlib.suppress(queue.Empty):
                reply = self._client.get_shell_msg(timeout=POLL_SECONDS)
                if reply["parent_header"].get("msg_id") == request_id:
                    return reply["content"]
        return {}


def _encodable(text: str) -> str:
    """Return the text with each lone surrogate, which stands for a byte that is not UTF-8, written as an escape."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def _outcome_after(kind: str, body: Dict[str, Any], outcome: NotebookOutcome) -> NotebookOutcome:
    """Return the outcome, updated with the error or the card in one message from the kernel."""
    # Under `%%time` or `%run` a cell that shows an error can still end with the status `ok`.
    if kind == "error":
        error = f"{body.get('ename')}: {split(body.get('evalue', ''))[0]}"
        return outcome._replace(status=FAILED, error=_encodable(error))
    data = body.get("data", {})
    if kind != "display_data" or MIME_TYPE not in data:
        return outcome
    card = ShownCard(data[MIME_TYPE], data.get("text/plain", ""))
    if card.diagnosis["severity"] == "warning":
        return outcome._replace(warnings=[*outcome.warnings, card])
    return outcome._replace(card=card) if card.diagnosis["severity"] == "error" else outcome
