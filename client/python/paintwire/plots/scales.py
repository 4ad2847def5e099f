"""Maps columns to the scene, and gives the axes that say how."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from .._arrays import Scaled
from .._library import enumerate_name, shorten
from ..errors import ArgumentError
from ..scene import MAX_LABEL_BYTES, Axis, AxisType, Limit, to_number
from .columns import Column

ScaleType = Literal["linear", "log"]

# Of the data's range, at each end, so that no mark is cut by the edge.
_MARGIN = 0.04
_MILLISECONDS_PER_DAY = 86_400_000


@dataclasses.dataclass(frozen=True)
class Scale:
    """Maps the axis's values to scene units. `start` and `end` are logarithms on a log axis."""

    type: AxisType
    start: float
    end: float
    edges: tuple[float, float]  # where those lie in the scene
    label: str
    categories: Sequence[str]

    @property
    def axis(self) -> Axis:
        domain = self.to_value(self.edges[0]), self.to_value(self.edges[1])
        return Axis(domain, self.type, shorten(self.label, MAX_LABEL_BYTES), self.categories)

    def to_value(self, place: float) -> float:
        """The value at a place in the scene."""
        first, last = self.edges
        value = self.start + (self.end - self.start) * (place - first) / (last - first)
        return 10**value if self.type == "log" else value

    def place(self, column: Column) -> Scaled:
        """A column that `fit_scale` has returned, in scene units."""
        first, last = self.edges
        slope, unit = (last - first) / (self.end - self.start), _unit_of(column)
        return Scaled(column.values, (self.start - first / slope) / unit, slope * unit)


@dataclasses.dataclass(frozen=True)
class AxisOptions:
    name: str
    edges: tuple[float, float]
    label: str | None
    type: ScaleType
    limits: tuple[Limit, Limit] | None


def fit_scale(columns: Sequence[Column], options: AxisOptions) -> tuple[Scale, list[Column]]:
    """A scale that holds all of the columns, and those columns as it takes them."""
    first, name = columns[0], options.name
    enumerate_name(f"{name}_scale", options.type, get_args(ScaleType))
    if len({(column.is_time, tuple(column.categories or ())) for column in columns}) > 1:
        raise ArgumentError(f"the columns of {name} hold different kinds of values")
    kind: AxisType = "time" if first.is_time else options.type
    if options.type == "log":
        if first.is_time or first.categories is not None:
            raise ArgumentError(f"{name} must hold numbers, since its scale is log")
        columns = [_to_logarithms(column) for column in columns]
    start, end = _read_limits(options) if options.limits else _fit_domain(columns)
    label = options.label
    if label is None:
        label = first.label if len(columns) == 1 else ""
    return Scale(kind, start, end, options.edges, label, first.categories or ()), list(columns)


def _unit_of(column: Column) -> float:
    """In milliseconds, for a time."""
    if not column.is_time:
        return 1
    unit, count = np.datetime_data(column.values.dtype)
    return float(np.timedelta64(count, unit) / np.timedelta64(1, "ms"))


def _to_logarithms(column: Column) -> Column:
    with np.errstate(divide="ignore", invalid="ignore"):
        return dataclasses.replace(column, values=np.log10(column.values, dtype=float))


def _read_limits(options: AxisOptions) -> tuple[float, float]:
    start, end = map(to_number, options.limits or ())
    if start == end or not math.isfinite(end - start):
        raise ArgumentError(f"{options.name}_limits must be two different finite values")
    if options.type != "log":
        return start, end
    if min(start, end) <= 0:
        raise ArgumentError(f"{options.name}_limits must be positive, since the scale is log")
    return math.log10(start), math.log10(end)


def _fit_domain(columns: Sequence[Column]) -> tuple[float, float]:
    if columns[0].categories:
        return -0.5, len(columns[0].categories) - 0.5
    ends = [end * _unit_of(column) for column in columns for end in column.find_range() or ()]
    if not ends:
        return 0, 1
    low, high = min(ends), max(ends)
    if low < high:
        margin = _MARGIN * (high - low)
    else:
        margin = _MILLISECONDS_PER_DAY if columns[0].is_time else _MARGIN * abs(low) or 1
    return low - margin, high + margin
