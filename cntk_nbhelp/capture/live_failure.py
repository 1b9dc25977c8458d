"""Make the Failure of a live exception."""

import functools
import glob
import linecache
import os
import sys
from typing import List, Sequence

from cntk_nbhelp import native_stack
from cntk_nbhelp.context.frames import Frame
from cntk_nbhelp.diagnosis import Error
from cntk_nbhelp.failure import KERAS_BACKEND, Failure, Platform

MAX_CHAINED = 10


def failure_of(exception: BaseException, frames: Sequence[Frame], native_output: str = "") -> Failure:
    message, stack = native_stack.split(_message(exception))
    internal = "\n".join(_frame_text(frame) for frame in frames if frame.speaks_for_cntk)
    # An entry's `when` and `unless` need what a pasted traceback would also show.
    context = [frame.module for frame in frames] + [_message(other) for other in chain_of(exception)[1:]]
    if f"keras.backend.{KERAS_BACKEND}" in sys.modules and "keras" in " ".join([message, *context]):
        context.append("Using CNTK backend")  # Keras printed this when it was imported.
    error = Error(type(exception).__name__, message, internal, stack, native_output)
    return Failure(error, running_platform(), "\n".join([*context, native_output]))


def chain_of(exception: BaseException) -> List[BaseException]:
    """Return the exception, and then those that it was raised from."""
    chain = [exception]
    while len(chain) < MAX_CHAINED:
        last = chain[-1]
        earlier = last.__cause__ if last.__suppress_context__ else last.__context__
        if earlier is None:
            break
        chain.append(earlier)
    return chain


def running_platform() -> Platform:
    version = vars(sys.modules["cntk"]).get("__version__") if sys.modules.get("cntk") else None
    kernel = os.uname().sysname if hasattr(os, "uname") else "Windows"  # `platform.system` starts a process on 3.6.
    system = {"Darwin": "macOS"}.get(kernel, kernel)
    python = ".".join(map(str, sys.version_info[:2]))
    build = _build_kind(sys.modules["cntk"].__file__ or "") if version else None
    return Platform(version, build, system, "python", python, live=True)


@functools.lru_cache(maxsize=1)
def _build_kind(package_file: str) -> str:
    # Asking CNTK for its devices would start the GPU. Only a GPU build has this library beside it.
    folder = glob.escape(os.path.dirname(package_file))
    return "GPU" if glob.glob(f"{folder}/*cudart*") or glob.glob(f"{folder}/libs/*cudart*") else "CPU"


def _message(exception: BaseException) -> str:
    # `str` of an exception could run a `__str__` or `__repr__` of the user's.
    if type(exception) in (FileNotFoundError, IsADirectoryError, PermissionError, OSError):
        return str(exception)
    return " ".join(argument for argument in exception.args if type(argument) is str)


def _frame_text(frame: Frame) -> str:
    source = linecache.getline(frame.bytecode.co_filename, frame.line).strip()
    return f"{frame.module}, line {frame.line}, in {frame.function}\n    {source}".rstrip()
