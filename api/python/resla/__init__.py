"""SVD, eigh, QR, FFT and convolution for NumPy, PyTorch and CuPy arrays, computed where the arrays are.

Results are arrays of the input's library and device. A call on device arrays joins the current stream and
returns at once, so a matrix that fails there raises in the next synchronize().
"""

from numpy.linalg import LinAlgError

from resla import fft
from resla._contexts import describe, release, synchronize
from resla._eigh import EighResult, eigh, eigh_power, eigvalsh
from resla._errors import UnavailableError
from resla._factors import PCAResult, PolarResult, nearest_rotation, pca, polar, svd_filter, svd_rebuild
from resla._linalg import LstsqResult, QRResult, SVDResult, lstsq, pinv, qr, svd, svdvals
from resla._signal import convolve, correlate
from resla._transfers import Counts, Transfers, count_transfers

__all__ = [
    "Counts",
    "EighResult",
    "LinAlgError",
    "LstsqResult",
    "PCAResult",
    "PolarResult",
    "QRResult",
    "SVDResult",
    "Transfers",
    "UnavailableError",
    "convolve",
    "correlate",
    "count_transfers",
    "describe",
    "eigh",
    "eigh_power",
    "eigvalsh",
    "fft",
    "lstsq",
    "nearest_rotation",
    "pca",
    "pinv",
    "polar",
    "qr",
    "release",
    "svd",
    "svd_filter",
    "svd_rebuild",
    "svdvals",
    "synchronize",
]
