"""Sends one plot for the `python` suite, and prints when it began and what `savefig` takes."""

import io
import json
import sys
import time
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

import paintwire
import paintwire.matplotlib

Values = NDArray[np.float64]

FIGURES: dict[str, Callable[[Axes, Values, Values], object]] = {
    "scatter(x, y)": lambda axes, x, y: axes.scatter(x, y),
    "scatter(x, y, s=1, alpha=0.1)": lambda axes, x, y: axes.scatter(x, y, s=1, alpha=0.1),
    "scatter(x, y, c=x)": lambda axes, x, y: axes.scatter(x, y, c=x),
    "scatter(x, y, c=x, alpha=0.5)": lambda axes, x, y: axes.scatter(x, y, c=x, alpha=0.5),
    "plot(x, y, '.')": lambda axes, x, y: axes.plot(x, y, "."),
    "plot(y)": lambda axes, x, y: axes.plot(y),
}


PLOTS: dict[str, Callable[[Values, Values, str], object]] = {
    "paintwire.scatter(x, y)": lambda x, y, url: paintwire.scatter(x, y, url=url),
    "paintwire.scatter(x, y, color=x)": lambda x, y, url: paintwire.scatter(x, y, color=x, url=url),
    "paintwire.density(x, y)": lambda x, y, url: paintwire.density(x, y, url=url),
    "paintwire.line(y)": lambda x, y, url: paintwire.line(y, url=url),
}


def main(plot: str, count: str, seed: str, url: str) -> None:
    x, y = np.random.default_rng(int(seed)).normal(size=(2, int(count)))
    result = {}
    if plot in FIGURES:
        figure = Figure()
        FIGURES[plot](figure.subplots(), x, y)
        # These load the fonts for both sides.
        empty = Figure().add_subplot().figure
        empty.savefig(io.BytesIO())
        paintwire.publish(empty, f"{url}-empty")
        start = time.time()
        figure.savefig(io.BytesIO(), format="png")
        result["savefig"] = 1000 * (time.time() - start)
        result["start"] = 1000 * time.time()
        paintwire.publish(figure, url)
    else:
        result["start"] = 1000 * time.time()
        PLOTS[plot](x, y, url)
    result["stored"] = 1000 * time.time() - result["start"]
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
