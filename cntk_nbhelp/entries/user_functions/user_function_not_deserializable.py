from typing import Dict, List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, TextEdit, code, containers, edits

from ._classes import add_methods, class_source, instance_name, is_class_method, method_in, own_method, subclasses_of
from ._constructor import constructor_of
from ._hidden import FailedCallback, failed_callback

PARAMETERS = ["inputs", "name", "state"]


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a `deserialize` that is missing, is not static, or reads a state that nothing saved."""
    hidden = failed_callback(ctx)
    name = hidden.variables.get("cls") if hidden and hidden.caller == "__call__" else None
    if hidden is None or type(name) is not str:
        return None
    source = class_source(ctx, name)
    if not hidden.is_before_user_code:
        return _state_not_saved(hidden, source, ctx) if source else None
    if hidden.is_a(NotImplementedError):
        return ctx.finding("missing", at=source, fixes=[_add_to_all(name, ctx)], name=name)
    if not hidden.is_a(TypeError):
        return None
    method = method_in(source, "deserialize")
    changes = _made_static(method) if method else []
    fixes = [ctx.fix("make_static", changes)] if changes else []
    return ctx.finding("not_static", at=method, fixes=fixes, evidence=[hidden.sentence], name=name)


def _state_not_saved(hidden: FailedCallback, source: Expr, ctx: ErrorContext) -> Optional[Finding]:
    """Return the finding for a `deserialize` that reads a setting, in a class with no `serialize` to save it."""
    cls = next((cls for cls in subclasses_of(ctx, "UserFunction") if cls.__name__ == source.spelling), None)
    failed, method = hidden.ctx.failing, method_in(source, "deserialize")
    if cls is None or own_method(cls, "serialize") or not hidden.is_a(KeyError):
        return None
    if not (failed and failed.owner and method and method.contains(failed)):
        return None
    state = failed.owner
    keys = [part.index.value for part in method.parts if part.index and part.owner and part.owner.text == state.text]
    targets = filter(None, (part.assigned_to for part in source.parts))
    kept = {
        each.spelling for each in targets if each.text == f"{instance_name(each.enclosing_function)}.{each.spelling}"
    }
    is_known = all(type(key) is str and key in kept for key in keys)
    changes = add_methods(source, _serialize({key: key for key in keys})) if keys and is_known else []
    fix = ctx.fix("add_serialize", changes, name=source.spelling)
    return ctx.finding("not_saved", at=failed, fixes=[fix], name=source.spelling, item=failed, state=state)


def _made_static(method: Expr) -> List[TextEdit]:
    names = [parameter.spelling for parameter in method.parameters]
    if len(names) > len(PARAMETERS) or (names and (is_class_method(method) or names[0] in ("self", "cls"))):
        if method.names(names[0]):
            return []
        del names[0]
    if not 0 < len(names) <= len(PARAMETERS):
        return []
    if names[1:] == ["state"]:
        names.insert(1, "name")
    header = edits.set_parameters(method, ", ".join(names + PARAMETERS[len(names) :]))
    if not method.decorators:
        return [edits.insert_before(method, "@staticmethod"), header]
    return [
        header,
        *(edits.replace(each, "staticmethod") for each in method.decorators if each.refers_to("builtins.classmethod")),
    ]


def _add_to_all(name: str, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for this class, and for the notebook's other user functions, which would fail next."""
    lacking = [cls for cls in subclasses_of(ctx, "UserFunction") if own_method(cls, "deserialize") is None]
    changes = {cls.__name__: _new_methods(cls, ctx) for cls in lacking if any(ctx.calls_spelled(cls.__name__))}
    names = [code(each) for each in changes if changes[each]]
    return ctx.fix("add_deserialize", *changes.values(), names=names) if changes.get(name) else None


def _new_methods(cls: type, ctx: ErrorContext) -> List[TextEdit]:
    """Return the edits that add `deserialize`, and `serialize` if there are settings and nothing saves them."""
    source, constructor = class_source(ctx, cls.__name__), constructor_of(ctx, cls)
    if source is None or constructor is None:
        return []
    settings, serialize = constructor.settings, method_in(source, "serialize")
    if serialize:
        pairs = (pair for result in serialize.results for pair in containers.written_pairs(result))
        keys = {value.spelling: key.text for key, value in pairs if value.is_attribute}
    else:
        keys = {attribute: repr(parameter) for parameter, attribute in settings.items()}
    if not set(settings.values()) <= set(keys):
        return []
    call = constructor.call(
        "inputs", "name", {parameter: f"state[{keys[settings[parameter]]}]" for parameter in settings}
    )
    methods = [_serialize(settings)] if settings and not serialize else []
    methods.append(f"@staticmethod\ndef deserialize(inputs, name, state):\n    return {call}")
    return [*constructor.additions, *add_methods(source, *methods)]


def _serialize(attributes: Dict[str, str]) -> str:
    items = ", ".join(f"{key!r}: self.{attribute}" for key, attribute in attributes.items())
    return f"def serialize(self):\n    return {{{items}}}"
