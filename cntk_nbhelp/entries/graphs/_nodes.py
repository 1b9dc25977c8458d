"""List the names of the nodes in a model."""

from typing import Any, Dict, List

from cntk_nbhelp.ruleapi import live


def node_names(model: Any) -> List[str]:
    """Return the names that `find_by_name` sees, one for each named node, from the inputs on.

    Like `find_by_name`, it does not look inside layers.
    """
    names: Dict[str, str] = {}
    for operation in live.in_order(model):
        names.update((leaf.uid, leaf.name) for leaf in operation.inputs if not leaf.is_output)
        names[operation.uid] = operation.name
    return [name for name in names.values() if name]
