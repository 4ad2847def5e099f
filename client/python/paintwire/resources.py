"""Paths, images, patterns and fonts. They are immutable, and belong to no session."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _library
from ._arrays import Column, to_bytes, to_numpy, to_rgba, view_numbers
from ._colors import Color, pack_color
from ._library import created, encode, enumerate_name, lib
from .errors import ArgumentError

# (a, b, c, d, e, f) maps (x, y) to (a x + c y + e, b x + d y + f).
Matrix = Sequence[float]
# What lies beyond a gradient's ends, or an image's edges.
Extend = Literal["pad", "repeat", "reflect", "none"]
# Each is an offset from 0 to 1, and a colour.
Stops = Iterable[tuple[float, Color]]
FileName = str | os.PathLike[str]

_PIXELS_RGBA = 0


class _Resource:
    _release: Callable[[int], None]
    _handle = 0

    @classmethod
    def _adopt(cls, handle: int | None) -> Self:
        resource = cls.__new__(cls)
        resource._handle = created(handle)
        return resource

    def __del__(self) -> None:
        type(self)._release(self._handle)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be pickled")


class Path(_Resource):
    """A shape that is sent once, however often it is drawn."""

    _release = lib.path_release

    MOVE, LINE, QUAD, CUBIC, CLOSE = 1, 2, 3, 4, 79

    def __init__(
        self, x: Column, y: Column, codes: ArrayLike | None = None, matrix: Matrix | None = None
    ) -> None:
        """A polyline with gaps at NaN, or with `codes` as in matplotlib, any path."""
        views = view_numbers("x", x), view_numbers("y", y)
        verbs = None if codes is None else to_codes(codes, views[0].count)
        address = None if verbs is None else verbs.ctypes.data
        self._handle = created(lib.path_create(*views, address, to_matrix(matrix)))

    @classmethod
    def circle(cls, radius: float) -> Self:
        """A circle about the origin. Instances of it are faster than those of any other curve."""
        return cls._adopt(lib.path_create_circle(radius))


class Image(_Resource):
    """Pixels to draw, or to repeat as a pattern."""

    _release = lib.image_release

    def __init__(self, pixels: ArrayLike) -> None:
        """Copies rows of grey, RGB or straight RGBA: integers up to 255, or floats up to 1."""
        array = to_numpy(pixels)
        if array.ndim == 2:
            array = np.stack([array] * 3, axis=-1)
        if array.ndim != 3 or array.shape[2] not in (3, 4):
            raise ArgumentError(
                f"pixels must be rows of grey, RGB or RGBA, but their shape is {array.shape}"
            )
        rgba = to_bytes(to_rgba("pixels", array))
        height, width = rgba.shape[:2]
        self._handle = created(lib.image_create(rgba.ctypes.data, width, height, 0, _PIXELS_RGBA))

    @classmethod
    def load(cls, file: FileName | bytes) -> Self:
        """A PNG, JPEG or WebP file, by its name or as its bytes. It travels as it is."""
        if isinstance(file, bytes):
            return cls._adopt(lib.image_decode(file, len(file)))
        return cls._adopt(lib.image_load(os.fsencode(file)))

    @property
    def width(self) -> int:
        return int(lib.image_width(self._handle))

    @property
    def height(self) -> int:
        return int(lib.image_height(self._handle))


class Pattern(_Resource):
    """A gradient or a repeated picture, in the units that are current when it is drawn."""

    _release = lib.pattern_release

    def __init__(self, image: Image, extend: Extend = "repeat", matrix: Matrix | None = None):
        """Repeats an image. `Canvas.to_pattern` repeats a drawing, which stays sharp."""
        source = handle_of(image, Image)
        self._handle = created(lib.image_pattern(source, to_extend(extend), to_matrix(matrix)))

    @classmethod
    def linear_gradient(
        cls, x0: float, y0: float, x1: float, y1: float, stops: Stops, extend: Extend = "pad"
    ) -> Self:
        return cls._adopt(lib.linear_gradient(x0, y0, x1, y1, *_stops(stops), to_extend(extend)))

    @classmethod
    def radial_gradient(
        cls,
        x0: float,
        y0: float,
        radius0: float,
        x1: float,
        y1: float,
        radius1: float,
        stops: Stops,
        extend: Extend = "pad",
    ) -> Self:
        """From one circle to another."""
        circles = x0, y0, radius0, x1, y1, radius1
        return cls._adopt(lib.radial_gradient(*circles, *_stops(stops), to_extend(extend)))

    @classmethod
    def conic_gradient(cls, x: float, y: float, angle: float, stops: Stops) -> Self:
        """Once round a point, from `angle`."""
        return cls._adopt(lib.conic_gradient(x, y, angle, *_stops(stops)))


class Font(_Resource):
    """A typeface. A character that it lacks comes from another of the system's fonts."""

    _release = lib.font_release

    def __init__(self, families: str = "sans-serif", weight: int = 400, italic: bool = False):
        """The system's best match for a list such as "Inter, sans-serif". Bold is 700."""
        self._handle = created(lib.font_find(encode(families), weight, italic))

    @classmethod
    def load(cls, file: FileName, index: int = 0) -> Self:
        """A TrueType or OpenType file. `index` chooses among the fonts of a collection."""
        return cls._adopt(lib.font_load(os.fsencode(file), index))


def handle_of(resource: _Resource, kind: type[_Resource]) -> int:
    """The library cannot tell one kind of handle from another, so this does."""
    if not isinstance(resource, kind):
        raise TypeError(f"expected a paintwire.{kind.__name__}, not {type(resource).__name__}")
    return resource._handle


def to_matrix(matrix: Matrix | None) -> _library.Matrix | None:
    if matrix is not None and len(matrix) != 6:
        raise ArgumentError(f"a matrix has six numbers, not {len(matrix)}")
    return None if matrix is None else _library.Matrix(*matrix)


def to_extend(extend: Extend) -> int:
    return enumerate_name("extend", extend, get_args(Extend))


def to_codes(codes: ArrayLike, count: int) -> np.ndarray[Any, np.dtype[np.uint8]]:
    array = np.ascontiguousarray(to_numpy(codes), np.uint8)
    if array.shape != (count,):
        raise ArgumentError(f"codes has the shape {array.shape}, but there are {count} points")
    return array


def _stops(stops: Stops) -> tuple[Any, int]:
    items = [_library.ColorStop(offset, pack_color(color)) for offset, color in stops]
    return (_library.ColorStop * len(items))(*items), len(items)
