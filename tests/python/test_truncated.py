"""Leading triplets, exact and approximate, and lists of unequal shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library
from samples import assert_close, assert_orthonormal, double, of_rank, random

VALUES = np.array([8.0, 4, 2, 1, 0.5])


def with_values(dtype: str) -> Any:
    u, _, vh = np.linalg.svd(double(random((2, 9, 5), dtype)), full_matrices=False)
    return ((u * VALUES * [[[1]], [[10]]]) @ vh).astype(dtype)


@pytest.mark.parametrize(
    ("rules", "ranks"),
    [
        ({}, [5, 5]),
        ({"max_rank": 2}, [2, 2]),
        ({"max_rank": 0}, [0, 0]),
        ({"max_rank": 7, "atol": 3}, [2, 5]),
        ({"rtol": 0.2}, [3, 3]),
        ({"max_discarded": 0.01}, [4, 4]),
        ({"max_rank": 3, "atol": 5, "max_discarded": 0.01}, [1, 3]),
    ],
)
def test_rules(lib: Library, dtype: str, rules: dict[str, Any], ranks: list[int]) -> None:
    a, p = with_values(dtype), min(rules.get("max_rank", 5), 5)
    u, s, vh, rank, discarded = lib.call(resla.svd_truncated, a, **rules)
    kept = np.arange(5) < np.array(ranks)[:, None]
    assert (u.shape, vh.shape, discarded.dtype, list(rank)) == ((2, 9, p), (2, p, 5), s.dtype, ranks)
    assert_close(s, (VALUES * [[1], [10]] * kept)[:, :p], dtype)
    assert_close(discarded, (VALUES**2 * ~kept).sum(-1) / (VALUES**2).sum(), dtype)
    left_out = np.linalg.norm(a - (double(u) * s[:, None]) @ vh, axis=(1, 2)) / np.linalg.norm(a, axis=(1, 2))
    np.testing.assert_allclose(left_out, np.sqrt(discarded), atol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("shape", [(2, 120, 50), (50, 120)])
def test_lowrank_finds_a_low_rank(lib: Library, dtype: str, shape: tuple[int, ...]) -> None:
    a = of_rank(shape, 6, dtype)
    u, s, vh = lib.call(resla.svd_lowrank, a, rank=6)
    assert_orthonormal(u)
    assert_orthonormal(vh)
    assert_close((double(u) * s[..., None, :]) @ vh, a, dtype)


def test_lowrank_follows_its_options(lib: Library) -> None:
    a = random((80, 60))

    def captured(**options: int) -> float:
        return float((lib.call(resla.svd_lowrank, a, rank=5, **options)[1] ** 2).sum())

    assert captured() == captured(seed=0) != captured(seed=1)
    assert captured(power_iterations=0) < captured() < captured(power_iterations=6)
    assert captured(oversampling=55) == pytest.approx((np.linalg.svdvals(a)[:5] ** 2).sum())


SHAPES = [(5, 3), (2, 7), (3, 2, 4, 4), (0, 3), (40, 33), (5, 3)]


def test_a_list(lib: Library, dtype: str) -> None:
    for seed in range(2):  # The second has the first one's plan.
        arrays = [random(shape, dtype, seed + i) for i, shape in enumerate(SHAPES)]
        given = [lib.put(a.swapaxes(-1, -2)).swapaxes(-1, -2) for a in arrays]
        for a, factors, alone in zip(
            arrays, resla.svd_list(iter(given)), resla.svd_list(given, False), strict=True
        ):
            u, s, vh = map(lib.get, factors)
            assert_close((double(u) * s[..., None, :]) @ vh, a, dtype)
            assert_close(lib.get(alone), np.linalg.svdvals(a))
            assert_orthonormal(u)


def test_a_lists_results_are_its_own(lib: Library) -> None:
    results = [resla.svd_list([lib.put(np.eye(2 + i % 7) * i)], False)[0] for i in list(range(14)) * 2]
    assert [lib.get(s)[0] for s in results] == pytest.approx(list(range(14)) * 2)
    assert resla.svd_list([]) == []


def test_a_list_names_its_failed_matrix(lib: Library) -> None:
    with pytest.raises(resla.LinAlgError, match="matrix 3"):
        resla.svd_list([lib.put(np.ones((3, 2, 2))), lib.put(np.full((4, 3), np.nan))])
        resla.synchronize()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: resla.svd_truncated(a, -1), ValueError, "max_rank"),
        (lambda a: resla.svd_truncated(a, 1.5), TypeError, "max_rank"),  # type: ignore[arg-type]
        (lambda a: resla.svd_truncated(a, rtol=np.nan), ValueError, "NaN"),
        (lambda a: resla.svd_lowrank(a, 4), ValueError, "rank is 4"),
        (lambda a: resla.svd_lowrank(a, 1, seed=-1), ValueError, "seed"),
        (lambda a: resla.svd_lowrank(a, 1, oversampling=-1), ValueError, "oversampling"),
        (lambda a: resla.svd_list([a, a[0]]), resla.LinAlgError, "entry 1"),
        (lambda a: resla.svd_list([a], method="magic"), ValueError, "magic"),
    ],
)
def test_refusals(call: Callable[[Any], object], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call(np.ones((4, 3)))
