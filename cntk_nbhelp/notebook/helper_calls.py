"""Follow a call into the user's own modules, whose functions may train, write files or change their arguments."""

from typing import Dict, Iterable, List, Mapping, Sequence, Tuple

from cntk_nbhelp.syntax.cells import Module

from .effects import Call, Effects, statements_of


class HelperFunctions:
    """The functions of the user's modules.

    They go by their last name, as library calls do, so one that two modules define stands for both.
    """

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self.renamed: Dict[str, str] = {}  # This holds the `b` of each `import a.b as c`, under `c`.
        self._module_names = {part for name in modules for part in name.split(".")}
        self._bodies: Dict[str, List[Effects]] = {}
        for statement in (each for module in modules.values() for each in statements_of(module.source)):
            self.renamed.update(statement.effects.renamed)
            for name, body in statement.effects.bodies:
                _, dot, last = name.rpartition(".")
                self._bodies.setdefault(dot + last, []).append(body)

    def called_by(self, call: Call) -> Tuple[Sequence[Effects], Call]:
        """Return the bodies that a call may run, and the call as they see it, where a module is no receiver."""
        name, passed = call.name, call.passed
        receiver = passed.get(0, "")
        if name.startswith(".") and self.renamed.get(receiver, receiver) in self._module_names:
            name = name[1:]
            passed = {at - 1 if isinstance(at, int) else at: each for at, each in passed.items() if at != 0}
        bodies = self._bodies.get(name) or self._bodies.get(self.renamed.get(name, ""), [])
        return bodies, call._replace(name=name, passed=passed)

    def reached_by(self, calls: Iterable[Call]) -> List[Effects]:
        """Return every body that the calls may run, directly or not."""
        reached: Dict[Effects, None] = {}
        pending = list(calls) if self._bodies else []
        while pending:
            for body in (body for body in self.called_by(pending.pop())[0] if body not in reached):
                reached[body] = None
                pending += body.calls
        return list(reached)
