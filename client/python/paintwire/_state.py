"""The attributes of a canvas, each of which the library has a setter for."""

import ctypes
import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, cast, get_args

from . import _library
from ._colors import Color, pack_color
from ._library import encode, enumerate_name, lib
from .resources import Font, Pattern, handle_of

if TYPE_CHECKING:
    from .canvas import Canvas

# Each lists its names in the order of the library's enumeration.
LineCap = Literal["butt", "round", "square"]
LineJoin = Literal["miter", "round", "bevel"]
FillRule = Literal["nonzero", "evenodd"]
Smoothing = Literal["linear", "nearest", "cubic"]
TextAlign = Literal["left", "center", "right"]
TextBaseline = Literal["alphabetic", "top", "middle", "bottom"]
Units = Literal["scene", "screen"]
# fmt: off
Anchor = Literal[
    "top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom",
    "bottom-right",
]
BlendMode = Literal[
    "clear", "source", "destination", "source-over", "destination-over", "source-in",
    "destination-in", "source-out", "destination-out", "source-atop", "destination-atop", "xor",
    "plus", "modulate", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn",
    "hard-light", "soft-light", "difference", "exclusion", "multiply", "hue", "saturation", "color",
    "luminosity",
]
# fmt: on

# x, y, width and height.
Rect = tuple[float, float, float, float]


@dataclasses.dataclass(frozen=True)
class Shadow:
    """Canvas 2D's shadow, whose lengths ignore the transform."""

    color: Color
    offset_x: float = 0
    offset_y: float = 0
    blur: float = 0


T = TypeVar("T")
# Gives the library's function for a new value, and its arguments after the canvas.
Setter = Callable[["Canvas", T], tuple[Any, ...]]


class Attribute(Generic[T]):
    """Part of the state that `save` keeps. The canvas remembers the value, so it can be read."""

    def __init__(self, default: T, setter: Setter[T]) -> None:
        self._default, self._setter = default, setter

    def _values(self, canvas: "Canvas") -> dict[object, Any]:
        return canvas._state

    def __get__(self, canvas: "Canvas | None", owner: object = None) -> T:
        return cast(T, self if canvas is None else self._values(canvas).get(self, self._default))

    def __set__(self, canvas: "Canvas", value: T) -> None:
        canvas._call(*self._setter(canvas, value))
        self._values(canvas)[self] = value


class LayerAttribute(Attribute[T]):
    """Places a layer in the scene, and so outlasts `restore`."""

    def _values(self, canvas: "Canvas") -> dict[object, Any]:
        return canvas._placement


def plain(function: Any) -> Setter[Any]:
    return lambda canvas, value: (function, value)


def pair(function: Any) -> Setter[tuple[float, float]]:
    return lambda canvas, value: (function, value[0], value[1])


def named(function: Any, what: str, kind: Any) -> Setter[Any]:
    names = get_args(kind)
    return lambda canvas, value: (function, enumerate_name(what, value, names))


def style(set_color: Any, set_pattern: Any) -> Setter[Color | Pattern]:
    def setter(canvas: "Canvas", value: Color | Pattern) -> tuple[Any, ...]:
        if isinstance(value, Pattern):
            return set_pattern, value._handle
        return set_color, pack_color(value)

    return setter


def shadow(canvas: "Canvas", value: Shadow | None) -> tuple[Any, ...]:
    value = value or Shadow("transparent")
    return lib.set_shadow, pack_color(value.color), value.offset_x, value.offset_y, value.blur


def dash(lengths: Sequence[float], offset: float) -> tuple[Any, ...]:
    return lib.set_line_dash, (ctypes.c_double * len(lengths))(*lengths), len(lengths), offset


def font(value: Font | None, size: float) -> tuple[Any, ...]:
    return lib.set_font, None if value is None else handle_of(value, Font), size


def layer_clip(canvas: "Canvas", value: Rect | None) -> tuple[Any, ...]:
    return lib.layer_set_clip, to_rect(value)


def layer_anchor(canvas: "Canvas", value: Anchor | None) -> tuple[Any, ...]:
    number = 0 if value is None else 1 + enumerate_name("layer_anchor", value, get_args(Anchor))
    return lib.layer_set_anchor, number


def layer_name(canvas: "Canvas", value: str) -> tuple[Any, ...]:
    return lib.layer_set_name, encode(value)


def to_units(units: Units) -> int:
    return enumerate_name("units", units, get_args(Units))


def to_rect(rect: Rect | None) -> _library.Rect | None:
    if rect is None:
        return None
    x, y, width, height = rect
    return _library.Rect(x, y, width, height)


def from_rect(rect: _library.Rect) -> Rect:
    return rect.x, rect.y, rect.width, rect.height
