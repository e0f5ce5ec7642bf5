"""Finds how many hidden factors drive some measurements, and draws their scree plot in scree.svg."""

import numpy as np
from matplotlib.figure import Figure

import resla

SAMPLES, FEATURES, SHOWN = 5000, 60, 12
STRENGTHS = [4, 3, 2, 1]

random = np.random.default_rng(0)
factors = random.standard_normal((SAMPLES, len(STRENGTHS))) * STRENGTHS
data = 10 + factors @ random.standard_normal((len(STRENGTHS), FEATURES))
data += random.standard_normal(data.shape)

share = resla.pca(data, SHOWN).share

figure = Figure()
axes = figure.add_subplot(xlabel="Component", ylabel="Share of the variance", yscale="log")
axes.plot(range(1, SHOWN + 1), share, "o-")
figure.savefig("scree.svg")

elbow = int(np.argmax(share[:-1] / share[1:])) + 1
print(f"{elbow} components explain {share[:elbow].sum():.1%} of the variance; see scree.svg")
assert elbow == len(STRENGTHS)
