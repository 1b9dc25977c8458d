from typing import Optional

from cntk_nbhelp.facts.fed_data import batch_size, data_shape
from cntk_nbhelp.facts.feed import inputs_fed
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits, live, uses


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report sequence start flags that are not a list with one Python bool for each sequence."""
    pair = _pair_of_batches(ctx)
    if pair:
        return pair
    variables = ctx.locals_of("sanitize_batch")
    flags, data = variables.get("seq_starts"), variables.get("batch")
    if flags is None or type(data) is not list:
        return None
    wrong_types = [live.type_name(flag) for flag in flags if type(flag) is not bool] if type(flags) is list else []
    if type(flags) is list and not wrong_types and len(flags) == len(data):
        return None
    passed = ctx.argument("arguments")
    pair_written = passed.code.origin.items if passed and passed.code else []
    flag = pair_written[1] if len(pair_written) == 2 and type(flags) is bool else None
    times = "" if len(data) == 1 else f" * {len(data)}"
    fixes = [ctx.fix("list", edits.replace(flag, f"[{flag.text}]{times}"))] if flag else []
    of_type = f" of type `{wrong_types[0]}`" if wrong_types else ""
    return ctx.finding(fixes=fixes, count=len(data), flags=live.describe(flags) + of_type)


def _pair_of_batches(ctx: ErrorContext) -> Optional[Finding]:
    """Report features and labels that are fed to one input together, as the pair that they were made in."""
    for item in inputs_fed(ctx):
        is_pair = type(item.data) is tuple and len(item.data) == 2
        fitting = [place for place in (0, 1) if batch_size(item.data[place], item.variable)] if is_pair else []
        if fitting and item.data_code and len(data_shape(item.data[1]) or (0, 0)) > 1:
            change = edits.suffix(uses.own_step(item.data_code), f"[{fitting[0]}]")
            fix = ctx.fix("pick", change, place=fitting[0], data=item.data_code)
            return ctx.finding("pair", at=item.data_code, fixes=[fix], data=item.data_code, input=item.variable)
    return None
