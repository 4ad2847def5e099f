"""Columns of NumPy, pandas and the buffer protocol, as views that the library reads in place."""

import dataclasses
import numbers
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._colors import pack_color
from ._library import encode, lib
from .errors import ArgumentError

# In the order of paintwire_type.
_NUMBER_TYPES = [np.dtype(name) for name in "f8 f4 i8 i4 i2 i1 u8 u4 u2 u1".split()]
_RGBA_TYPES = [np.dtype(name) for name in "u1 f4 f8".split()]
_MAX_MAP_COLORS = 256


@dataclasses.dataclass(frozen=True)
class Scaled:
    """Stands for `(values - origin) * scale`, in double precision and without a copy."""

    values: ArrayLike
    origin: float = 0.0
    scale: float = 1.0


Column = ArrayLike | Scaled


def to_numpy(values: Any) -> NDArray[Any]:
    """An array in which whatever is missing or masked is NaN or NaT. It is a view if it can be."""
    if isinstance(values, bytes):
        values = memoryview(values)
    dtype = getattr(values, "dtype", None)
    if hasattr(values, "to_numpy") and not isinstance(dtype, np.dtype):
        # These types of pandas would otherwise become arrays of objects.
        kind = getattr(dtype, "kind", "O")
        if kind == "M":
            values = values.to_numpy("datetime64[ns]")
        elif kind in "biuf":
            values = values.to_numpy(float, na_value=np.nan)
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        if values.dtype.kind in "mM":
            return np.where(values.mask, values.dtype.type("NaT"), values.data)
        return np.where(values.mask, np.nan, values.data)
    return np.asarray(values)


def to_numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """A 1-D array of a type that the library reads. A time is a count of its own units."""
    array: NDArray[Any] = np.atleast_1d(to_numpy(values))
    if array.ndim != 1:
        raise ArgumentError(f"{name} must have one dimension, but its shape is {array.shape}")
    if array.dtype in _NUMBER_TYPES:
        return array
    if array.dtype.kind in "mM":
        return array.view(np.int64) if array.dtype.isnative else array.astype(np.int64)
    if array.dtype.kind in "biufO":
        try:
            return array.astype(float)
        except (TypeError, ValueError):
            pass
    raise ArgumentError(f"{name} must hold real numbers, but its type is {array.dtype}")


def view_numbers(name: str, values: Column | None) -> _library.Array:
    if values is None:
        return _library.Array()
    column = values if isinstance(values, Scaled) else Scaled(values)
    if column.scale == 0:
        raise ArgumentError(f"the scale of {name} must not be 0")
    array = to_numbers(name, column.values)
    view = _view(array, _NUMBER_TYPES.index(array.dtype))
    view.origin, view.scale = column.origin, column.scale
    return view


def view_texts(name: str, values: Any, count: int) -> NDArray[np.intp]:
    """The addresses of `count` C strings, which the array keeps alive. An empty one is NULL."""
    texts = np.asarray(values, object)
    if texts.shape != (count,):
        raise ArgumentError(f"{name} has the shape {texts.shape}, but there are {count} points")
    parts = list(map(str, np.where(find_present(texts), texts, "")))
    joined = "\0".join([*parts, ""])
    if joined.count("\0") > count:
        joined = "".join(part.replace("\0", "\ufffd") + "\0" for part in parts)
    # One block holds the addresses, and then the strings.
    room = count * np.dtype(np.intp).itemsize
    block = np.frombuffer(bytearray(room) + joined.encode(errors="replace"), np.uint8)
    addresses, data = block[:room].view(np.intp), block[room:]
    starts = np.concatenate([[0], np.flatnonzero(data == 0) + 1])[:count]
    addresses[:] = np.where(data[starts], starts + data.ctypes.data, 0)
    return addresses


def find_present(objects: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each is other than None, NaN, NaT and pandas' NA."""
    if pandas := sys.modules.get("pandas"):
        return np.asarray(pandas.notna(objects))
    return np.asarray((objects == objects) & (objects != np.array(None)))


def view_colors(name: str, values: Any) -> _library.Array:
    """One colour or many: rows of RGB or RGBA, strings, or 0xRRGGBBAA in unsigned 32 bits."""
    if values is None:
        return _library.Array()
    array = to_colors(name, values)
    if array.ndim == 1:
        return _view(array, _NUMBER_TYPES.index(array.dtype))
    return _view(array, len(_NUMBER_TYPES) + _RGBA_TYPES.index(array.dtype))


def to_colors(name: str, values: Any) -> NDArray[Any]:
    """Either packed colours, or rows of RGBA whose channels lie side by side."""
    if is_one_color(values):
        return np.array([pack_color(values)], np.uint32)
    array = to_numpy(values)
    if array.ndim == 1 and array.dtype == np.uint32:
        return array
    if array.ndim == 1 and (array.dtype.kind in "UO" or not array.size):
        names, indices = np.unique(array.astype(str), return_inverse=True)
        return np.array([pack_color(str(each)) for each in names], np.uint32)[indices]
    if array.ndim != 2 or array.shape[1] not in (3, 4):
        raise ArgumentError(
            f"{name} must be colours, such as rows of RGB or RGBA, but its shape is {array.shape}"
        )
    return to_rgba(name, array)


def is_one_color(values: Any) -> bool:
    channels = isinstance(values, tuple) and all(isinstance(each, numbers.Real) for each in values)
    return channels or isinstance(values, str)


def to_palette(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    """Packed colours, from any that `to_colors` takes or from the name of a colour map."""
    if isinstance(values, str) and (named := _find_color_map(values)).size:
        return named
    entries = to_colors(name, values)
    if not len(entries):
        raise ArgumentError(f"{name} has no colours")
    return np.ascontiguousarray(entries) if entries.ndim == 1 else pack_rgba(entries)


def _find_color_map(name: str) -> NDArray[np.uint32]:
    """Empty if there is no such map."""
    colors = np.empty(_MAX_MAP_COLORS, np.uint32)
    return colors[: lib.color_map(encode(name), colors.ctypes.data, len(colors))]


def to_rgba(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """Gives the last axis four adjacent channels: integers up to 255, or floats up to 1."""
    if array.dtype not in _RGBA_TYPES:
        if array.dtype.kind in "iu" and array.size and not 0 <= array.min() <= array.max() <= 255:
            raise ArgumentError(f"the integers of {name} must be from 0 to 255")
        array = array.astype(np.uint8 if array.dtype.kind in "iu" else float)
    if array.shape[-1] == 3:
        opaque = 255 if array.dtype == np.uint8 else 1
        array = np.concatenate([array, np.full_like(array[..., :1], opaque)], axis=-1)
    return array if array.strides[-1] == array.itemsize else np.ascontiguousarray(array)


def pack_rgba(rgba: NDArray[Any]) -> NDArray[np.uint32]:
    """Rows of RGBA as 0xRRGGBBAA."""
    return to_bytes(rgba).view(">u4")[..., 0].astype(np.uint32)


def to_bytes(channels: NDArray[Any]) -> NDArray[np.uint8]:
    if channels.dtype != np.uint8:
        channels = np.multiply(channels, 255, dtype=np.float32)
        channels += 0.5
        # Unlike clip, these also turn NaN into 0.
        np.fmin(np.fmax(channels, 0, out=channels), 255, out=channels)
    return np.ascontiguousarray(channels, np.uint8)


def _view(array: NDArray[Any], kind: int) -> _library.Array:
    # To the library, a stride of 0 means that there are no gaps.
    if array.strides[0] == 0:
        array = array.copy()
    return _library.Array(array, len(array), kind, array.strides[0])
