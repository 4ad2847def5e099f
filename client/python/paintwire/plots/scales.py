"""Maps columns to the scene, and gives the axes that say how."""

import dataclasses
import datetime
import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from .._arrays import Scaled
from .._library import encode, enumerate_name, shorten
from ..errors import ArgumentError
from ..scene import MAX_CATEGORIES_BYTES, MAX_LABEL_BYTES, Axis, AxisType, Limit, to_number
from .columns import Column

ScaleType = Literal["linear", "log"]
# `None` leaves an end to the data. On a time axis, a string is a date such as "2024-03-31".
Limits = tuple[Limit | str | None, Limit | str | None]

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
    limits: Limits | None


def fit_scale(columns: Sequence[Column], options: AxisOptions) -> tuple[Scale, list[Column]]:
    """A scale that holds all of the columns, and those columns as it takes them."""
    first, name = columns[0], options.name
    enumerate_name(f"{name}_scale", options.type, get_args(ScaleType))
    _check_kinds(name, columns)
    kind: AxisType = "time" if first.is_time else options.type
    if options.type == "log":
        if first.is_time or first.categories is not None:
            raise ArgumentError(f"{name} must hold numbers, since its scale is log")
        columns = [_to_logarithms(column) for column in columns]
    start, end = _choose_domain(columns, options)
    label = options.label
    if label is None:
        label = first.label if len(columns) == 1 else ""
    return Scale(kind, start, end, options.edges, label, first.categories or ()), list(columns)


def _check_kinds(name: str, columns: Sequence[Column]) -> None:
    first = columns[0]
    for other in columns[1:]:
        if (other.is_time, other.categories) != (first.is_time, first.categories):
            raise ArgumentError(
                f"the columns {first.label!r} and {other.label!r} of {name} hold different kinds "
                "of values"
            )
    names = first.categories or []
    if sum(len(encode(each)) + 1 for each in names) > MAX_CATEGORIES_BYTES:
        raise ArgumentError(
            f"{name} has {len(names):,} names such as {names[0]!r}, which are too many for an "
            "axis; if they stand for dates or numbers, convert the column"
        )


def _unit_of(column: Column) -> float:
    """In milliseconds, for a time."""
    if not column.is_time:
        return 1
    unit, count = np.datetime_data(column.values.dtype)
    return float(np.timedelta64(count, unit) / np.timedelta64(1, "ms"))


def _to_logarithms(column: Column) -> Column:
    with np.errstate(divide="ignore", invalid="ignore"):
        return dataclasses.replace(column, values=np.log10(column.values, dtype=float))


def _choose_domain(columns: Sequence[Column], options: AxisOptions) -> tuple[float, float]:
    if options.limits is None:
        return _fit_domain(columns)
    start, end = (
        _fit_domain(columns)[side] if limit is None else _read_limit(limit, columns[0], options)
        for side, limit in enumerate(options.limits)
    )
    if start == end or not math.isfinite(end - start):
        raise ArgumentError(f"{options.name}_limits must be two different finite values")
    return start, end


def _read_limit(limit: Limit | str, column: Column, options: AxisOptions) -> float:
    name = f"{options.name}_limits"
    if isinstance(limit, str):
        if not column.is_time:
            raise ArgumentError(f"{name} has the string {limit!r}, but the axis is not one of time")
        try:
            limit = datetime.datetime.fromisoformat(limit)
        except ValueError:
            raise ArgumentError(f"{name} has {limit!r}, which is no date like 2024-03-31") from None
    value = to_number(limit)
    if options.type == "log" and value <= 0:
        raise ArgumentError(f"{name} must be positive, since the scale is log")
    return math.log10(value) if options.type == "log" else value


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
