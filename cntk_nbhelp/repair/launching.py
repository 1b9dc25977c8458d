"""Start a kernel for a draft, in the sandbox or in place, with the helper modules as the draft has them."""

import contextlib
import copy
import os
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, Optional, Sequence

from cntk_nbhelp.files.rewriting import rewrite
from cntk_nbhelp.folders import CRASHES_VARIABLE
from cntk_nbhelp.proof.kernel import Kernel, kernel_manager

from .draft import Draft
from .project import Project
from .sandbox import Sandbox

IN_KERNEL = f"{__package__}.in_kernel"


class Launcher:
    """This starts the kernels of one repair. Making one may raise NoSandbox, unless `in_place` says to do without."""

    def __init__(self, project: Project, spec: Any, in_place: bool = False, arguments: Sequence[str] = ()) -> None:
        self._project, self._spec, self._arguments = project, spec, arguments
        # Jupyter reads a bare `python` as its own.
        self.python = sys.executable if spec.argv[0] in ("python", "python3") else spec.argv[0]
        self._copies: Dict[str, str] = {}  # The running kernel sees each of these files in place of a helper.
        self._sandbox: Optional[Sandbox] = None
        if not in_place:
            self._sandbox = Sandbox(self.python, project.folder, project.named_paths)

    @contextlib.contextmanager
    def kernel(self, draft: Draft) -> Iterator[Kernel]:
        with contextlib.ExitStack() as stack:
            manager = stack.enter_context(kernel_manager())
            scratch = os.path.dirname(manager.connection_file)
            spec = copy.deepcopy(self._spec)  # Under traitlets 4, a shallow copy shares its values.
            spec.env = {**spec.env, CRASHES_VARIABLE: os.path.join(scratch, "crashes")}
            spec.argv = [self.python, *spec.argv[1:], "--HistoryManager.enabled=False"]
            if self._sandbox:
                self._copies = {path: os.path.join(scratch, f"{at}.py") for at, path in enumerate(draft.helpers)}
                self.update_helpers(draft)
                spec.argv = [*self._sandbox.command(scratch, self._copies), *spec.argv]
            else:
                # Python tells versions of a module apart only by their size and the second of their change.
                spec.env = {**spec.env, "PYTHONDONTWRITEBYTECODE": "1"}
                for path, content in self._project.helper_contents(draft).items():
                    original = Path(path).read_bytes()
                    if draft.helpers[path] != self._project.original.helpers[path]:
                        rewrite(path, original, content)
                        stack.callback(rewrite, path, content, original)
            kernel = stack.enter_context(Kernel(manager, spec, self._project.folder, self._sandbox is not None))
            if draft.is_script:
                kernel.call(IN_KERNEL, "act_as_script", os.path.abspath(self._project.path), *self._arguments)
            yield kernel

    def update_helpers(self, draft: Draft) -> bool:
        """Show the running kernel this draft's helper files, and return whether that could be done."""
        if self._copies.keys() != draft.helpers.keys():
            return False
        for path, content in self._project.helper_contents(draft).items():
            Path(self._copies[path]).write_bytes(content)
        return True
