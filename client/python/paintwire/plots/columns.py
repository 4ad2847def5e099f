"""Finds out what a column holds: numbers, times or categories."""

import dataclasses
import datetime
import numbers
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import find_present, to_numbers, to_numpy
from ..errors import ArgumentError


@dataclasses.dataclass(frozen=True)
class Column:
    name: str  # of the argument
    label: str
    values: NDArray[Any]  # numbers, times, or indices of categories; NaN or NaT where missing
    categories: list[str] | None = None

    @property
    def is_time(self) -> bool:
        return self.values.dtype.kind == "M"

    def check_length(self, length: int) -> None:
        if len(self.values) != length:
            raise ArgumentError(f"{self.name} has {len(self.values)} values, but x has {length}")

    def to_categories(self) -> "Column":
        """With a category for each different number or time."""
        if self.categories is not None:
            return self
        return Column(self.name, self.label, *_factorize(self.values))

    def find_range(self) -> tuple[float, float] | None:
        """The least and the greatest finite value. A time is a count of its own units."""
        values = self.values.view(np.int64) if self.is_time else self.values
        if not values.size:
            return None
        low, high = values.min(), values.max()
        if np.isfinite(np.array([low, high]).view(self.values.dtype)).all():
            return float(low), float(high)
        return dataclasses.replace(self, values=self.values[np.isfinite(self.values)]).find_range()


def read_column(
    name: str, given: Any, data: Any, length: int | None = None, *, sort: bool = True
) -> Column:
    """
    `given` is the values, or their key in the table `data`. `name` is that of the argument.

    Without `sort`, strings become categories in the order in which they first appear.
    """
    label = given if _is_key(given, data) else getattr(given, "name", None)
    values = read_values(name, given, data)
    column = Column(name, "" if label is None else str(label), *_classify(name, values, sort))
    if length is not None:
        column.check_length(length)
    return column


def read_values(name: str, given: Any, data: Any) -> Any:
    if not _is_key(given, data):
        return given
    if not has_column(data, given):
        cause = "there is no data" if data is None else "data has no such column"
        raise ArgumentError(f"{name} names the column {given!r}, but {cause}")
    return data[given]


def has_column(data: Any, key: object) -> bool:
    names = getattr(getattr(data, "dtype", None), "names", None) or data
    return _is_key(key, data) and names is not None and key in names


def _is_key(given: object, data: Any) -> bool:
    """A table without a header has numbers for names."""
    return isinstance(given, str) or (data is not None and isinstance(given, numbers.Integral))


def _classify(name: str, values: Any, sort: bool) -> tuple[NDArray[Any], list[str] | None]:
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "categories"):
        categorical = getattr(values, "array", values)
        return _from_codes(categorical.codes, categorical.categories)
    if hasattr(dtype, "freq"):
        values = getattr(values, "array", values).to_timestamp()
    array = np.atleast_1d(to_numpy(values))
    if array.ndim != 1:
        raise ArgumentError(f"{name} must have one dimension, but its shape is {array.shape}")
    kind = array.dtype.kind
    if kind == "O":
        present = find_present(array)
        sample = array[present.argmax()] if present.any() else None
        array = np.where(present, array, np.array(None))
        if isinstance(sample, (datetime.date, np.datetime64)):
            array, kind = _to_times(array), "M"
        elif isinstance(sample, datetime.timedelta):
            array, kind = array.astype("m8[us]"), "m"
        elif isinstance(sample, (str, bool)):
            kind = "U"
    if kind in "USb":
        return _factorize(values if hasattr(values, "factorize") else array, sort)
    if kind == "m":
        return array / np.timedelta64(1, "s"), None
    if kind == "M":
        # Months and years have no one length.
        calendar = np.datetime_data(array.dtype)[0] in ("Y", "M", "generic")
        return (
            array.astype("M8[D]" if calendar else array.dtype.newbyteorder("="), copy=False),
            None,
        )
    return to_numbers(name, array), None


def _to_times(objects: NDArray[Any]) -> NDArray[Any]:
    with warnings.catch_warnings():
        # NumPy warns that it moves a time in another zone to UTC.
        warnings.simplefilter("ignore")
        return objects.astype("M8[us]")


def _factorize(values: Any, sort: bool = True) -> tuple[NDArray[Any], list[str]]:
    if hasattr(values, "factorize"):
        # pandas hashes, which is several times faster than NumPy's sort.
        return _from_codes(*values.factorize(sort=sort))
    present = values == values
    if values.dtype == object:
        present = find_present(values)
        values = values.astype(str)
    names, firsts, indices = np.unique(values[present], return_index=True, return_inverse=True)
    if not sort:
        order = np.argsort(firsts)
        names, indices = names[order], np.argsort(order)[indices]
    codes = np.full(len(values), -1)
    codes[present] = indices
    return _from_codes(codes, names)


def _from_codes(codes: NDArray[Any], names: Any) -> tuple[NDArray[Any], list[str]]:
    """A code of -1 stands for a missing value."""
    indices = codes.astype(np.float32)
    indices[codes < 0] = np.nan
    return indices, [name.decode() if isinstance(name, bytes) else str(name) for name in names]
