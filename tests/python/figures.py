"""Figures of many kinds. Each function draws on an empty figure, with a seeded generator."""

import matplotlib.patheffects as effects
import matplotlib.patches as patches
import numpy as np
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import LogNorm

FIGURES = {}
X = np.linspace(0, 10, 200)
GRID = np.meshgrid(np.linspace(-3, 3, 40), np.linspace(-2, 2, 30))
HILLS = np.sin(GRID[0]) * np.cos(2 * GRID[1]) + GRID[0] / 3


def kind(draw):
    FIGURES[draw.__name__] = draw
    return draw


@kind
def lines_and_legend(figure, random):
    axes = figure.subplots()
    for index, style in enumerate(["-", "--", "-.", ":"]):
        axes.plot(X, np.sin(X + index), style, linewidth=1 + index, label=f"Phase {index}")
    axes.set(title="Waves", xlabel="Time", ylabel="Height")
    axes.legend(shadow=True)
    axes.grid()


@kind
def markers(figure, random):
    axes = figure.subplots()
    for row, marker in enumerate("os^v*+xDP."):
        axes.plot(range(8), [row] * 8, marker, markersize=12, markeredgecolor="black")
    axes.plot(range(8), [10] * 8, "o-", markersize=14, fillstyle="left", markerfacecoloralt="gold")


@kind
def bubbles_and_colour_bar(figure, random):
    axes = figure.subplots()
    x, y, size, value = random.random((4, 150))
    figure.colorbar(axes.scatter(x, y, 600 * size, value, alpha=0.6), label="Value")


@kind
def overlapping_edges(figure, random):
    left, right = figure.subplots(1, 2)
    x, y, value = random.normal(size=(3, 400))
    left.scatter(x, y, 200, value, edgecolors="white", linewidths=2)
    right.scatter(x, y, 200, value, marker="s", edgecolors="black", linewidths=2)


@kind
def cloud(figure, random):
    figure.subplots().scatter(*random.normal(size=(2, 5000)), alpha=0.2)


@kind
def bars_with_hatches(figure, random):
    axes = figure.subplots()
    hatches = ["/", "\\\\", "x", "o", "*", "+", ".."]
    axes.bar(list("abcdefg"), 1 + random.random(7), hatch=hatches, color="wheat", edgecolor="navy")


@kind
def histogram(figure, random):
    axes = figure.subplots()
    axes.hist(random.normal(size=2000), 40)
    axes.hist(random.normal(1, size=2000), 40, histtype="step", linewidth=2)


@kind
def images(figure, random):
    (first, second), (third, fourth) = figure.subplots(2, 2)
    figure.colorbar(first.imshow(random.random((6, 8))))
    second.imshow(HILLS, origin="lower", interpolation="bicubic", cmap="coolwarm")
    third.imshow(np.ma.masked_less(HILLS[::3, ::3], 0), alpha=0.5, extent=(4, 0, 0, 3))
    fine = np.kron(HILLS, np.ones((20, 20)))
    fourth.imshow(np.dstack([fine > 0, fine > 0.5, fine < 1]).astype(float))


@kind
def clipped_image(figure, random):
    axes = figure.subplots()
    axes.imshow(HILLS).set_clip_path(patches.Circle((20, 15), 12, transform=axes.transData))
    figure.figimage(np.arange(2500).reshape(50, 50), 10, 10)


@kind
def contours(figure, random):
    axes = figure.subplots()
    figure.colorbar(axes.contourf(*GRID, HILLS, 8, extend="both"))
    axes.clabel(axes.contour(*GRID, HILLS, 4, colors="black"))


@kind
def hatched_contours(figure, random):
    # Without antialiasing, Agg covers the seams between translucent bands twice.
    style = {"hatches": ["//", "..", None, "x"], "alpha": 0.5, "antialiased": True}
    figure.subplots().contourf(*GRID, HILLS, 3, **style)


@kind
def meshes(figure, random):
    left, middle, right = figure.subplots(1, 3)
    left.pcolormesh(*GRID, np.exp(HILLS), norm=LogNorm())
    middle.pcolormesh(*GRID, HILLS, shading="gouraud")
    right.pcolormesh(random.random((8, 4)), edgecolors="white", linewidth=2)


@kind
def triangles(figure, random):
    left, right = figure.subplots(1, 2)
    x, y = random.random((2, 120))
    left.tripcolor(x, y, x * y, shading="gouraud")
    right.tripcolor(x, y, x - y, edgecolors="black", linewidth=1)


@kind
def mathtext(figure, random):
    axes = figure.subplots()
    axes.text(0.05, 0.7, r"$\int_0^\infty e^{-x^2}\,dx = \frac{\sqrt{\pi}}{2}$", size=26)
    axes.text(0.1, 0.1, r"$\sum_{n=1}^N \alpha_n$", size=24, rotation=30, color="crimson")
    axes.text(0.6, 0.2, "Two\nlines, ±é", size=20, weight="bold", bbox={"boxstyle": "round"})


@kind
def polar(figure, random):
    axes = figure.add_subplot(projection="polar")
    axes.plot(X, X / 10, linewidth=3)
    axes.bar(np.arange(6), random.random(6), alpha=0.5, color="orange")


@kind
def logarithmic(figure, random):
    axes = figure.subplots()
    axes.loglog(X, np.exp(X), linewidth=3)
    axes.scatter(X[::10], X[::10] ** 2, color="red")
    axes.grid(which="both")


@kind
def dates_with_gaps(figure, random):
    axes = figure.subplots()
    days = np.datetime64("2024-01-01") + np.arange(200)
    values = np.where(X % 3 < 2.5, random.normal(size=200).cumsum(), np.nan)
    axes.plot(days, values)
    axes.fill_between(days, values - 2, values + 2, alpha=0.3)
    figure.autofmt_xdate()


@kind
def long_line(figure, random):
    figure.subplots().plot(random.normal(size=20000).cumsum())


@kind
def error_bars_and_boxes(figure, random):
    left, middle, right = figure.subplots(1, 3)
    left.errorbar(range(6), random.random(6), 0.2, 0.3, fmt="o", capsize=4)
    middle.boxplot(random.normal(size=(100, 3)), notch=True, patch_artist=True)
    right.violinplot(random.normal(size=(100, 2)))


@kind
def pie(figure, random):
    shares = [3, 2, 4, 1]
    figure.subplots().pie(shares, [0, 0.1, 0, 0], list("ABCD"), autopct="%d%%", shadow=True)


@kind
def arrows(figure, random):
    left, right = figure.subplots(1, 2)
    x, y = (each[::2, ::4] for each in GRID)
    left.quiver(x, y, -y, x, np.hypot(x, y), width=0.012)
    right.streamplot(*GRID, -GRID[1], GRID[0], density=0.3, color=HILLS, linewidth=2)


@kind
def hexagons(figure, random):
    figure.subplots().hexbin(*random.normal(size=(2, 5000)), gridsize=15)


@kind
def collections(figure, random):
    left, right = figure.subplots(1, 2)
    left.add_collection(LineCollection(random.random((120, 2, 2)), array=X[:120], linestyle="--"))
    shapes = *(0.2 * random.random((2, 120))), 180 * random.random(120)
    place = {"offsets": random.random((120, 2)), "offset_transform": right.transData}
    right.add_collection(EllipseCollection(*shapes, units="xy", array=X[:120], **place))


@kind
def annotations_and_effects(figure, random):
    axes = figure.subplots()
    outline = [effects.withStroke(linewidth=5, foreground="gold")]
    axes.plot(X, np.cos(X), path_effects=[effects.SimpleLineShadow(), effects.Normal()])
    arrow = {"arrowstyle": "fancy", "connectionstyle": "arc3,rad=0.3"}
    axes.annotate("Peak", (6.3, 1), (2, 0.3), size=24, arrowprops=arrow, path_effects=outline)
    axes.plot(X, np.sin(X) / 2, linewidth=2)[0].set_sketch_params(2, 60, 2)
    axes.inset_axes([0.65, 0.1, 0.3, 0.3]).imshow(HILLS)


@kind
def surface(figure, random):
    axes = figure.add_subplot(projection="3d")
    axes.plot_surface(*GRID, HILLS, cmap="viridis")
    axes.scatter(*random.normal(size=(3, 30)), color="red")


@kind
def table_and_layout(figure, random):
    figure.set_layout_engine("constrained")
    figure.set_facecolor("lavender")
    top, bottom = figure.subplots(2)
    top.stackplot(X[::20], random.random((3, 10)))
    top.twinx().step(X[::20], random.random(10), color="black")
    bottom.table([[1, 2], [3, 4]], colLabels=["Left", "Right"], loc="center")
    bottom.axis("off")
    figure.suptitle("A report")
