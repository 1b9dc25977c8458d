"""Build, refresh and remove a CNTK environment and its kernel. Every step can be interrupted and run again."""

import os
import tempfile
from pathlib import Path
from typing import Optional

from cntk_nbhelp.folders import data_folder
from cntk_nbhelp.prose import listed

from . import SetupError, installers, kernelspec, own_wheel, prefix, recipe
from .progress import SetupProgress
from .recipe import EnvironmentPaths, Machine


def set_up(version: Optional[str], folder: Optional[str], progress: SetupProgress, graphviz: bool = False) -> None:
    require_supported(Machine.this())
    installers.require_tools()
    root = _root(version, folder)
    version = version or prefix.read_state(root).cntk or recipe.LATEST
    awkward = EnvironmentPaths(root).awkward_character
    if awkward:
        raise SetupError(
            f"Python 3.6 cannot be installed under a path that holds {awkward!r}. Give `--prefix` another."
        )
    kernelspec.require_free_name(version)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = own_wheel.pack(Path(scratch))
        with prefix.claimed(root, lambda: progress.say(f"Waiting for another setup in {root} ...")):
            _require_version(root, version)
            _Build(version, EnvironmentPaths(root), wheel, progress).run()
            if graphviz:
                _add_graphviz(EnvironmentPaths(root), progress)
            kernelspec.register(version, EnvironmentPaths(root))
    progress.say(f'CNTK {version} is ready in {root}.\nIn Jupyter, choose the kernel "CNTK {version}".')


def remove(version: Optional[str], folder: Optional[str], progress: SetupProgress) -> None:
    installers.require_tools()
    root = _root(version, folder)
    ours = prefix.is_ours(root)
    if ours and version:
        _require_version(root, version)
    kernels = [known for known in recipe.WHEEL_VERSIONS if kernelspec.registered_root(known) == root]
    if ours:
        left = prefix.remove(root, lambda: progress.say(f"Waiting for another setup in {root} ..."))
        progress.say(f"Removed the environment in {root}." + (f" Left your own {listed(left)}." if left else ""))
    for known in kernels:  # This comes last, since the kernel is how an interrupted run finds the folder again.
        kernelspec.unregister(known)
        progress.say(f"Removed the kernel {kernelspec.name_for(known)}.")
    if not ours and root.exists():
        raise SetupError(f"{root} was not made by setup, so it is left as it is.")
    if not ours and not kernels:
        progress.say(f"Nothing to remove: there is no {root}.")


def require_supported(machine: Machine) -> None:
    if machine.obstacle:
        raise SetupError(
            f"CNTK has no wheel for {machine.obstacle}: it runs only on x86-64 Linux and Windows. "
            "Run setup on such a machine, or in a container: `docker run --platform linux/amd64 -it python bash`."
        )


def _root(version: Optional[str], folder: Optional[str]) -> Path:
    """Return the folder asked for, or else the one that the kernel already uses, or else the default."""
    if folder is not None:
        if not folder:
            raise SetupError("`--prefix` is empty. Give it a folder, or leave it out.")
        return Path(os.path.realpath(os.path.expanduser(folder)))
    version = version or recipe.LATEST
    return kernelspec.registered_root(version) or Path(os.path.realpath(data_folder()), kernelspec.name_for(version))


def _require_version(root: Path, version: str) -> None:
    present = prefix.read_state(root).cntk
    if present and present != version:
        raise SetupError(f"{root} holds CNTK {present}, not {version}. Use `--cntk {present}`, or another `--prefix`.")


def _add_graphviz(paths: EnvironmentPaths, progress: SetupProgress) -> None:
    with progress.step("Installing Graphviz from conda-forge"):
        installers.conda_install(paths, [*recipe.conda_packages(paths), "graphviz"], progress.on_terminal)
        # Its own install script, which lists the output formats for `dot`, is not run for it.
        installers.run_python(paths, ["-c", "import subprocess; subprocess.check_call(['dot', '-c'])"])


class _Build:
    def __init__(self, version: str, paths: EnvironmentPaths, wheel: own_wheel.Wheel, progress: SetupProgress) -> None:
        self._version, self._paths, self._wheel, self._progress = version, paths, wheel, progress
        self._cntk = f"cntk=={recipe.WHEEL_VERSIONS[version]}"
        self._conda = recipe.conda_packages(paths)
        self._pip = [*recipe.KERNEL_PACKAGES, *recipe.TUTORIAL_PACKAGES]
        self._packages = ", ".join([*self._conda, *self._pip])

    def run(self) -> None:
        """Build the environment, or bring a finished one up to date and repair it if it no longer works."""
        root = self._paths.root
        if prefix.read_state(root).built_at != str(root):
            self._save_state(cntk=self._version, built_at="")
            prefix.clear(root)
            self._install()
            self._save_state(built_at=str(root))
            self._finish()
            return
        if prefix.read_state(root).packages != self._packages and self._pip_runs():
            self._update()
        try:
            self._finish()
        except (SetupError, OSError):
            # In place, so that the packages that the user has added stay.
            self._progress.say("The environment no longer works, so it is being repaired.")
            self._install(again=True)
            self._finish()

    def _install(self, again: bool = False) -> None:
        self._save_state(package_digest="")
        with self._progress.step("Installing Python 3.6 and MPI from conda-forge"):
            installers.conda_install(self._paths, self._conda, self._progress.on_terminal, rewrite=again)
        with self._progress.step(f"Installing CNTK {self._version} and the kernel's packages"):
            if again:
                installers.pip(self._paths, ["uninstall", "--yes", "cntk-gpu"])  # It cannot share a folder with cntk.
                self._pip_install("--no-compile", "--force-reinstall", self._cntk)
            self._pip_install("--no-compile", self._cntk, *self._pip)
        self._save_state(packages=self._packages)

    def _pip_runs(self) -> bool:
        try:
            installers.pip(self._paths, ["--version"])
        except (SetupError, OSError):
            return False
        return True

    def _update(self) -> None:
        """Add what an earlier setup left out. CNTK is not named, since the user may have swapped in the GPU build."""
        with self._progress.step("Adding the packages that this environment lacks"):
            installers.conda_install(self._paths, self._conda, self._progress.on_terminal)
            self._pip_install("--no-compile", *self._pip)
        self._save_state(packages=self._packages)

    def _finish(self) -> None:
        """Link the libraries, install this copy of cntk_nbhelp, and check that CNTK trains."""
        recipe.link_libraries(self._paths)
        if prefix.read_state(self._paths.root).package_digest != self._wheel.digest:
            self._install_own_wheel()
        with self._progress.step("Checking that CNTK trains"):
            trial = ["-W", "ignore", "-m", f"{__package__}.trial", self._version]
            try:
                installers.run_python(self._paths, trial)
            except SetupError as error:
                advice = f'For every cause, run: cntk-nbhelp doctor --python "{self._paths.python}"'
                raise SetupError(f"{error}\n{advice}") from error

    def _install_own_wheel(self) -> None:
        title = "Linking cntk_nbhelp to its checkout" if self._wheel.linked else "Installing this copy of cntk_nbhelp"
        with self._progress.step(title):
            self._save_state(package_digest="")
            # pip would keep an older copy that has the same version number.
            installers.pip(self._paths, ["uninstall", "--yes", own_wheel.NAME])
            self._pip_install(str(self._wheel.file))
            self._save_state(package_digest=self._wheel.digest)

    def _pip_install(self, *arguments: str) -> None:
        installers.pip_install(self._paths, arguments, self._progress.detail)

    def _save_state(self, **changes: str) -> None:
        root = self._paths.root
        prefix.write_state(root, prefix.read_state(root)._replace(**changes))  # type: ignore[arg-type]
