"""How each operation is differentiated, in PyTorch's or JAX's own operations.

One either has a rule, or is a composite of others that have. A cotangent g is as in PyTorch: the loss changes by
Re <g, d>. JAX transposes the forward rule instead.
"""

from typing import Any

from resla import _matrix_operations as matrix
from resla._derivatives import composites, factorisations, functions, signals, thresholds
from resla._derivatives.common import Composite, Point, Rule
from resla._lists import LIST, solve_by_shape
from resla._operation import Operation
from resla._signal import CONVOLUTION
from resla._transforms import TRANSFORM

__all__ = ["Point", "composite_for", "rule_for"]

_RULES = {
    matrix.SVD: factorisations.SVD,
    matrix.EIGH: factorisations.EIGH,
    matrix.QR: factorisations.QR,
    matrix.POLAR: functions.POLAR,
    matrix.ROTATION: functions.ROTATION,
    matrix.POWER: functions.POWER,
    matrix.FILTER: functions.FILTER,
    matrix.FILTER_EACH: thresholds.FILTER,
    matrix.PINV: functions.PINV,
    matrix.LSTSQ: functions.LSTSQ,
    TRANSFORM: signals.TRANSFORM,
    CONVOLUTION: signals.CONVOLUTION,
}
_COMPOSITES: dict[Operation, Composite] = {
    matrix.TRUNCATED: composites.truncated,
    matrix.TRUNCATED_EACH: thresholds.truncated,
    matrix.LOWRANK: composites.lowrank,
    matrix.REBUILD: composites.rebuild,
    matrix.PCA: composites.pca,
    LIST: solve_by_shape,
}
#: For the jobs that leave out factors which the rule needs.
_PARTS: dict[Operation, Composite] = {
    matrix.SVD: composites.singular_values,
    matrix.EIGH: composites.some_eigenpairs,
    matrix.QR: composites.triangle,
}


def rule_for(operation: Operation) -> Rule:
    return _RULES[operation]


def composite_for(operation: Operation, options: Any) -> Composite | None:
    if operation in _PARTS and not (options.vectors and options.number == matrix.ALL):
        return _PARTS[operation]
    return _COMPOSITES.get(operation)
