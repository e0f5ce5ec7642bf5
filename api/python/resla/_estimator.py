"""PCA as an estimator. With scikit-learn it also has that library's cloning, tags and named output."""

from collections.abc import Sequence
from typing import Any

import numpy

from resla._contexts import synchronize
from resla._dtypes import EPSILON, REAL, common_type
from resla._factors import is_share, pca
from resla._place import Array
from resla._places import NUMPY, locate

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import validate_data

    _BASES: tuple[Any, ...] = (ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator)
except ImportError:
    _BASES, NotFittedError, validate_data = (), ValueError, None


def _as_samples(x: Array) -> Array:
    place, (x,) = locate(x)
    if x.ndim != 2:
        raise ValueError(f"X has {x.ndim} axes. Reshape your data to a row for each sample")
    for length, noun in zip(x.shape, ("sample", "feature"), strict=True):
        if length == 0:
            raise ValueError(f"X has 0 {noun}(s) (shape={tuple(x.shape)}) while a minimum of 1 is required.")
    dtype = "float64" if place is NUMPY and x.dtype == object else common_type(place.type_name(x))
    if dtype != REAL[dtype]:
        raise ValueError("Complex data not supported by the estimator; resla.pca takes it")
    x = place.convert(x, dtype)
    if place is NUMPY and not numpy.isfinite(x).all():
        raise ValueError("X contains NaN or infinity")
    return x


def _analyse(x: Array, wanted: float | None) -> tuple[Sequence[Array], int, float]:
    """pca's results, the number of components in them that count, and the variance that is left."""
    place, results = locate(x)[0], pca(x, wanted)
    if place is not NUMPY:
        synchronize()
    dtype, variance, share = place.type_name(x), results.variance, results.share
    p = len(share) if wanted is None or not is_share(wanted) else int((share != 0).sum())
    total = float(variance[0] / share[0]) if len(share) and share[0] else 0.0
    left, most = total - float(variance[:p].sum()), min(x.shape[0] - 1, x.shape[1])
    if p < most:
        has_digits = left >= total * EPSILON[dtype] ** 0.5
    else:
        left = 0.0
        has_digits = dtype == "float64" or not most or float(variance[most - 1]) >= total * EPSILON[dtype]
    if has_digits:
        return results, p, left
    # A feature in other units dwarfs the rest.
    mean, components, scores, variance, share = pca(place.convert(x, "float64"))
    kept = mean, components[:p], scores[:, :p], variance[:p], share[:p]
    return [place.convert(part, dtype) for part in kept], p, float(variance[p:].sum())


class PCA(*_BASES):  # type: ignore[misc]
    """As sklearn.decomposition.PCA with its exact solver, for the arrays of any library, where they are.

    `n_components` is a number, a share of the variance between 0 and 1, or None for all.
    """

    def __init__(self, n_components: float | None = None, *, whiten: bool = False) -> None:
        self.n_components, self.whiten = n_components, whiten

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _fit(self, given: Array) -> Array:
        """Returns the scores. It waits for the device, so that a failure is raised here."""
        x = _as_samples(given)
        (samples, features), wanted = x.shape, self.n_components
        if isinstance(wanted, str):
            raise TypeError(f"n_components is {wanted!r}; it must be a number or None")
        if wanted is not None and wanted > min(samples, features):
            raise ValueError(
                f"n_components={wanted} is too many for n_samples={samples} and n_features={features}"
            )
        (mean, components, scores, variance, share), p, left = _analyse(x, wanted)
        if validate_data:
            validate_data(self, given, skip_check_array=True)
        self.n_samples_, self.n_features_in_, self.n_components_ = samples, features, p
        self.mean_, self.components_ = mean, components[:p]
        self.explained_variance_, self.explained_variance_ratio_ = variance[:p], share[:p]
        self.singular_values_ = (variance[:p] * (samples - 1)) ** 0.5
        rest = min(samples, features) - p
        self.noise_variance_ = left / rest if rest else 0.0
        return scores[:, :p]

    def _require_fit(self) -> None:
        if not hasattr(self, "components_"):
            raise NotFittedError("this PCA is not fitted yet; call fit first")

    def _spread(self) -> Array:
        """What whitening divides by. A component with no variance is not blown up."""
        place, (variance,) = locate(self.explained_variance_)
        top = variance[:1] + (variance[:1] == 0)
        return (
            place.library.where(variance > top * EPSILON[place.type_name(variance)] ** 4, variance, top)
            ** 0.5
        )

    def _times(self, x: Array, weights: Array) -> Array:
        place, _ = locate(x, weights)
        dtype = common_type(place.type_name(x), place.type_name(weights))
        with place.exact():
            return place.convert(x, dtype) @ place.convert(weights, dtype)

    def fit(self, X: Array, y: object = None) -> "PCA":
        self._fit(X)
        return self

    def fit_transform(self, X: Array, y: object = None) -> Array:
        scores = self._fit(X)
        return scores / self._spread() if self.whiten else scores

    def transform(self, X: Array) -> Array:
        self._require_fit()
        if validate_data and hasattr(X, "columns"):
            validate_data(self, X, reset=False, skip_check_array=True)
        x = _as_samples(X)
        if x.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {x.shape[1]} features, but PCA is expecting {self.n_features_in_} features as input"
            )
        locate(x, self.mean_)
        scores = self._times(x - self.mean_, self.components_.T)
        return scores / self._spread() if self.whiten else scores

    def inverse_transform(self, X: Array) -> Array:
        self._require_fit()
        scores = _as_samples(X)
        return self._times(scores * self._spread() if self.whiten else scores, self.components_) + self.mean_
