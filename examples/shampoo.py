"""Fits many ill-conditioned linear maps by Shampoo, and by plain descent."""

import numpy as np

import resla

LAYERS, ROWS, COLS, STEPS, RATE = 8, 12, 20, 300, 1.5

random = np.random.default_rng(0)
rotation = resla.qr(random.standard_normal((LAYERS, COLS, COLS), np.float32)).Q
inputs = rotation * np.logspace(0, -2, COLS, dtype=np.float32)  # a sample in each column
truth = random.standard_normal((LAYERS, ROWS, COLS), np.float32)

shampoo, plain = np.zeros_like(truth), np.zeros_like(truth)
left, right = np.zeros((LAYERS, ROWS, ROWS), np.float32), np.zeros((LAYERS, COLS, COLS), np.float32)
for _ in range(STEPS):
    gradient = (shampoo - truth) @ inputs @ inputs.mT
    left += gradient @ gradient.mT
    right += gradient.mT @ gradient  # singular at first
    # On PyTorch's or CuPy's device arrays, neither root would wait for the host.
    left_root = resla.eigh_power(left, -1 / 4, relative_shift=1e-6)
    right_root = resla.eigh_power(right, -1 / 4, relative_shift=1e-6)
    shampoo -= RATE * left_root @ gradient @ right_root

    plain -= RATE * (plain - truth) @ inputs @ inputs.mT

loss, plain_loss = (np.square((weights - truth) @ inputs).mean() for weights in (shampoo, plain))
print(f"Loss after {STEPS} steps: {loss:.1e} by Shampoo, {plain_loss:.1e} by plain descent")
assert loss < plain_loss / 10
