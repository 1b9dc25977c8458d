import re
from typing import Iterator, Optional, Tuple

from cntk_nbhelp.catalog.releases import release_key
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, edits, ref

_RELEASE = re.compile(r"(?<![\d.])(\d)['\"]?(?:\.|, *['\"]?)(\d)\b")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `raise` or `assert` that refuses this release of CNTK for an earlier one."""
    failed, installed = ctx.failing, ctx.failure.platform.cntk
    if failed is None or not installed or ctx.cntk_frames:
        return None
    statement = failed.statement
    if statement.text.startswith("assert") and statement.test:
        test, passes_if = statement.test, True
    elif statement.tests and (re.match(r"raise\b", statement.text) or isinstance(ctx.exception, SystemExit)):
        test, passes_if = statement.tests[0], statement.condition is None
    else:
        return None
    parts = list(_about_version(test, passes_if))
    written = " ".join(step.text for part, _ in parts for step in part.upstream if step.is_literal or step.is_tuple)
    wanted = sorted({".".join(numbers) for numbers in _RELEASE.findall(written)})
    if not parts or any(release_key(each) > release_key(installed) for each in wanted):
        return None
    is_version_2 = f"{ref('cntk')}.__version__.startswith('2.')"
    changes = [edits.replace(part, is_version_2 if truth else f"not {is_version_2}") for part, truth in parts]
    return ctx.finding(at=test, fixes=[ctx.fix("widen", changes)], installed=installed)


def _about_version(test: Expr, truth: bool) -> Iterator[Tuple[Expr, bool]]:
    """Yield the largest parts of a test that ask only about CNTK's version, with the truth that lets the code go on."""
    if _is_all_about_version(test):
        yield test, truth
    elif test.operator in ("and", "or", "not"):
        for operand in test.operands:
            yield from _about_version(operand, truth != (test.operator == "not"))


def _is_all_about_version(test: Expr) -> bool:
    if test.operator in ("and", "or", "not"):
        return all(map(_is_all_about_version, test.operands))
    return any(map(_is_version, test.upstream))


def _is_version(code: Expr) -> bool:
    """Return whether an expression stands for CNTK's version, or for a part of it."""
    if code.element:
        return any(map(_is_version, (part for part in code.parts if part.is_attribute)))
    if code.is_call_of("pkg_resources.get_distribution", "builtins.getattr"):
        return any(
            each.value in ("cntk", "cntk-gpu") if each.is_literal else each.target == "cntk" for each in code.arguments
        )
    binding = code.binding if code.is_name else None
    if binding and binding.target.is_import:
        return binding.target.target == "cntk.__version__"
    if binding and binding.value and binding.unpacked:  # This is one of `major, minor = ...`.
        return any(map(_is_version, binding.value.parts))
    return code.spelling == "__version__" and code.owner is not None and code.owner.target == "cntk"
