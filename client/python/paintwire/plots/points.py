"""Plots of points: each as a dot, or all as a density."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Scaled
from ..data import ColorScale, Density, Points
from ..errors import ArgumentError
from ..resources import Path
from .coloring import color_column, read_color
from .columns import Column, read_column, read_values
from .panels import draw_bar, draw_coloring
from .plot import SIZE, Plot, PlotOptions, lay_out, sending

_MAX_DENSITY_CATEGORIES = 256
# In CSS pixels.
_MIN_DIAMETER, _MAX_DIAMETER = 2, 24


def scatter(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    color: Any = None,
    colors: ArrayLike | None = None,
    size: Any = None,
    alpha: float = 1,
    tooltip: Any = None,
    **options: Unpack[PlotOptions],
) -> Plot:
    """
    Plots a dot for each point. A column is its values, or its name in the table `data`.

    `color` is a colour, or a column that the map or list `colors` turns into colours. `size` is a
    diameter in CSS pixels, or a column that sets the areas. `tooltip` is a column of texts.
    """
    x_column = read_column("x", x, data)
    count = len(x_column.values)
    plot, xs, (ys,) = lay_out(x_column, [read_column("y", y, data, count)], options)
    fill, coloring = read_color(color, colors, data, count)
    style = coloring.to_instances() if coloring else {}
    diameter = _default_diameter(count) if size is None else size
    if isinstance(size, str) or np.ndim(diameter):
        diameter, style["sizes"] = 1, _to_diameters(read_column("size", size, data, count))
    elif not 0 < diameter < np.inf:
        raise ArgumentError(f"size is {size}, but must be positive")
    if tooltip is not None:
        style["tooltips"] = read_values("tooltip", tooltip, data)
    with sending(plot, options) as session:
        canvas = session.create_canvas(*SIZE)
        canvas.fill_style, canvas.alpha = fill, alpha
        canvas.fill_instances(Path.circle(diameter / 2), xs, ys, units="screen", **style)
        if coloring:
            draw_coloring(session, coloring)
    return plot


def _to_diameters(column: Column) -> NDArray[np.float32]:
    """Areas are in proportion to the values, but no dot is too small to see."""
    low, high = column.find_range() or (0, 0)
    if column.is_time or column.categories is not None or low < 0:
        raise ArgumentError("size must hold numbers that are not negative")
    diameters: NDArray[np.float32] = np.sqrt(column.values / (high or 1), dtype=np.float32)
    return np.maximum(diameters * _MAX_DIAMETER, _MIN_DIAMETER, out=diameters)


def _default_diameter(count: int) -> float:
    return 7 if count <= 1000 else 4 if count <= 50_000 else _MIN_DIAMETER


def density(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    color: Any = None,
    colors: ArrayLike | None = None,
    color_scale: ColorScale = "auto",
    **options: Unpack[PlotOptions],
) -> Plot:
    """
    Colours each pixel by how many points lie in it, which shows what piled dots would hide.

    With a column as `color`, a pixel shows the mean of its numbers, or the mix of its categories.
    """
    x_column = read_column("x", x, data)
    count = len(x_column.values)
    plot, xs, (ys,) = lay_out(x_column, [read_column("y", y, data, count)], options)
    coloring = (
        None if color is None else color_column(read_column("color", color, data, count), colors)
    )
    if coloring is None:
        points, style = Points(xs, ys), Density(colors, color_scale)
    elif (names := coloring.column.categories) is None:
        # Values travel in single precision, which cannot tell the seconds of a date apart.
        origin = coloring.domain[0] if coloring.column.is_time else 0
        points = Points(xs, ys, values=Scaled(coloring.column.values, origin))
        style = Density(coloring.colors, color_scale)
    elif len(names) <= _MAX_DENSITY_CATEGORIES:
        points = Points(xs, ys, categories=coloring.column.values)
        style = Density(coloring.colors, color_scale)
    else:
        limit = _MAX_DENSITY_CATEGORIES
        raise ArgumentError(f"color has {len(names)} categories, but the limit is {limit}")
    with sending(plot, options) as session:
        session.create_canvas(*SIZE).fill_density(points, style)
        if coloring:
            draw_coloring(session, coloring, style)
        else:
            draw_bar(session, "Points", points, style)
    return plot
