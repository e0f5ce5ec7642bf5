"""What lstsq and pinv keep by default, and their accuracy on columns in different units."""

from typing import Any

import numpy as np
import pytest

import resla
from libraries import DeviceLibrary, Library
from samples import adjoint, assert_close, double, of_rank, random

Shape = tuple[int, ...]
single = pytest.mark.parametrize("dtype", ["float32", "complex64"])


def units(n: int, decades: float, seed: int = 0) -> Any:
    return np.random.default_rng(seed).permutation(np.logspace(-decades / 2, decades / 2, n))


def assert_fits(lib: Library, a: Any, inverse: Any, rank: int, **options: Any) -> None:
    """Both functions agree with this pseudo-inverse, in the caller's units and with the columns alike."""
    b = (a @ (inverse @ random((*a.shape[:-1], 2), a.dtype.name, seed=1))).astype(a.dtype)
    x, _, ranks, s = lib.call(resla.lstsq, a, b, **options)
    assert np.all(ranks == rank)
    assert_close(s, np.linalg.svdvals(double(a)), a.dtype)
    for weights in 1, np.linalg.norm(double(a), axis=-2)[..., None]:
        assert_close(weights * x, weights * (inverse @ b), a.dtype)
        assert_close(weights * lib.call(resla.pinv, a, **options), weights * inverse, a.dtype)


def test_a_line_through_calendar_years(lib: Library) -> None:
    year = np.arange(2000, 2025)
    a, b = np.c_[year, np.ones(25)].astype(np.float32), (3 * (year - 2000) + 10).astype(np.float32)
    x, residuals, rank, _ = lib.call(resla.lstsq, a, b)
    assert rank == 2 and residuals[0] < 1e-8 * (b @ b)
    np.testing.assert_allclose(x, [3, -5990], rtol=1e-3)


def test_the_inverse_of_a_rigid_pose(lib: Library) -> None:
    a = np.eye(4, dtype=np.float32)
    a[:2, :2], a[:3, 3] = [[0.6, -0.8], [0.8, 0.6]], [2000, 1000, -500]
    inverse = np.linalg.inv(double(a))
    assert np.linalg.norm(lib.call(resla.pinv, a) - inverse) < 1e-3 * np.linalg.norm(inverse)


@pytest.mark.parametrize("options", [{}, {"rcond": 0}, {"rcond": 1e-13}], ids=str)
@pytest.mark.parametrize("shape", [(2, 2), (5000, 4, 3), (3, 24, 24), (50000, 2), (3000, 40), (2, 150, 130)])
def test_units_cost_no_digits(lib: Library, dtype: str, shape: Shape, options: dict[str, Any]) -> None:
    n = shape[-1]
    alike, unit = double(of_rank(shape, n, dtype)), units(n, 9)
    assert_fits(lib, (alike * unit).astype(dtype), np.linalg.pinv(alike) / unit[:, None], n, **options)


@pytest.mark.parametrize("decades", [3, 8])
@pytest.mark.parametrize(
    ("shape", "rank"),
    [((4, 3), 2), ((2, 4), 2), ((3000, 3, 4), 2), ((3, 50, 12), 5), ((9, 40), 9), ((30, 900), 20)]
    + [((20000, 10), 9), ((2, 140, 140), 131), ((400, 150), 70)],
)
def test_collinear_columns_share_in_the_callers_units(
    lib: Library, dtype: str, shape: Shape, rank: int, decades: int
) -> None:
    """Each column is a multiple of one of `rank` others, and its share of that is known in closed form."""
    n = shape[-1]
    base, group = double(of_rank((*shape[:-1], rank), rank, dtype)), np.arange(n) % rank
    unit = np.logspace(decades / 2, -decades / 2, rank)[group] * units(n, 2) * np.sign(random((n,), dtype))
    share = unit.conj() / np.bincount(group, abs(unit) ** 2)[group]
    inverse = share[:, None] * np.linalg.pinv(base)[..., group, :]
    assert_fits(lib, (base[..., group] * unit).astype(dtype), inverse, rank)


ROWS_OF_DIFFERENT_SIZES = {
    "a ramp and ones": np.array([np.arange(300) * 10, np.ones(300)]),
    "a cubic Savitzky-Golay design": np.vander(np.arange(-50, 51), 4).T,
    "years after a zero": np.array([np.r_[0, 2000:2100], np.ones(101)]),
}


@pytest.mark.parametrize("copies", [1, 2, 200], ids=["wide", "deficient", "tall"])
@pytest.mark.parametrize("name", ROWS_OF_DIFFERENT_SIZES)
def test_small_rows_count_in_long_columns(lib: Library, dtype: str, name: str, copies: int) -> None:
    """A short column makes the scaled matrix well conditioned, but the shortest solution hardly uses it."""
    rows = ROWS_OF_DIFFERENT_SIZES[name]
    a = np.tile(rows, (copies, 1)) * (1j ** np.arange(rows.shape[1]) if "complex" in dtype else 1)
    sizes = np.linalg.norm(rows, axis=1)
    inverse = np.tile(np.linalg.pinv(a[: len(rows)] / sizes[:, None]) / sizes, copies) / copies
    error = np.linalg.norm(lib.call(resla.pinv, a.astype(dtype)) - inverse) / np.linalg.norm(inverse)
    assert error < 100 * np.finfo(dtype).eps + np.linalg.cond(rows) * np.finfo(float).eps


def test_starts_ends_and_durations_share(lib: Library, dtype: str) -> None:
    start, duration = np.arange(50) * 2000, np.arange(50) % 3
    a = np.c_[start, start + duration, duration].astype(dtype)
    x, _, rank, _ = lib.call(resla.lstsq, a, (2 * duration).astype(dtype))
    assert rank == 2
    np.testing.assert_allclose(x, np.array([-2, 2, 4]) / 3, rtol=1e-4)


@single
def test_many_sums_of_large_columns_beside_a_small_one(lib: Library, dtype: str) -> None:
    base, mix = double(random((182, 81), dtype)) + 2, double(random((80, 81), dtype, seed=1))
    a = np.c_[1e5 * base[:, :80], 1e5 * base[:, :80] @ mix, base[:, 80]].astype(dtype)
    of_base = np.linalg.pinv(base)
    inverse = np.r_[np.linalg.pinv(np.c_[np.eye(80), mix]) @ of_base[:80] / 1e5, of_base[80:]]
    weights = np.linalg.norm(double(a), axis=0)[:, None]
    error = np.linalg.norm(weights * (lib.call(resla.pinv, a) - inverse))
    assert error < 1e-3 * np.linalg.norm(weights * inverse)


@pytest.mark.parametrize("groups", [3, 40])
def test_indicators_beside_a_large_feature(lib: Library, groups: int) -> None:
    m, rng = 30000, np.random.default_rng(0)
    a = np.c_[np.ones(m), np.eye(groups)[rng.integers(0, groups, m)], rng.normal(0, 1e6, m), np.zeros(m)]
    a = a.astype(np.float32)
    b = (a @ np.r_[np.arange(groups + 1), 1e-5, 0]).astype(np.float32)
    x, _, rank, _ = lib.call(resla.lstsq, a, b)
    assert rank == groups + 1 and x[-1] == 0
    np.testing.assert_allclose(x, np.linalg.lstsq(a, b)[0], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(x[-2], 1e-5, rtol=1e-4)


def test_large_collinear_columns_beside_an_intercept_and_years(lib: Library) -> None:
    m, rng = 3000, np.random.default_rng(0)
    price = rng.normal(0, 1e6, m)
    a = np.c_[np.ones(m), rng.integers(2000, 2025, m), price, 2 * price, random((m, 30))].astype(np.float32)
    wanted = np.r_[-2000, 1, 1e-4, 2e-4, np.ones(30)]
    x, _, rank, _ = lib.call(resla.lstsq, a, (a @ wanted).astype(np.float32))
    assert rank == 33
    np.testing.assert_allclose(x, wanted, rtol=1e-2)


@single
@pytest.mark.parametrize("shape", [(4000, 300), (300, 300), (100, 1500)])
def test_values_that_fade_into_the_noise_keep_the_residual_small(
    lib: Library, dtype: str, shape: Shape
) -> None:
    i, j = np.indices(shape)
    kernel = np.exp(-100 * (i / shape[0] - j / shape[1]) ** 2)
    for a in np.minimum(i, j) + 1, 1 / (i + j + 1), kernel * 10 ** (j % 5):
        b = a @ random((shape[1], 8), dtype)
        x = lib.call(resla.lstsq, a.astype(dtype), b.astype(dtype))[0]
        bound = (50 + 20 * min(shape) ** 0.5) * np.finfo(dtype).eps
        assert np.linalg.norm(a @ x - b) <= bound * np.linalg.norm(a, 2) * np.linalg.norm(x)


@single
@pytest.mark.parametrize("shape", [(40, 30), (60, 200), (300, 300), (20000, 6)])
def test_small_values_are_told_from_noise(lib: Library, dtype: str, shape: Shape) -> None:
    """The last real value is 25 eps, well within the SVD's error bound, and two zeros follow."""
    u, _, vh = np.linalg.svd(double(random(shape, dtype)), full_matrices=False)
    s = np.r_[np.ones(min(shape) - 4), 1e-5, 3e-6, 0, 0]
    a = ((u * s) @ vh).astype(dtype)
    x, _, rank, _ = lib.call(resla.lstsq, a, (u[:, -3] * s[-3]).astype(dtype))
    assert rank == min(shape) - 2
    assert abs(vh[-3] @ x - 1) < 0.25


@single
@pytest.mark.parametrize("shape", [(300, 300), (100000, 5), (50, 4000)])
def test_what_the_svd_makes_of_zeros_is_dropped(lib: Library, dtype: str, shape: Shape) -> None:
    i, j = np.indices(shape)
    for a, rank in (np.full(shape, 0.1), 1), ((i + j) % 2, 2), (i % 3 + j % 4, 2), ((i + 1) * (j + 1), 1):
        assert lib.call(resla.lstsq, a.astype(dtype), a[:, 0].astype(dtype))[2] == rank


def test_a_column_that_numpy_drops_is_dropped(lib: Library, dtype: str) -> None:
    t = np.arange(100)
    a, b = np.c_[np.ones(100), t, np.sin(np.pi * t)].astype(dtype), random((100,), dtype)
    x, _, rank, _ = lib.call(resla.lstsq, a, b)
    assert rank == 2
    assert_close(x, np.linalg.lstsq(a, b)[0])


@pytest.mark.parametrize(("rcond", "rank"), [(1e-1, 1), (1e-3, 2)])
def test_a_cutoff_applies_to_the_unscaled_values(lib: Library, dtype: str, rcond: float, rank: int) -> None:
    a, b = (of_rank((30, 3), 3, dtype) * [1, 1e-2, 1e-4]).astype(dtype), random((30,), dtype)
    x, _, found, _ = lib.call(resla.lstsq, a, b, rcond=rcond)
    assert found == rank
    np.testing.assert_allclose(x, np.linalg.lstsq(a, b, rcond=rcond)[0], atol=np.finfo(dtype).eps * 1e4)


@pytest.mark.parametrize("m", [4, 5000])
def test_right_hand_sides_at_the_ends_of_the_range(lib: Library, dtype: str, m: int) -> None:
    limits = np.finfo(dtype)
    a = np.c_[np.ones(m), np.arange(m) % 2].astype(dtype)
    sizes = np.array([limits.max / 2, 1, limits.smallest_subnormal * 3], limits.dtype)
    x = lib.call(resla.lstsq, a, (a @ [1, 1])[:, None].astype(dtype) * sizes)[0]
    assert_close(x.real / sizes, np.ones((2, 3)), dtype)


@pytest.mark.parametrize("sides", [1, 5])
def test_long_sums_of_like_terms(lib: Library, dtype: str, sides: int) -> None:
    a = np.ones((4**10, 1), dtype)
    b = np.full((len(a), sides), 0.1, dtype)
    assert_close(lib.call(resla.lstsq, a, b)[0], b[:1])


@pytest.mark.parametrize("shape", [(300, 4, 3), (2, 3000, 20), (2, 100, 100)])
def test_a_graph_decides_anew_at_each_replay(device_lib: DeviceLibrary, shape: Shape) -> None:
    n = shape[-1]
    alike, b = of_rank(shape, n, "float32"), device_lib.put(random((*shape[:-1], 1), "float32"))
    graded = (alike * units(n, 8)).astype(np.float32)
    collinear = np.concatenate([graded[..., :-1], 3 * graded[..., :1]], -1)
    a = device_lib.put(alike)
    resla.lstsq(a, b)
    device_lib.wait()
    fit, replay = device_lib.capture(lambda: resla.lstsq(a, b))
    for matrices, rank in (graded, n), (collinear, n - 1), (alike, n):
        a[...] = device_lib.put(matrices)
        device_lib.wait()
        replay()
        device_lib.wait()
        assert np.all(device_lib.get(fit.rank) == rank)
        np.testing.assert_array_equal(device_lib.get(fit.x), device_lib.get(resla.lstsq(a, b).x))


def test_hermitian_reads_the_lower_triangle(lib: Library, dtype: str) -> None:
    whole = random((2, 6, 6), dtype) / 8 + np.diag([1, -1, 1, -1, 1, 1]).astype(dtype)
    a = np.where(np.tri(6, dtype=bool), whole, np.nan)
    assert_close(lib.call(resla.pinv, a, hermitian=True), np.linalg.pinv(a, hermitian=True))
    expected = np.linalg.svd(a, hermitian=True)
    assert_close(lib.call(resla.svd, a, compute_uv=False, hermitian=True), expected.S)
    u, s, vh = lib.call(resla.svd, a, hermitian=True)
    rebuilt = (u * s[:, None]) @ vh
    assert_close(rebuilt, adjoint((expected.U * expected.S[:, None]) @ expected.Vh))
    with pytest.raises(np.linalg.LinAlgError, match="square"):
        lib.call(resla.pinv, a[:, :5], hermitian=True)


def test_nearly_equal_large_columns_spoil_no_other_coefficient(lib: Library) -> None:
    rng = np.random.default_rng(0)
    income, rate = rng.integers(100000, 200000, 1000), rng.random(1000) * 1e-3
    a = np.c_[np.ones(1000), income, income + 32, rate].astype(np.float32)
    b = (1 + income / 1e5 + rate * 1e3).astype(np.float32)
    x, _, rank, _ = lib.call(resla.lstsq, a, b)
    assert rank == 3 and abs(x[3] - 1000) < 1
    assert np.linalg.norm(double(a) @ x - b) < 2e-3 * np.linalg.norm(b)


@single
@pytest.mark.parametrize("rows", [400, 4000])
@pytest.mark.parametrize("terms", [12, 13])
def test_shortening_never_spoils_a_polynomial_fit(lib: Library, dtype: str, rows: int, terms: int) -> None:
    t = np.linspace(0, 10, rows)
    a, b = np.vander(t, terms).astype(dtype), np.sin(0.6 * t).astype(dtype)
    x = lib.call(resla.lstsq, a, b)[0]
    assert np.linalg.norm(double(a) @ x - b) < 2e-3 * np.linalg.norm(b)
