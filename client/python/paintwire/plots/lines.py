"""Plots of series."""

import dataclasses
from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Scaled
from .._library import shorten
from ..data import Series
from ..errors import ArgumentError
from .coloring import color_categories, read_color
from .columns import Column, read_column
from .panels import draw_swatches
from .plot import SIZE, Plot, PlotOptions, lay_out, sending

# Up to this many lines get a layer each, which viewers can hide. Each layer has tiles of its own.
_MAX_NAMED_LAYERS = 12
_MAX_NAME_BYTES = 127


def line(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    color: Any = None,
    colors: ArrayLike | None = None,
    width: float = 1.5,
    **options: Unpack[PlotOptions],
) -> Plot:
    """
    Plots lines through the points in the order of x, with a gap at each y that is missing.

    `y` may be several columns: a table, a 2-D array, or a list of names in `data`. Given alone, it
    is drawn over its index. `color` is a colour, or a column of categories that each get a line.
    """
    y_columns = _read_lines(x if y is None else y, data)
    count = len(y_columns[0].values)
    x_column = read_column("x", _index_of(x, data, count) if y is None else x, data, sort=False)
    for column in y_columns:
        column.check_length(len(x_column.values))
    plot, xs, all_ys = lay_out(x_column, y_columns, options)
    stroke, coloring = read_color(color, colors, data, count, categorical=True)
    if coloring is None:
        heading, names = "", [column.label for column in y_columns]
        series = [Series(*pair) for pair in _sort(xs, all_ys)]
    elif len(y_columns) == 1:
        heading, names = coloring.column.label, coloring.column.categories or []
        series = [Series(*pair) for pair in _split(xs, all_ys[0], coloring.column)]
    else:
        raise ArgumentError("color can be a column only if y is one column")
    palette = color_categories(names, colors)
    one_color = coloring is None and color is not None
    with sending(plot, options, zoom="x") as session:
        named = 1 < len(series) <= _MAX_NAMED_LAYERS
        for index, each in enumerate(series):
            if named or index == 0:
                canvas = session.create_canvas(*SIZE)
                canvas.layer_name = shorten(names[index], _MAX_NAME_BYTES) if named else ""
            canvas.stroke_style = stroke if one_color else f"#{palette[index]:08x}"
            canvas.line_width = width
            canvas.stroke_series(each)
        if len(series) > 1 and not one_color:
            draw_swatches(session, heading, names, palette)
    return plot


def _read_lines(y: Any, data: Any) -> list[Column]:
    if hasattr(y, "columns") or isinstance(y, dict):
        lines = [(str(key), values) for key, values in y.items()]
    elif data is not None and isinstance(y, (list, tuple)) and y and isinstance(y[0], str):
        lines = [(key, key) for key in y]
    elif getattr(y, "ndim", 1) == 2:
        lines = [(str(index), values) for index, values in enumerate(y.T)]
    else:
        return [read_column("y", y, data)]
    if not lines:
        raise ArgumentError("y has no columns")
    return [dataclasses.replace(read_column("y", each, data), label=name) for name, each in lines]


def _index_of(y: Any, data: Any, count: int) -> Any:
    index = getattr(y if data is None else data, "index", None)
    return index if hasattr(index, "dtype") else np.arange(count)


def _take(column: Scaled, rows: Any) -> Scaled:
    return dataclasses.replace(column, values=np.asarray(column.values)[rows])


def _sort(x: Scaled, ys: list[Scaled]) -> list[tuple[Scaled, Scaled]]:
    """Each line's columns, in the order of x in the scene."""
    values = np.asarray(x.values)
    in_order = (values[1:] >= values[:-1]).all()
    rows: Any = slice(None) if in_order else np.argsort(values, kind="stable")
    x, ys = _take(x, rows), [_take(y, rows) for y in ys]
    forwards = slice(None, None, 1 if x.scale > 0 else -1)
    return [(_take(x, forwards), _take(y, forwards)) for y in ys]


def _split(x: Scaled, y: Scaled, groups: Column) -> Iterator[tuple[Scaled, Scaled]]:
    rows = np.argsort(groups.values, kind="stable")
    starts = np.searchsorted(groups.values[rows], np.arange(len(groups.categories or ()) + 1))
    for start, end in zip(starts, starts[1:]):
        yield from _sort(_take(x, rows[start:end]), [_take(y, rows[start:end])])
