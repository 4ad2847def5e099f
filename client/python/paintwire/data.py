"""Point clouds and series, which a program can add to without sending the rest again."""

import dataclasses
import threading
from collections.abc import Callable
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from . import _library
from ._arrays import Column, to_palette, view_numbers
from ._library import check, created, enumerate_name, lib

ColorScale = Literal["auto", "linear", "log", "equalized"]


@dataclasses.dataclass(frozen=True)
class Density:
    """How the counts, the means or the categories of `Points` become colours."""

    colors: ArrayLike | None = None  # a colour map's name, its stops, or each category's colour
    scale: ColorScale = "auto"
    domain: tuple[float, float] | None = None  # the counts or means at the ends of the scale
    point_size: float = 5  # CSS pixels across a lone point


def to_density(density: Density) -> _library.Density:
    scale = enumerate_name("scale", density.scale, get_args(ColorScale))
    low, high = density.domain or (0, 0)
    colors = None if density.colors is None else to_palette("colors", density.colors)
    count = 0 if colors is None else len(colors)
    return _library.Density(scale, low, high, density.point_size, colors, count)


class _Growing:
    _destroy: Callable[[int], None]
    _handle = 0

    def __init__(self, handle: int | None) -> None:
        self._handle = created(handle)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        type(self)._destroy(self._handle)

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            check(function(self._handle, *arguments))


class Points(_Growing):
    """What `Canvas.fill_density` counts. Each point may have a value, or a category up to 255."""

    _destroy = lib.points_destroy

    def __init__(
        self,
        x: Column = (),
        y: Column = (),
        *,
        values: Column | None = None,
        categories: Column | None = None,
    ) -> None:
        super().__init__(lib.points_create())
        self.append(x, y, values=values, categories=categories)

    def append(
        self,
        x: Column,
        y: Column,
        *,
        values: Column | None = None,
        categories: Column | None = None,
    ) -> None:
        columns = {"x": x, "y": y, "values": values, "categories": categories}
        views = (view_numbers(name, column) for name, column in columns.items())
        self._call(lib.points_append, _library.PointArrays(*views))


class Series(_Growing):
    """What `Canvas.stroke_series` draws. x never decreases, and a y of NaN leaves a gap."""

    _destroy = lib.series_destroy

    def __init__(self, x: Column = (), y: Column = ()) -> None:
        super().__init__(lib.series_create())
        self.append(x, y)

    def append(self, x: Column, y: Column) -> None:
        self._call(lib.series_append, view_numbers("x", x), view_numbers("y", y))


def lock_of(data: _Growing, kind: type[_Growing]) -> threading.Lock:
    """Hold it while the library reads `data`, which cannot tell one kind of handle from another."""
    if not isinstance(data, kind):
        raise TypeError(f"expected a paintwire.{kind.__name__}, not {type(data).__name__}")
    return data._lock
