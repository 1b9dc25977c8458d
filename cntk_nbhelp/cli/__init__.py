"""This package is the `cntk-nbhelp` command.

Each public module here is a subcommand: its docstring is the help, and it has `add_arguments(parser)` and
`run(arguments) -> int`. All are imported at start, so they import what is heavy inside `run`.
"""

import argparse
import importlib
import pkgutil
import sys
from typing import Optional, Sequence

from cntk_nbhelp import __version__

EXIT_COULD_NOT_RUN = 2
EXIT_INTERRUPTED = 130


class CommandError(Exception):
    """The command could not run; the message says why and is shown without a traceback."""


def main(argv: Optional[Sequence[str]] = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        return arguments.run(arguments)
    except CommandError as error:
        print(f"cntk-nbhelp: {error}", file=sys.stderr)
        return EXIT_COULD_NOT_RUN
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cntk-nbhelp", description="Explains Microsoft CNTK errors.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", dest="command")
    commands.required = True
    for name in sorted(found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")):
        module = importlib.import_module(f"{__name__}.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
