"""Inputs, and comparison within the library's error bound."""

from typing import Any

import numpy as np

#: Shapes with their ranks: tall, wide, square, batched, and each kind rank-deficient.
CASES = [((9, 5), 5), ((5, 9), 3), ((4, 3, 3), 3), ((4, 3, 3), 2), ((2, 3, 12, 7), 4), ((150, 80), 60)]

#: Well between the values that `of_rank` gives and rounding.
CUTOFF = 1e-3


def random(shape: tuple[int, ...], dtype: str = "float64", seed: int = 0) -> Any:
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype.startswith("complex") else real).astype(dtype)


def of_rank(shape: tuple[int, ...], rank: int, dtype: str) -> Any:
    """Matrices whose values fall evenly from 1 to 1/2, and then are zero."""
    u, _, vh = np.linalg.svd(double(random(shape, dtype)), full_matrices=False)
    return ((u[..., :rank] * np.linspace(1, 0.5, rank)) @ vh[..., :rank, :]).astype(dtype)


def hermitian(values: Any, dtype: str, batch: tuple[int, ...] = ()) -> Any:
    """Matrices with these eigenvalues. Their vectors depend only on the shape, and on being complex."""
    q = np.linalg.qr(
        random((*batch, len(values), len(values)), "complex128" if "complex" in dtype else "float64")
    ).Q
    a = (q * values) @ adjoint(q)
    return (a / 2 + adjoint(a) / 2).astype(dtype)


def double(a: Any) -> Any:
    return a.astype(np.promote_types(a.dtype, np.float64))


def adjoint(a: Any) -> Any:
    return a.conj().swapaxes(-1, -2)


def assert_close(actual: Any, expected: Any, dtype: Any = None) -> None:
    """The same shape and, to (50 + 20 sqrt(k)) eps of the largest entry, the same values.

    Without `dtype`, whose eps that is, the types must be the same too.
    """
    assert actual.shape == expected.shape
    assert dtype or actual.dtype == expected.dtype
    k = min(expected.shape[-2:], default=1)
    bound = (50 + 20 * k**0.5) * np.finfo(dtype or expected.dtype).eps
    assert np.abs(actual - expected).max(initial=0) <= bound * np.abs(expected).max(initial=0)


def assert_orthonormal(q: Any) -> None:
    """Its columns or its rows, whichever are fewer."""
    wide = double(q if q.shape[-2] <= q.shape[-1] else adjoint(q))
    gram = wide @ adjoint(wide)
    assert_close(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape), q.dtype)
