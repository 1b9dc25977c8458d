import builtins
import math
import sys
from typing import Optional

from cntk_nbhelp.catalog.api_answers import nearest_name
from cntk_nbhelp.catalog.api_names import SEPARATE_MODULES, api_names
from cntk_nbhelp.facts.upgrading import Imported, grouped, is_graph_node, namesakes, usage_of
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, code, edits, live

from ._names import is_undefined_beside_cntk

_PACKAGE_NAMES = ("C", "cntk")
_SHORTEST_MISSPELT = 5


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report an undefined name that CNTK has, and import it with all the others that its cell lacks."""
    name = ctx.failing
    if name is None or not name.is_name or not (name.text in _PACKAGE_NAMES or is_undefined_beside_cntk(ctx)):
        return None
    wanted = _import_for(ctx, name)
    if wanted is None:
        return _misspelt(ctx, name)
    lines = grouped([wanted, *filter(None, (_import_for(ctx, other) for other in name.root.names()))])
    fix = ctx.fix("add", edits.add_imports(name.cell, "\n".join(lines)), lines=list(map(code, lines)))
    has_star = any(star.imported.module == "cntk" for star in usage_of(ctx).stars_at(name))
    variant = "left_out" if has_star and wanted.module != "cntk" else ""
    return ctx.finding(variant, fixes=[fix], name=name, path=wanted.bound, module=wanted.module)


def _import_for(ctx: ErrorContext, use: Expr) -> Optional[Imported]:
    """Return the import that an undefined name lacks, if the way it is used shows it to be CNTK's."""
    table, name = api_names(), use.text
    if name in ctx.namespace or name in usage_of(ctx).own_names or name in vars(builtins):
        return None
    member = use.holder.spelling if use.holder and use.holder.is_attribute else ""
    if name in _PACKAGE_NAMES:
        is_cntks = name == "cntk" or (member in table.exports["cntk"] and _is_distinctive(member))
        return Imported("cntk", "", name) if is_cntks and member else None
    home = table.home(name)
    if not home or home == "cntk.internal" or name == "tensor":
        return None
    module = table.follow(home, [name]).path
    if module in table.exports or name in ("trainer", "distributed"):
        is_cntks = member in table.exports.get(module, ())
    else:
        is_cntks = (_is_distinctive(name) and home not in SEPARATE_MODULES) or _is_used_with_cntk(ctx, use)
    return Imported(home, name) if is_cntks else None


def _is_distinctive(name: str) -> bool:
    """Return whether a name of CNTK's is one that NumPy, `math` and the user are unlikely to define."""
    is_numpys = hasattr(math, name) or name in live.attributes(sys.modules.get("numpy"))
    return not is_numpys and ("_" in name or name[0].isupper() or name in ("layers", "sgd", "adam", "sequence"))


def _is_used_with_cntk(ctx: ErrorContext, use: Expr) -> bool:
    """Return whether a name is called on something of CNTK's, or is passed as an `activation` or an `init`."""
    if use.call is None:
        keywords = use.holder.keywords if use.holder else {}
        return use in (keywords.get("activation"), keywords.get("init"))
    parts = (part for argument in use.call.arguments for part in argument.parts if part.is_name or part.is_attribute)
    return any(part.is_cntk() or is_graph_node(ctx, part) for part in parts)


def _misspelt(ctx: ErrorContext, use: Expr) -> Optional[Finding]:
    """Return the finding for a slip in the name of a function that was imported from CNTK."""
    table, usage, name = api_names(), usage_of(ctx), use.text
    may_be_own = name in usage.own_names or table.home(name) or len(name) < _SHORTEST_MISSPELT
    if use.call is None or may_be_own or not usage.cntk_items:
        return None
    near = nearest_name(name, [each for each in ctx.namespace if type(each) is str], likeness=0.8)
    if not table.home(near) or near in usage.own_names:
        return None
    fix = ctx.fix("write", [edits.replace(each, near) for each in namesakes(ctx, use)], near=near)
    return ctx.finding("misspelt", fixes=[fix], name=use, near=near)
