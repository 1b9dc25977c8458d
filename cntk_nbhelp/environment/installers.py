"""Install packages in an environment: from conda-forge through py-rattler, which needs no conda, and with pip."""

import collections
import importlib.util
import os
import re
import subprocess
import sys
import time
from typing import Callable, Deque, Dict, Optional, Sequence

from . import SetupError, condarc
from .recipe import EnvironmentPaths, variables

RETRIES = 4
LINES_SHOWN_ON_FAILURE = 15

# These are meant for the user's own Python, and would send pip's files elsewhere or hide what is missing.
_HOST_SETTINGS = ("PYTHONHOME", "PYTHONPATH", "PIP_PREFIX", "PIP_ROOT", "PIP_TARGET")
_PIP_SETTINGS = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"}
_BROKEN_DOWNLOAD = re.compile(
    r"HTTP error (429|5)|ReadTimeoutError|ProtocolError|NOT MATCH THE HASHES|Wheel .* invalid"
)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@|/t/[^/\s]+")  # This finds a password or a conda token in an address.


def require_tools() -> None:
    if sys.version_info < (3, 10):
        raise SetupError(
            f"setup needs Python 3.10 or later, and this is {sys.version_info[0]}.{sys.version_info[1]}. "
            "Run it from a current Python; it fetches Python 3.6 for CNTK itself."
        )
    for module, package in (("rattler", "py-rattler"), ("filelock", "filelock"), ("yaml", "pyyaml")):
        if not importlib.util.find_spec(module):
            raise SetupError(f"setup needs {package}, which the `lab` extra brings. Run `pip install {package}`.")


def conda_install(
    paths: EnvironmentPaths, packages: Sequence[str], show_progress: bool = False, rewrite: bool = False
) -> None:
    """Add the packages and all that they need. Those that are there stay, and with `rewrite` are written again."""
    import asyncio

    import rattler

    network = condarc.read()

    async def install() -> None:
        config = rattler.Config()
        for scheme, proxy in network.proxies.items():
            config.set(f"proxy-config.{scheme}", proxy)
        client = rattler.Client.from_config(config, max_retries=RETRIES)
        present = [rattler.PrefixRecord.from_path(file) for file in paths.root.glob("conda-meta/*.json")]
        records = await rattler.solve(
            [network.channel],
            [*packages, *(record.name.normalized for record in present)],
            gateway=rattler.Gateway(client=client),
            locked_packages=present,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        again = {record.name.normalized for record in records} if rewrite else None
        await rattler.install(records, paths.root, reinstall_packages=again, show_progress=show_progress, client=client)

    try:
        asyncio.run(install())  # novermin
    except Exception as error:  # Rattler's errors share no base class.
        problem = f"Could not install {', '.join(packages)} from {network.channel}: {str(error).strip()}"
        advice = "Check the network and the free disk space, then run the command again."
        raise SetupError(f"{_CREDENTIALS.sub('', problem)}\n{advice}") from error


def pip_install(paths: EnvironmentPaths, arguments: Sequence[str], on_line: Callable[[str], None]) -> None:
    """Run `pip install`, and again if a download broke: pip itself retries only some kinds of failure."""
    command = ["install", "--prefer-binary", *arguments]
    for attempt in range(RETRIES):
        try:
            return pip(paths, command, on_line)
        except SetupError as error:
            if not _BROKEN_DOWNLOAD.search(str(error)):
                raise
            time.sleep(attempt)
    return pip(paths, command, on_line)


def pip(paths: EnvironmentPaths, arguments: Sequence[str], on_line: Callable[[str], None] = lambda line: None) -> None:
    proxies = {f"{scheme}_proxy": proxy for scheme, proxy in condarc.read().proxies.items()}
    run_python(paths, ["-m", "pip", *arguments], on_line, proxies)


def run_python(
    paths: EnvironmentPaths,
    arguments: Sequence[str],
    on_line: Callable[[str], None] = lambda line: None,
    settings: Optional[Dict[str, str]] = None,
) -> None:
    """Run the environment's Python, apart from the user's packages. Raises SetupError with its last output."""
    inherited = {name: value for name, value in os.environ.items() if name not in _HOST_SETTINGS}
    path = os.pathsep.join([*map(str, paths.program_folders), os.environ.get("PATH", os.defpath)])
    last_lines: Deque[str] = collections.deque(maxlen=LINES_SHOWN_ON_FAILURE)
    with subprocess.Popen(
        [str(paths.python), "-I", *arguments],
        env={**inherited, **variables(paths), **_PIP_SETTINGS, **(settings or {}), "PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        close_fds=False,  # The child inherits the folder's lock.
        encoding="utf-8",
        errors="replace",
    ) as child:
        try:
            for line in child.stdout or ():
                last_lines.append(line)
                on_line(line)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        command = " ".join(arguments[:3])
        raise SetupError(f"`python {command}` ended with status {child.returncode}:\n{''.join(last_lines).rstrip()}")
