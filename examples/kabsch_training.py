"""Learns a shape from views in unknown poses, through a loss that first finds each best rotation (Kabsch, 1976).

The model starts as an octahedron, whose equal singular values would make an SVD's gradient NaN.
"""

import torch

import resla

VIEWS, STEPS = 64, 200
device = "cuda" if torch.cuda.is_available() else "cpu"


def kabsch_loss(points: torch.Tensor, views: torch.Tensor) -> torch.Tensor:
    points, views = points - points.mean(-2, keepdim=True), views - views.mean(-2, keepdim=True)
    rotations = resla.nearest_rotation(views.mT @ points)
    return (points @ rotations.mT - views).square().mean()


torch.manual_seed(0)
octahedron = torch.cat([torch.eye(3), -torch.eye(3)]).to(device)
poses = resla.nearest_rotation(torch.randn(VIEWS, 3, 3, device=device))
views = (octahedron + 0.3 * torch.randn_like(octahedron)) @ poses.mT + torch.randn(VIEWS, 1, 3, device=device)
views[0] = octahedron

points = octahedron.clone().requires_grad_()
optimiser = torch.optim.SGD([points], lr=1)
first = kabsch_loss(points, views[1:]).detach()
for _ in range(STEPS):
    optimiser.zero_grad()
    kabsch_loss(points, views).backward()
    optimiser.step()
resla.synchronize()

last = kabsch_loss(points, views[1:]).detach()
print(f"the loss fell from {first:.4f} to {last:.6f} in {STEPS} steps")
assert last < first / 100
