"""Read a live object safely, and put it into words. Rules use these names as `live.is_cntk` and so on."""

# ruff: noqa: F401
from .descriptions import (
    FREE,
    INFERRED,
    UNKNOWN_RANK,
    Shape,
    as_shape,
    axes_text,
    compare_shapes,
    describe,
    describe_setting,
    dtype_text,
    element_count,
    has_sequence_axis,
    shape_of,
    shape_text,
)
from .endings import LINEAR, SIGMOID, SOFTMAX
from .graph import DELAYS, depends_on, in_order, innermost_producer, operands, operations, producer, settings
from .losses import is_broadcast_in_loss, is_only_error_rate
from .objects import (
    ancestry,
    as_variable,
    attributes,
    belongs_to_cntk,
    class_attributes,
    closed_over,
    identity,
    is_a,
    is_any_array,
    is_array,
    is_cntk,
    is_numpy_scalar,
    is_sparse_matrix,
    package_of,
    same,
    type_name,
)
from .values import as_list, is_number, is_numeral, read_attribute, read_item
