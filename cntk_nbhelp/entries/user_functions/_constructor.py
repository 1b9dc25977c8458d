"""Work out how to call a UserFunction's constructor again, as `clone` and `deserialize` must."""

from typing import Dict, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.ruleapi import ErrorContext, Expr, TextEdit, bindings_in, edits, live

from ._classes import function_source, instance_name, own_method

CONVERSIONS = ("builtins.float", "builtins.int", "builtins.bool", "builtins.str")


class Constructor(NamedTuple):
    """The parameters of a UserFunction's `__init__`, and where an instance keeps each of them."""

    class_name: str
    parameters: List[str]
    operands: Dict[str, str]  # For a parameter that holds operands, this selects them from a list of all.
    settings: Dict[str, str]  # For each other parameter but `name`, this is the attribute that keeps it.
    additions: Sequence[TextEdit] = ()  # The constructor needs these assignments in order to keep them all.

    def call(self, inputs: str, name: str, settings: Dict[str, str]) -> str:
        """Return a call of it, given the code for the list of operands, for the name and for each setting."""
        known = {"name": name, **settings, **{parameter: inputs + index for parameter, index in self.operands.items()}}
        arguments = [known[parameter] for parameter in self.parameters if parameter in known]
        if "name" not in self.parameters and any(parameter.startswith("**") for parameter in self.parameters):
            arguments.append(f"name={name}")
        return f"{self.class_name}({', '.join(arguments)})"


def base_call(init: Expr) -> Optional[Expr]:
    """Return the call of the base constructor: `super().__init__(...)` or `UserFunction.__init__(self, ...)`."""
    return next((call for call in init.calls() if call.spelling == "__init__"), None)


def operands_argument(call: Expr) -> Optional[Expr]:
    """Return what a call of the base constructor passes first, after `self`."""
    is_bound = call.receiver is not None and call.receiver.is_call
    return call.argument(0 if is_bound else 1, "inputs")


def constructor_of(ctx: ErrorContext, cls: type) -> Optional[Constructor]:
    """Return a class's constructor, or None unless each parameter is an operand, the name, or fit for an attribute."""
    method = own_method(cls, "__init__")
    if method is None:
        return Constructor(cls.__name__, ["inputs"], {"inputs": ""}, {})
    init = function_source(ctx, method)
    call = init and base_call(init)
    operands = _operands(ctx, cls, call) if call else None
    if init is None or call is None or operands is None:
        return None
    parameters = [parameter.spelling for parameter in init.parameters[1:]]
    handed_on = ["name", *operands, *(f"**{options.text}" for options in call.starred("**"))]
    others = [parameter for parameter in parameters if parameter not in handed_on]
    assigned = [binding for binding in bindings_in(init) if not binding.target.is_parameter]
    kept = {
        _unconverted(each.source).text: each.target.spelling
        for each in assigned
        if each.target.is_attribute and each.source
    }
    unkept = [parameter for parameter in others if parameter not in kept]
    is_lost = any(binding.key in unkept for binding in assigned) or any(name.startswith("*") for name in unkept)
    if is_lost or not set(operands) <= set(parameters):
        return None
    settings = {parameter: kept.get(parameter, f"given_{parameter}") for parameter in others}
    instance = instance_name(init)
    additions = [edits.insert_after(call, f"{instance}.{settings[parameter]} = {parameter}") for parameter in unkept]
    return Constructor(cls.__name__, parameters, operands, settings, additions)


def _operands(ctx: ErrorContext, cls: type, call: Expr) -> Optional[Dict[str, str]]:
    """Return the arguments of the base call that hold operands, each with its index into the list of all."""
    passed = operands_argument(call)
    if passed is None:
        return None
    base = live.ancestry(next(each for each in live.ancestry(cls) if "__init__" in live.class_attributes(each)))[1]
    calls_cntk_directly = call.receiver and call.receiver.refers_to("cntk.ops.functions.UserFunction")
    if not own_method(base, "__init__") or calls_cntk_directly:
        if passed.is_list:
            return {item.text: f"[{index}]" for index, item in enumerate(passed.items)}
        return {passed.text: ""}

    # A base class of the user's own says which of its arguments are operands.
    inherited = constructor_of(ctx, base)
    if inherited is None or passed not in call.positional:
        return None
    given = zip(call.positional[call.positional.index(passed) :], inherited.parameters)
    return {argument.text: inherited.operands[name] for argument, name in given if name in inherited.operands}


def _unconverted(value: Expr) -> Expr:
    """Return a value without its conversion, as `rate` for `float(rate)`. Converting twice gives the same."""
    return value.positional[0] if value.positional and value.is_call_of(*CONVERSIONS) else value
