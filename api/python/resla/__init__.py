"""SVD, eigh, QR, FFT and convolution for NumPy, PyTorch, CuPy and JAX arrays, computed where the arrays are.

Results are arrays of the input's library and device. A call on device arrays joins the current stream and
returns at once, so a matrix that fails there raises in the next synchronize().
"""

import sys
from typing import TYPE_CHECKING, Any

from numpy.linalg import LinAlgError

from resla import fft
from resla._contexts import MemoryUsage, configure, describe, memory_usage, progress, release, synchronize
from resla._eigh import EighResult, eigh, eigh_power, eigvalsh
from resla._errors import UnavailableError
from resla._factors import (
    FilterResult,
    PCAResult,
    PolarResult,
    nearest_rotation,
    pca,
    polar,
    svd_filter,
    svd_rebuild,
)
from resla._linalg import LstsqResult, QRResult, SVDResult, lstsq, pinv, qr, svd, svdvals
from resla._lists import svd_list
from resla._places import join_torch
from resla._signal import Filter, convolve, correlate
from resla._transfers import Counts, Transfers, count_transfers
from resla._truncated import DenoisedResult, TruncatedResult, svd_lowrank, svd_truncated

if TYPE_CHECKING:
    from resla._estimator import PCA
    from resla._torch.patch import Patch

__version__ = "0.1.0"

__all__ = [
    "PCA",
    "Counts",
    "DenoisedResult",
    "EighResult",
    "Filter",
    "FilterResult",
    "LinAlgError",
    "LstsqResult",
    "MemoryUsage",
    "PCAResult",
    "PolarResult",
    "QRResult",
    "SVDResult",
    "Transfers",
    "TruncatedResult",
    "UnavailableError",
    "configure",
    "convolve",
    "correlate",
    "count_transfers",
    "describe",
    "eigh",
    "eigh_power",
    "eigvalsh",
    "fft",
    "lstsq",
    "memory_usage",
    "nearest_rotation",
    "patch_torch",
    "pca",
    "pinv",
    "polar",
    "progress",
    "qr",
    "release",
    "svd",
    "svd_filter",
    "svd_list",
    "svd_lowrank",
    "svd_rebuild",
    "svd_truncated",
    "svdvals",
    "synchronize",
]


def patch_torch() -> "Patch":
    """Serve torch.linalg's svd, svdvals, eigh, eigvalsh, qr and pinv, and torch.svd_lowrank, for CUDA tensors.

    That lasts until the result's undo(), or if it is used in a `with` statement, until the block ends.
    """
    from resla._torch.patch import Patch

    return Patch()


def __getattr__(name: str) -> Any:
    """The estimator imports scikit-learn if that is there, which takes a second."""
    if name != "PCA":
        raise AttributeError(f"module 'resla' has no attribute {name!r}")
    from resla._estimator import PCA

    return PCA


if sys.modules.get("torch") is not None:
    join_torch()
