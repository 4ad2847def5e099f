"""paintwire.h for ctypes, which releases the GIL for the length of each call."""

import ctypes
import pathlib
from collections.abc import Iterable, Mapping
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from ctypes import c_int32, c_uint32, c_uint64
from typing import Any

import numpy as np

from .errors import ArgumentError, Code, Error

# A wheel carries the server and the library. In a clone, they are where `./dev build` put them.
_PACKAGE = pathlib.Path(__file__).resolve().parent
if (_PACKAGE / "native").exists():
    PROGRAM, _LIBRARY = _PACKAGE / "native/bin/paintwire", _PACKAGE / "native/lib/libpaintwire.so"
else:
    _BUILD = _PACKAGE.parents[2] / "build"
    PROGRAM, _LIBRARY = _BUILD / "paintwire", _BUILD / "libpaintwire.so"

PENDING = 101

TokenCallback = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class _View(ctypes.Structure):
    """A structure that points into Python's memory, and keeps that memory alive."""

    def __init__(self, *members: Any) -> None:
        self._members = members
        super().__init__(*(m.ctypes.data if isinstance(m, np.ndarray) else m for m in members))


class Matrix(ctypes.Structure):
    _fields_ = _fields(c_double, "a b c d e f")


class Rect(ctypes.Structure):
    _fields_ = _fields(c_double, "x y width height")


class Array(_View):
    _fields_ = [
        ("data", c_void_p),
        ("count", c_size_t),
        ("type", c_int),
        ("stride", c_ssize_t),
        *_fields(c_double, "origin scale"),
    ]


class Options(ctypes.Structure):
    _fields_ = [
        ("token", c_char_p),
        ("get_token", TokenCallback),
        ("user", c_void_p),
        ("reconnect_seconds", c_double),
        ("never_store", c_bool),
    ]


class Page(ctypes.Structure):
    _fields_ = [*_fields(c_double, "x y width height"), ("label", c_char_p)]


class OutlineEntry(ctypes.Structure):
    _fields_ = [*_fields(c_char_p, "title link"), ("depth", c_uint32)]


class Axis(ctypes.Structure):
    _fields_ = [
        *_fields(c_double, "start end"),
        ("type", c_int),
        ("label", c_char_p),
        ("categories", POINTER(c_char_p)),
        ("category_count", c_size_t),
    ]


class Axes(ctypes.Structure):
    _fields_ = [*_fields(POINTER(Axis), "x y"), ("zoom", c_int), ("frame", Rect)]


class Instances(_View):
    _fields_ = [
        *_fields(Array, "x y sizes colors"),
        ("palette", c_void_p),
        ("palette_count", c_size_t),
        ("units", c_int),
        ("ids", Array),
        ("tooltips", c_void_p),
    ]


class Mesh(_View):
    _fields_ = _fields(Array, "x y colors indices")


class Styles(_View):
    _fields_ = _fields(Array, "fill_colors stroke_colors line_widths")


class Markers(_View):
    _fields_ = [
        *_fields(Array, "x y sizes"),
        ("styles", Styles),
        ("units", c_int),
        ("ids", Array),
        ("tooltips", c_void_p),
    ]


class Paths(_View):
    _fields_ = [*_fields(Array, "x y"), ("codes", c_void_p), ("starts", Array), ("styles", Styles)]


class PointArrays(_View):
    _fields_ = _fields(Array, "x y values categories")


class Density(_View):
    _fields_ = [
        ("scale", c_int),
        *_fields(c_double, "low high point_size"),
        ("colors", c_void_p),
        ("color_count", c_size_t),
    ]


class Legend(ctypes.Structure):
    _fields_ = [
        *_fields(c_double, "x y width"),
        ("title", c_char_p),
        ("labels", POINTER(c_char_p)),
        ("label_count", c_size_t),
    ]


class ColorStop(ctypes.Structure):
    _fields_ = [("offset", c_double), ("color", c_uint32)]


class TextMetrics(ctypes.Structure):
    _fields_ = [*_fields(c_double, "width ascent descent"), ("ink", Rect)]


class Event(ctypes.Structure):
    _fields_ = [
        ("type", c_int),
        ("viewer_id", c_uint32),
        *_fields(c_double, "x y"),
        ("canvas", c_void_p),
        *_fields(c_double, "canvas_x canvas_y"),
        *_fields(c_uint32, "region_id button buttons modifiers pointer_id"),
        *_fields(c_double, "delta_x delta_y"),
        *_fields(c_char_p, "key code text"),
        ("view", Rect),
        *_fields(c_double, "zoom_x zoom_y pixel_ratio"),
    ]


def _doubles(count: int) -> list[Any]:
    return [c_double] * count


_STOPS = [POINTER(ColorStop), c_size_t]

# Functions that take a handle, and return a status. These are their other arguments.
_METHODS: dict[str, list[Any]] = {
    "close": [],
    "set_size": _doubles(2),
    "set_background": [c_uint32],
    "set_pages": [POINTER(Page), c_size_t],
    "set_outline": [POINTER(OutlineEntry), c_size_t],
    "set_axes": [POINTER(Axes)],
    "commit_async": [c_uint64],
    "wait": [c_double],
    "next_event": [c_double, POINTER(POINTER(Event))],
    "canvas_resize": _doubles(2),
    "layer_set_position": _doubles(2),
    "layer_set_scale": [c_double],
    "layer_set_opacity": [c_double],
    "layer_set_clip": [POINTER(Rect)],
    "layer_set_fixed": [c_bool],
    "layer_set_z_index": [c_int32],
    "layer_set_anchor": [c_int],
    "layer_set_name": [c_char_p],
    "layer_set_hidden": [c_bool],
    "save": [],
    "restore": [],
    "translate": _doubles(2),
    "scale": _doubles(2),
    "rotate": [c_double],
    "transform": [POINTER(Matrix)],
    "set_transform": [POINTER(Matrix)],
    "get_transform": [POINTER(Matrix)],
    "set_fill_color": [c_uint32],
    "set_stroke_color": [c_uint32],
    "set_fill_pattern": [c_void_p],
    "set_stroke_pattern": [c_void_p],
    "set_alpha": [c_double],
    "set_blend_mode": [c_int],
    "set_antialias": [c_bool],
    "set_blur": [c_double],
    "set_shadow": [c_uint32, *_doubles(3)],
    "set_line_width": [c_double],
    "set_line_cap": [c_int],
    "set_line_join": [c_int],
    "set_miter_limit": [c_double],
    "set_line_dash": [POINTER(c_double), c_size_t, c_double],
    "set_image_smoothing": [c_int],
    "set_fill_rule": [c_int],
    "set_font": [c_void_p, c_double],
    "set_text_align": [c_int],
    "set_text_baseline": [c_int],
    "begin_path": [],
    "move_to": _doubles(2),
    "line_to": _doubles(2),
    "quad_to": _doubles(4),
    "cubic_to": _doubles(6),
    "close_path": [],
    "arc": [*_doubles(5), c_bool],
    "ellipse": [*_doubles(7), c_bool],
    "rectangle": _doubles(4),
    "round_rect": _doubles(5),
    "add_path": [c_void_p],
    "fill": [],
    "stroke": [],
    "clip": [],
    "fill_path": [c_void_p],
    "stroke_path": [c_void_p],
    "clip_path": [c_void_p],
    "fill_rect": _doubles(4),
    "stroke_rect": _doubles(4),
    "clip_rect": _doubles(4),
    "fill_round_rect": _doubles(5),
    "fill_circle": _doubles(3),
    "stroke_line": _doubles(4),
    "clear_rect": _doubles(4),
    "clear": [],
    "begin_group": [],
    "end_group": [],
    "set_line_units": [c_int],
    "set_zoom_range": _doubles(2),
    "begin_pinned": _doubles(2),
    "begin_label": _doubles(3),
    "series_append": [POINTER(Array)] * 2,
    "points_append": [POINTER(PointArrays)],
    "fill_density": [c_void_p, POINTER(Density)],
    "draw_legend": [c_void_p, POINTER(Density), POINTER(Legend), POINTER(c_double)],
    "stroke_series": [c_void_p],
    "fill_instances": [c_void_p, POINTER(Instances)],
    "stroke_instances": [c_void_p, POINTER(Instances)],
    "fill_mesh": [POINTER(Mesh)],
    "draw_markers": [c_void_p, POINTER(Markers)],
    "draw_paths": [POINTER(Paths)],
    "draw_image": [c_void_p, POINTER(Rect), *_doubles(4)],
    "draw_canvas": [c_void_p, *_doubles(2)],
    "read_pixels": [c_double, c_int32, c_int32, c_void_p],
    "fill_text": [c_char_p, *_doubles(2)],
    "stroke_text": [c_char_p, *_doubles(2)],
    "measure_text": [c_char_p, POINTER(TextMetrics)],
    "annotate": [*_doubles(4), c_char_p, c_char_p, c_uint32],
    "annotate_path": [c_void_p, c_char_p, c_char_p, c_uint32],
}

# Functions that return a new handle, or NULL.
_CONSTRUCTORS: dict[str, list[Any]] = {
    "connect": [c_char_p, POINTER(Options)],
    "record": [c_char_p],
    "canvas_create": [c_void_p, *_doubles(2)],
    "canvas_create_offscreen": [c_void_p, *_doubles(2)],
    "path_create": [POINTER(Array), POINTER(Array), c_void_p, POINTER(Matrix)],
    "path_create_circle": [c_double],
    "points_create": [],
    "series_create": [],
    "copy_path": [c_void_p],
    "image_create": [c_void_p, c_int32, c_int32, c_ssize_t, c_int],
    "image_decode": [c_char_p, c_size_t],
    "image_load": [c_char_p],
    "linear_gradient": [*_doubles(4), *_STOPS, c_int],
    "radial_gradient": [*_doubles(6), *_STOPS, c_int],
    "conic_gradient": [*_doubles(3), *_STOPS],
    "image_pattern": [c_void_p, c_int, POINTER(Matrix)],
    "canvas_pattern": [c_void_p, c_int, POINTER(Matrix)],
    "font_find": [c_char_p, c_int32, c_bool],
    "font_load": [c_char_p, c_int32],
}

# Functions that take only a handle, and cannot fail.
_GETTERS = "get_state event_fd image_width image_height".split()
_PROCEDURES = """disconnect canvas_destroy clear_error points_destroy series_destroy
    path_release image_release pattern_release font_release""".split()


class _Functions:
    """The library's functions, without their prefix."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL(str(_LIBRARY))
        self._declare(c_int, {name: [c_void_p, *rest] for name, rest in _METHODS.items()})
        self._declare(c_void_p, _CONSTRUCTORS)
        self._declare(c_int, dict.fromkeys(_GETTERS, [c_void_p]) | {"error_code": []})
        self._declare(None, dict.fromkeys(_PROCEDURES, [c_void_p]))
        self._declare(c_size_t, {"color_map": [c_char_p, c_void_p, c_size_t]})
        self._declare(c_char_p, {"error_message": [], "version": []})

    def _declare(self, result: Any, signatures: Mapping[str, list[Any]]) -> None:
        for name, arguments in signatures.items():
            function = self._library[f"paintwire_{name}"]
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)


lib: Any = _Functions()


def last_error() -> Error:
    """The last failure on this thread."""
    code = Code(lib.error_code())
    kind = ArgumentError if code is Code.ARGUMENT else Error
    return kind(lib.error_message().decode(errors="replace"), code)


def check(status: int) -> None:
    if status:
        raise last_error()


def created(handle: int | None) -> int:
    if handle is None:
        raise last_error()
    return handle


def encode(text: str) -> bytes:
    """UTF-8 for C, which would otherwise end the text at a NUL."""
    return str.encode(text, errors="replace").replace(b"\0", "\ufffd".encode())


def shorten(text: str, max_bytes: int) -> str:
    encoded = encode(text)
    if len(encoded) <= max_bytes:
        return text
    return encoded[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"


def encode_optional(text: str | None) -> bytes | None:
    return encode(text) if text else None


def encode_all(texts: Iterable[str]) -> Any:
    """An array of C strings."""
    encoded = list(map(encode, texts))
    return (c_char_p * len(encoded))(*encoded)


def enumerate_name(what: str, value: str, names: tuple[str, ...]) -> int:
    """The number of `value` in a C enumeration whose members are `names`."""
    if value not in names:
        raise ArgumentError(f"{what} is {value!r}, but must be one of {', '.join(names)}")
    return names.index(value)
