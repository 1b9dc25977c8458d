"""Tell where plain Python or NumPy code takes a graph node for its value, and offer that value or CNTK's operation."""

from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.ruleapi import Context, Expr, FixDraft, code, edits, listed, live, ref, uses

SYMBOLIC = "A graph node is a recipe that has no values until it is evaluated with data."

_TESTS = ("if_stmt", "while_stmt", "assert_stmt", "comp_if")
_TAKE_VALUES = ("print", "format", "float", "int", "bool", "round", "str", "any", "all", "plot", "imshow", "hist")
_PASS_VALUES_ON = ("builtins.min", "builtins.max", "builtins.abs", "numpy.min", "numpy.max", "numpy.abs")
_LIBRARIES = {"numpy": "NumPy", "numpy.linalg": "NumPy", "math": "`math`"}
_OPERATIONS = {
    **{name: f"reduce_{name}" for name in ("sum", "mean", "max", "min", "prod")},
    **{name: name for name in ("exp", "log", "sqrt", "tanh", "sin", "cos", "abs", "square", "sigmoid", "softmax")},
    **{name: name for name in ("floor", "ceil", "round", "clip", "argmax", "argmin")},
    **{name: name for name in ("reshape", "transpose", "squeeze", "expand_dims", "swapaxes", "flatten")},
    **dict.fromkeys(("dot", "matmul"), "times"),
    **dict.fromkeys(("fabs", "absolute"), "abs"),
    "maximum": "element_max",
    "minimum": "element_min",
    "power": "pow",
    "where": "element_select",
    "concatenate": "splice",
    "view": "reshape",
    "astype": "cast",
}


class NodeValue(NamedTuple):
    """A way to read a node's value that needs no data."""

    title: str
    text: str


def cntk_equivalent(name: str) -> str:
    """Return CNTK's operation for a function or method of NumPy, `math` or Python, or "" if there is none."""
    return f"cntk.{_OPERATIONS[name]}" if name in _OPERATIONS else ""


def library_of(call: Expr) -> str:
    """Return what a sentence calls the library of a call, if that is NumPy or `math`."""
    return _LIBRARIES.get(call.target.rpartition(".")[0], "") if call.is_call else ""


def holds_node(written: Expr) -> bool:
    return live.as_variable(written.value) is not None


def is_symbolic(written: Expr) -> bool:
    """Return whether an expression is a graph node, or builds one."""
    if written.kind in ("binary", "unary"):
        return any(map(is_symbolic, written.operands))
    if written.is_subscript and is_symbolic(written.children[0]):
        return True
    if not written.is_call:
        return holds_node(written)
    builds = _is_operation(written) or is_symbolic(written.function) or written.target in _PASS_VALUES_ON
    return builds and any(map(is_symbolic, written.positional))


def _is_operation(call: Expr) -> bool:
    """Return whether it calls a function of CNTK's, as opposed to a method such as `eval`."""
    return call.target.startswith("cntk.") and call.is_resolved and not (call.receiver and call.receiver.is_cntk())


def wants_value(written: Expr, follow_name: bool = True) -> bool:
    """Return whether Python goes on to test, print or convert an expression, for which a node will not do."""
    holder = written.parent
    if holder is None:
        return False
    if holder.kind in (*_TESTS, "literal") or holder.operator == "not" or holder.test == written:
        return True
    if holder.operator in ("and", "or", "%") and not all(map(is_symbolic, holder.operands)):
        return True
    if holder.is_call and holder.target not in _PASS_VALUES_ON:
        return holder.name in _TAKE_VALUES and not holder.definition
    if holder.kind == "assign":
        target = holder.operands[0]
        later = uses.other_uses(target) if follow_name and target.is_name else ()
        return any(wants_value(use, follow_name=False) for use in later if not _is_printed_as_it_is(use))
    return holder.kind in ("binary", "unary", "tuple", "conditional", "call") and wants_value(holder, follow_name)


def _is_printed_as_it_is(use: Expr) -> bool:
    """Return whether a name is printed on its own, which people also do with nodes."""
    return use.parent is not None and use.parent.is_call_of("builtins.print")


def nodes_in(written: Expr) -> List[Expr]:
    """Return the outermost parts of an expression that hold a graph node."""
    if written.is_reference and holds_node(written):
        return [written]
    if written.is_attribute and written.children[0].is_cntk():
        return []
    return [found for part in written.children for found in nodes_in(part)]


def node_behind(written: Expr) -> Optional[Expr]:
    """Return the graph node that an expression holds, or that its operators or items start from."""
    if written.is_reference:
        return written if holds_node(written) else None
    return next(filter(None, map(node_behind, written.operands or written.items)), None)


def means_value(written: Expr, ctx: Context) -> bool:
    """Return whether a number is meant: Python uses the result, or it is about a loss that training has measured."""
    return wants_value(written) or any(_trained_average(node.value, ctx) for node in nodes_in(written))


def _trained_average(node: Any, ctx: Context) -> str:
    """Return the expression for what a trainer last measured, if the node is its loss or metric."""
    for name, trainer in ctx.instances("Trainer"):
        for kind, function in (("loss", trainer.loss_function), ("evaluation", trainer.evaluation_function)):
            if live.same(function, node) and trainer.total_number_of_samples_seen:
                return f"{name}.previous_minibatch_{kind}_average"
    return ""


def value_of(written: Expr, node: Any, ctx: Context) -> Optional[NodeValue]:
    """Return how to read a node's value, unless that needs data."""
    if live.is_cntk(node, "Parameter", "Constant"):
        return NodeValue(f"Read the `.value` of {code(written.text)}", f"{written.operand}.value")
    average = _trained_average(node, ctx)
    if average:
        return NodeValue(f"Use the average of the last training minibatch, {code(average)}", average)
    if live.is_cntk(node, "Function") and not node.arguments:
        return NodeValue(f"Evaluate {code(written.text)}", f"{written.operand}.eval()")
    return None


def evaluate_with_data(written: Expr, node: Any, ctx: Context) -> FixDraft:
    """Return the advice for a node that has a value only when it is fed."""
    if not live.is_cntk(node, "Function"):
        return FixDraft(f"Use the array that you feed to {code(written.text)}")
    feed = ", ".join(f"{ctx.name_of(each) or 'x'}: ..." for each in node.arguments)
    title = f"Evaluate {code(written.text)} with data for {listed(map(ctx.label, node.arguments))}"
    return FixDraft(title, snippet=f"{written.operand}.eval({{{feed}}})")


def value_fixes(expression: Expr, ctx: Context) -> List[FixDraft]:
    """Return the fix that puts values in place of an expression's nodes. If one of them needs data, it is advice."""
    titles, changes = [], []
    for written in nodes_in(expression):
        value = value_of(written, written.value, ctx)
        if value is None:
            return [evaluate_with_data(written, written.value, ctx)]
        titles.append(value.title)
        changes += [edits.replace(use, value.text) for use in (written, *_uses_under_test(written))]
    if any(_is_operation(call) and nodes_in(call) for call in expression.calls()):
        return [FixDraft("Evaluate the result of CNTK's operation with `.eval()`")]
    return [FixDraft(titles[0], list(dict.fromkeys(changes)))] if changes else []


def _uses_under_test(written: Expr) -> List[Expr]:
    """Return the uses that mean the same value, as the second `loss` does in `if loss < best: best = loss`."""
    branch = written.statement
    if branch.kind != "if_stmt":
        return []
    tested = {part.text for part in branch.children[0].parts}
    alike = (use for use in branch.parts if use.is_reference and use.text == written.text)
    return [use for use in alike if wants_value(use) or (use.assigned_to and use.assigned_to.text in tested)]


def numpy_fixes(call: Expr, ctx: Context) -> List[FixDraft]:
    """Return the fixes for a NumPy call on a node: its value where numbers are meant, else CNTK's operation first."""
    library_calls = [each for each in call.statement.calls() if library_of(each)]
    outermost = next((each for each in library_calls if each.contains(call)), call)
    values = value_fixes(outermost, ctx)
    has_data = any(live.is_array(each.value) for each in call.positional)
    is_fed_by_hand = has_data and all(node.is_cntk("Parameter") for node in nodes_in(call))
    operation = cntk_equivalent(call.name)
    if is_fed_by_hand or not operation or wants_value(outermost) or means_value(call, ctx):
        return values
    if operation == "cntk.splice":
        return [FixDraft("Use `splice(a, b)`")]
    on_nodes = (each for each in library_calls if each.contains(call) or any(map(is_symbolic, each.positional)))
    changes = [
        edits.replace(each.function, ref(cntk_equivalent(each.name))) for each in on_nodes if cntk_equivalent(each.name)
    ]
    return [FixDraft(f"Use CNTK's own `{ref(operation)}`", changes), *values]
