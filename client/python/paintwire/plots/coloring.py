"""How a plot's `color` argument colours its marks."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Scaled, is_one_color, to_palette
from .._colors import Color, pack_color
from ..errors import ArgumentError
from .columns import Column, has_column, read_column

DEFAULT_COLOR = "#1f77b4"
# Marks take the nearest of this many colours, as in matplotlib.
_RAMP_SIZE = 256


@dataclasses.dataclass(frozen=True)
class Coloring:
    """A column of categories or of numbers, and the colours that stand for them."""

    column: Column
    colors: NDArray[np.uint32]  # one for each category, or evenly spaced stops
    domain: tuple[float, float]  # the numbers at the first stop and the last

    def to_instances(self) -> dict[str, Any]:
        """The arguments of `fill_instances`."""
        if self.column.categories is not None:
            return {"colors": self.column.values, "palette": self.colors}
        low, high = self.domain
        indices = Scaled(self.column.values, low, _RAMP_SIZE / (high - low))
        return {"colors": indices, "palette": _interpolate(self.colors, _RAMP_SIZE)}


def read_color(
    color: Any, colors: ArrayLike | None, data: Any, length: int, categorical: bool = False
) -> tuple[Color, Coloring | None]:
    """One colour for all, or else a column."""
    if color is None:
        return DEFAULT_COLOR, None
    if is_one_color(color) and not has_column(data, color):
        # With a table, a name that is no colour is more likely that of a column, misspelt.
        if data is None or not isinstance(color, str) or _is_color(color):
            return color, None
    column = read_column("color", color, data, length)
    return DEFAULT_COLOR, color_column(column.to_categories() if categorical else column, colors)


def color_column(column: Column, colors: ArrayLike | None) -> Coloring:
    if column.categories is not None:
        return Coloring(column, color_categories(column.categories, colors), (0, 1))
    low, high = column.find_range() or (0, 1)
    domain = (low, high) if low < high else (low, low + (abs(low) or 1))
    return Coloring(column, to_palette("colors", "viridis" if colors is None else colors), domain)


def color_categories(names: list[str], colors: ArrayLike | None) -> NDArray[np.uint32]:
    """A colour for each, and at least one. Names that are all colours stand for themselves."""
    if colors is None:
        colors = names if names and all(map(_is_color, names)) else "tab10"
    return np.resize(to_palette("colors", colors), max(len(names), 1))


def _is_color(color: Color) -> bool:
    try:
        pack_color(color)
    except ArgumentError:
        return False
    return True


def _interpolate(stops: NDArray[np.uint32], count: int) -> NDArray[np.uint32]:
    places, known = np.linspace(0, 1, count), np.linspace(0, 1, len(stops))
    channels = stops.view(np.uint8).reshape(-1, 4).T
    mixed = np.column_stack([np.interp(places, known, channel) for channel in channels])
    return np.frombuffer(np.rint(mixed).astype(np.uint8).tobytes(), np.uint32)
