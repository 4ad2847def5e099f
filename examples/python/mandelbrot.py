"""A matplotlib figure with more detail than its pixels hold: zoom in on either half."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

import paintwire


def draw() -> Figure:
    figure, (top, bottom) = plt.subplots(2, figsize=(7, 7), sharex=True, layout="constrained")
    plane = np.linspace(-2, 0.5, 1500) + 1j * np.linspace(0, 1.1, 660)[:, np.newaxis]
    z, steps = np.zeros_like(plane), np.zeros(plane.shape)
    for _ in range(40):
        inside = np.abs(z) < 2
        z[inside] = z[inside] ** 2 + plane[inside]
        steps += inside
    top.imshow(steps, extent=(-2, 0.5, 0, 1.1), origin="lower", cmap="magma", aspect="auto")
    top.set(title=r"$z \mapsto z^2 + c$", ylabel="Imaginary part of $c$")

    c = np.linspace(-2, 0.25, 500_000)
    x = np.zeros_like(c)
    for _ in range(100):
        x = x * x + c
    bottom.scatter(c, x, s=0.2, color="indigo", linewidths=0)
    bottom.set(xlabel="Real part of $c$", ylabel="$z$ after 100 steps")
    return figure


if __name__ == "__main__":
    # The first argument may name a session. Without it, a browser opens.
    if len(sys.argv) > 1:
        paintwire.publish(draw(), sys.argv[1])
    else:
        paintwire.show(draw())
