"""Finds the rotation and shift that take each of many point clouds onto its moved, noisy copy."""

import numpy as np

import resla

CLOUDS, POINTS, NOISE = 1000, 50, 0.01

random = np.random.default_rng(0)
source = random.standard_normal((CLOUDS, POINTS, 3))
source[::2, :, 2] = 0  # Flat clouds fit a mirror image just as well, but must get a rotation.
true_rotation = np.linalg.qr(random.standard_normal((CLOUDS, 3, 3))).Q
true_rotation *= np.linalg.det(true_rotation)[:, None, None]
target = source @ true_rotation.mT + random.standard_normal((CLOUDS, 1, 3))
target += NOISE * random.standard_normal(target.shape)

source_centre, target_centre = source.mean(1, keepdims=True), target.mean(1, keepdims=True)
rotation = resla.nearest_rotation((target - target_centre).mT @ (source - source_centre))
shift = target_centre - source_centre @ rotation.mT

misfit = (source @ rotation.mT + shift - target).std()
error = abs(rotation - true_rotation).max()
print(f"{CLOUDS} clouds: misfit {misfit:.4f} at a noise of {NOISE}; largest error in a rotation {error:.4f}")
assert misfit < NOISE and error < NOISE
