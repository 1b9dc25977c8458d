"""Define the `--kernel` and `--timeout` values of the commands that run code."""

import argparse
import importlib.util
from typing import List

from . import CommandError

DEFAULT = "cntk-2.7"


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernel", metavar="NAME", action="append", help=f"may be repeated; default {DEFAULT}")


def chosen(arguments: argparse.Namespace) -> List[str]:
    """Return the names of the kernels to run, each once. Raises CommandError if none can be started from here."""
    if not importlib.util.find_spec("jupyter_client"):
        raise CommandError("running code in a kernel needs jupyter_client, which the `lab` extra brings")
    return list(dict.fromkeys(arguments.kernel or [DEFAULT]))


def seconds(text: str) -> float:
    """Return the value of a `--timeout`."""
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)
