"""Splits a trained layer into a frozen part and a low-rank adapter that starts as its strongest directions."""

import torch

import resla

OUTPUTS, INPUTS, RANK = 512, 1376, 16
device = "cuda" if torch.cuda.is_available() else "cpu"

torch.manual_seed(0)
strengths = torch.logspace(0, -1.5, 40, device=device)
weight = (torch.randn(OUTPUTS, 40, device=device) * strengths) @ torch.randn(40, INPUTS, device=device)
weight = (weight + 0.02 * torch.randn_like(weight)).bfloat16()

u, s, vh = resla.svd_lowrank(weight, RANK)  # computed and returned in float32
up, down = u * s.sqrt(), s.sqrt()[:, None] * vh
frozen = weight - up @ down

best = resla.svd_truncated(weight, RANK).discarded.sqrt()
left = frozen.norm() / weight.float().norm()
print(f"rank {RANK} leaves {left:.4f} of the weight's norm frozen; the least possible is {best:.4f}")
assert left < 1.01 * best
