"""Polar factors, rotations, filters and PCA against SciPy and NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.linalg
from scipy.spatial.transform import Rotation

import resla
from libraries import Library
from samples import CASES, adjoint, assert_close, assert_orthonormal, double, of_rank, random

Shape = tuple[int, ...]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize(("shape", "rank"), CASES)
def test_polar(lib: Library, dtype: str, shape: Shape, rank: int, side: str) -> None:
    a = of_rank(shape, rank, dtype)
    u, p = lib.call(resla.polar, a, side=side)
    assert u.dtype == p.dtype == dtype
    alone = lib.call(resla.polar, a, side=side, compute_p=False)
    assert_orthonormal(alone)
    assert_close(double(alone) @ p if side == "right" else p @ double(alone), a, dtype)
    assert_orthonormal(u)
    assert_close(double(u) @ p if side == "right" else p @ double(u), a, dtype)
    for i in np.ndindex(shape[:-2]):
        assert_close(p[i], scipy.linalg.polar(double(a[i]), side)[1], dtype)


@pytest.mark.parametrize(("n", "rank"), [(2, 2), (3, 3), (3, 2), (6, 6), (6, 5)])
def test_nearest_rotation(lib: Library, dtype: str, n: int, rank: int) -> None:
    a = of_rank((8, n, n), rank, dtype)
    r = lib.call(resla.nearest_rotation, a)
    assert r.dtype == dtype
    assert_orthonormal(r)
    assert_close(np.linalg.det(double(r)), np.ones(8), dtype)
    # No rotation may be nearer than the one that turns the last singular vector alone.
    u, _, vh = np.linalg.svd(double(a))
    u[..., -1] *= np.linalg.det(u @ vh).conj()[:, None]
    excess = np.linalg.norm(r - a, axis=(1, 2)) - np.linalg.norm(u @ vh - a, axis=(1, 2))
    assert excess.max() <= 100 * np.finfo(dtype).eps


@pytest.mark.parametrize("scales", [(3, 2, 1), (3, 2, 0), (3, 2, -1)], ids=["solid", "coplanar", "mirrored"])
def test_rotation_aligns_points_as_scipy_does(lib: Library, scales: Shape) -> None:
    points = np.linalg.qr(random((40, 3)))[0]
    x, y = points * np.abs(scales), Rotation.from_rotvec([0.3, -1, 2]).apply(points * scales)
    assert_close(lib.call(resla.nearest_rotation, y.T @ x), Rotation.align_vectors(y, x)[0].as_matrix())


@pytest.mark.parametrize(
    ("first", "count", "shrink"), [(0, None, 0), (1, 2, 0), (0, None, 0.7), (2, None, 0.1)]
)
def test_filter_and_rebuild(lib: Library, dtype: str, first: int, count: int | None, shrink: float) -> None:
    a = of_rank((2, 9, 6), 4, dtype)
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    band = slice(first, None if count is None else first + count)
    expected = (u[..., band] * np.maximum(s[:, None, band] - shrink, 0)) @ vh[:, band]
    options = {"first": first, "count": count, "shrink": shrink}
    assert_close(lib.call(resla.svd_filter, a, **options), expected)
    assert_close(lib.call(resla.svd_rebuild, u, s, vh, **options), expected)


def test_rebuild_takes_full_factors(lib: Library) -> None:
    a = random((2, 7, 4))
    assert_close(lib.call(lambda x: resla.svd_rebuild(*resla.svd(x)), a), a)


@pytest.mark.parametrize("p", [None, 2])
@pytest.mark.parametrize("shape", [(30, 5), (2, 3, 6, 10)])
def test_pca(lib: Library, dtype: str, shape: Shape, p: int | None) -> None:
    a = of_rank(shape, 3, dtype) + random((shape[-1],), dtype) / 4
    mean, components, scores, variance, share = lib.call(resla.pca, a, n_components=p)
    centred = double(a) - double(a).mean(-2, keepdims=True)
    squares = np.linalg.svdvals(centred) ** 2
    assert mean.dtype == components.dtype == scores.dtype == dtype
    assert_close(mean, double(a).mean(-2), dtype)
    assert_close(variance, squares[..., :p] / (shape[-2] - 1), dtype)
    assert_close(share, squares[..., :p] / squares.sum(-1, keepdims=True), dtype)
    assert_orthonormal(components)
    assert_close(scores, centred @ adjoint(components), dtype)
    assert_close((abs(double(scores)) ** 2).sum(-2), squares[..., :p], dtype)


def test_pca_takes_a_share_of_the_variance(lib: Library) -> None:
    unit = np.linalg.qr(random((30, 4)) - random((30, 4)).mean(0)).Q
    a = np.stack([unit * np.sqrt([70, 20, 6, 4]), unit * np.sqrt([95, 3, 1, 1])])
    _, components, scores, _, share = lib.call(resla.pca, a, n_components=0.93)
    p = 4 if lib.on_device else 3
    assert_close(share, np.array([[0.7, 0.2, 0.06, 0], [0.95, 0, 0, 0]])[:, :p])
    assert_close(scores @ components, a * [[[1, 1, 1, 0]], [[1, 0, 0, 0]]])
    assert_close(np.linalg.norm(components, axis=-1), np.sign(share))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: resla.polar(a, "top"), ValueError, "side"),  # type: ignore[arg-type]
        (resla.nearest_rotation, resla.LinAlgError, "square"),
        (lambda a: resla.svd_filter(a, count=-1), ValueError, "count"),
        (lambda a: resla.svd_filter(a, shrink=-1), ValueError, "shrink"),
        (lambda a: resla.svd_rebuild(a, 1, a), resla.LinAlgError, "one-dimensional"),
        (lambda a: resla.svd_rebuild(a, a[0] * 1j, a[:3]), TypeError, "real"),
        (lambda a: resla.svd_rebuild([a] * 2, [a[0]] * 3, a[:3]), ValueError, "broadcast"),
        (lambda a: resla.pca(a, 4), ValueError, "n_components"),
        (lambda a: resla.pca(a, 1.0), ValueError, "between 0 and 1"),
    ],
)
def test_refusals(call: Callable[[Any], object], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call(np.ones((4, 3)))
