"""The PCA estimator against scikit-learn's, and without it."""

from typing import Any

import numpy as np
import pytest
import sklearn.decomposition
from sklearn.utils.estimator_checks import check_estimator

import resla
from libraries import Library, run_python
from samples import random

FITTED = ["mean_", "components_", "explained_variance_", "explained_variance_ratio_", "singular_values_"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("options", [{}, {"n_components": 1, "whiten": True}, {"n_components": 0.8}], ids=str)
def test_scikit_learns_checks(options: dict[str, Any]) -> None:
    check_estimator(resla.PCA(**options))


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("wanted", [None, 2, 0.9])
def test_it_agrees_with_scikit_learn(lib: Library, wanted: float | None, whiten: bool) -> None:
    x, later = random((40, 6)) * 2.0 ** np.arange(6) + 5, random((7, 6), seed=1)
    ours, theirs = (
        resla.PCA(wanted, whiten=whiten),
        sklearn.decomposition.PCA(wanted, whiten=whiten, svd_solver="full"),
    )
    np.testing.assert_allclose(lib.call(ours.fit_transform, x), theirs.fit_transform(x), atol=1e-10)
    for name in FITTED:
        np.testing.assert_allclose(lib.get(getattr(ours, name)), getattr(theirs, name), atol=1e-10)
    assert (ours.n_components_, ours.noise_variance_) == pytest.approx(
        (theirs.n_components_, theirs.noise_variance_)
    )
    scores = lib.call(ours.transform, later)
    np.testing.assert_allclose(scores, theirs.transform(later), atol=1e-10)
    np.testing.assert_allclose(
        lib.call(ours.inverse_transform, scores), theirs.inverse_transform(scores), atol=1e-10
    )
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize("scale", [1e5, 1e8])
def test_a_column_in_other_units_hides_no_variance(scale: float) -> None:
    x = random((2000, 5), "float32")
    x[:, 0] *= scale
    pca = resla.PCA(2, whiten=True).fit(x)
    assert pca.noise_variance_ == pytest.approx(x[:, 1:].var(0).mean(), rel=0.1)
    np.testing.assert_allclose(pca.transform(x).std(0, ddof=1), 1, rtol=1e-3)


def test_it_needs_no_scikit_learn() -> None:
    program = """
import sys
sys.modules["sklearn"] = None
import resla
pca = resla.PCA(1).fit([[0, 0], [3, 4], [6, 8]])
print(*pca.transform([[6, 8]])[0], *pca.inverse_transform([[-5]])[0])
"""
    assert [float(word) for word in run_python("-c", program).split()] == pytest.approx([5, 0, 0], abs=1e-12)
