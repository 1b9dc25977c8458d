"""Register an environment as a Jupyter kernel, and find or remove the kernels that setup registered."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, Dict, Optional

from . import SetupError
from .recipe import EnvironmentPaths, variables

# CNTK's start-up check warns of every system but Ubuntu 16.04, and of libraries that the CPU build does not use.
_QUIET_IMPORT = "ignore:::cntk.cntk_py_init"


def name_for(version: str) -> str:
    return f"cntk-{version}"


def folder_for(version: str) -> Path:
    try:
        from jupyter_core.paths import jupyter_data_dir
    except ImportError:
        raise SetupError("setup needs Jupyter, which the `lab` extra brings. Run `pip install jupyterlab`.") from None
    return Path(jupyter_data_dir(), "kernels", name_for(version)).absolute()


def registered_root(version: str) -> Optional[Path]:
    """Return the environment behind the kernel, if setup registered it."""
    try:
        spec = json.loads((folder_for(version) / "kernel.json").read_text("utf-8"))
        return Path(spec["metadata"]["cntk_nbhelp"]["prefix"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def require_free_name(version: str) -> None:
    folder = folder_for(version)
    if (folder / "kernel.json").exists() and not registered_root(version):
        raise SetupError(
            f"There is a kernel named {name_for(version)} that setup did not make, in {folder}. "
            f"Rename that folder, or run `jupyter kernelspec remove {name_for(version)}`."
        )


def register(version: str, paths: EnvironmentPaths) -> None:
    folder = folder_for(version)
    folder.mkdir(parents=True, exist_ok=True)
    for logo in paths.root.glob("share/jupyter/kernels/python3/logo-*"):
        shutil.copy(logo, folder)
    draft = folder / f"kernel.json.{os.getpid()}"
    draft.write_text(json.dumps(describe(version, paths), indent=1), "utf-8")
    draft.replace(folder / "kernel.json")


def unregister(version: str) -> None:
    shutil.rmtree(folder_for(version))


def describe(version: str, paths: EnvironmentPaths) -> Dict[str, Any]:
    """Return the content of the kernel's `kernel.json`."""
    # With the environment first on PATH, `!pip` and `!python` in a notebook are the kernel's own.
    folders = [str(folder).replace("$", "$$") for folder in paths.program_folders]
    return {
        "argv": [str(paths.python), "-W", _QUIET_IMPORT, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": f"CNTK {version}",
        "language": "python",
        "env": {**variables(paths), "PATH": (";" if paths.windows else ":").join([*folders, "${PATH}"])},
        "metadata": {"cntk_nbhelp": {"prefix": str(paths.root)}},
    }
