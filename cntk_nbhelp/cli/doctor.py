"""Say why CNTK does not import or does not see the GPU, with the command that mends each cause.

It examines this Python, or, if this one has no CNTK, the Jupyter kernels that do. It changes nothing.
Exit code: 0 if it found no problem, 1 if it found one, 2 if it could not examine the Python.
"""

import argparse
import sys
from typing import TYPE_CHECKING, List

from cntk_nbhelp.prose import listed

from . import CommandError, _output

if TYPE_CHECKING:
    from cntk_nbhelp.environment.doctor.target import Target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--python", metavar="PATH", help="examine this interpreter; it need not have cntk_nbhelp")
    which.add_argument("--kernel", metavar="NAME", help="examine this Jupyter kernel")
    parser.add_argument("--json", action="store_true", help="print each finding as one JSON object a line")


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.environment.doctor import DoctorError, report

    status = 0
    for target in _targets(arguments):
        try:
            result = report.examine(target)
        except DoctorError as error:
            raise CommandError(_output.printable(str(error))) from error
        if result.errors:
            status = 1
        if arguments.json:
            for finding in result.findings:
                _output.say_json(finding, python=target.python)
            continue
        _output.say("\n".join(map(_output.printable, result.summary)) + "\n")
        for finding in result.findings:
            _output.say_card(finding)
            _output.say("")
    return status


def _targets(arguments: argparse.Namespace) -> List["Target"]:
    import importlib.util

    from cntk_nbhelp.environment.doctor import target

    if arguments.python is not None:
        return [target.for_python(arguments.python)]
    kernels = target.kernels()
    if arguments.kernel is not None:
        named = [kernel for kernel in kernels if kernel.kernel == arguments.kernel.lower()]
        if not named:
            known = listed(kernel.kernel for kernel in kernels) or "none"
            raise CommandError(_output.printable(f"no Python kernel is named {arguments.kernel}. There are: {known}."))
        return named
    with_cntk = [kernel for kernel in kernels if kernel.seems_to_have_cntk]
    if importlib.util.find_spec("cntk") or not with_cntk:
        return [target.for_python(sys.executable)]
    version = ".".join(map(str, sys.version_info[:2]))
    _output.say(f"This Python ({version}) has no CNTK, so these are the kernels that do.\n", sys.stderr)
    return with_cntk
