"""Truncates a block-diagonal matrix to its largest singular values, as tensor networks with a symmetry do."""

import numpy as np
import scipy.linalg

import resla

BLOCKS, BOND = 30, 100

random = np.random.default_rng(0)
blocks = [random.standard_normal(random.integers(2, 25, 2)) * 0.8**i for i in range(BLOCKS)]

factors = resla.svd_list(blocks)
values = np.sort(np.concatenate([s for _, s, _ in factors]))[::-1]
truncated = [(u * s * (s >= values[BOND - 1])) @ vh for u, s, vh in factors]

whole = scipy.linalg.block_diag(*blocks)
discarded = ((whole - scipy.linalg.block_diag(*truncated)) ** 2).sum() / (whole**2).sum()
print(f"{BOND} of {len(values)} values in {BLOCKS} blocks; discarded weight {discarded:.6f}")
assert np.isclose(discarded, resla.svd_truncated(whole, BOND).discarded)
