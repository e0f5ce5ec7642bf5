"""Fits a parabola to each of many short series in one call, and finds those that cannot determine one."""

import numpy as np

import resla

SERIES, SAMPLES, NOISE = 10000, 24, 0.01

random = np.random.default_rng(0)
t = random.uniform(-1, 1, (SERIES, SAMPLES))
t[::100] = np.sign(t[::100])  # These are sampled at only two places.
design = t[..., None] ** np.arange(3)
truth = random.standard_normal((SERIES, 3))
y = (design * truth[:, None]).sum(-1) + NOISE * random.standard_normal(t.shape)

fit = resla.lstsq(design, y, rcond=1e-10)

determined = fit.rank == 3
error = (fit.x - truth)[determined].std()
noise = np.sqrt(fit.residuals[determined].mean() / (SAMPLES - 3))
print(
    f"{determined.sum()} of {SERIES} fits are determined, to {error:.4f}; the noise seems to be {noise:.4f}"
)
assert (~determined).sum() == SERIES // 100 and error < NOISE and abs(noise / NOISE - 1) < 0.02
