"""What a session declares besides its drawing: axes, pages and an outline."""

import ctypes
import dataclasses
import datetime
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np

from . import _library
from ._library import encode, encode_all, encode_optional, enumerate_name
from ._state import Rect, to_rect

AxisType = Literal["linear", "log", "time"]
ZoomMode = Literal["xy", "x", "y"]
# A time is milliseconds since 1970 began in UTC. A datetime without a zone counts as one in UTC.
Limit = float | datetime.date | np.datetime64

MAX_LABEL_BYTES = 255
MAX_CATEGORIES_BYTES = 4095  # with one more after each name


@dataclasses.dataclass(frozen=True)
class Axis:
    domain: tuple[Limit, Limit]  # the values at the left and right edges, or the bottom and top
    type: AxisType = "linear"
    label: str = ""
    categories: Sequence[str] = ()  # the names of the values 0, 1, 2 and so on


@dataclasses.dataclass(frozen=True)
class Axes:
    """Viewers stretch the scene over their window, and draw these at its edges."""

    x: Axis | None = None
    y: Axis | None = None
    zoom: ZoomMode = "xy"
    frame: Rect | None = None
    """For a scene that draws its own axes, the rect that the domains span. It keeps its shape."""


@dataclasses.dataclass(frozen=True)
class Page:
    """A part of the scene that viewers count, go to and print as one sheet."""

    x: float
    y: float
    width: float
    height: float
    label: str | None = None  # such as "iv"; by default, its number


@dataclasses.dataclass(frozen=True)
class OutlineEntry:
    """A line of the table of contents, which is a tree listed depth first."""

    title: str
    link: str | None = None  # such as "#page=3&top=120"
    depth: int = 0


def to_axes(axes: Axes | None) -> _library.Axes | None:
    if axes is None:
        return None
    zoom = enumerate_name("zoom", axes.zoom, get_args(ZoomMode))
    x, y, frame = _to_axis(axes.x), _to_axis(axes.y), to_rect(axes.frame)
    return _library.Axes(x and ctypes.pointer(x), y and ctypes.pointer(y), zoom, frame or (0,) * 4)


def _to_axis(axis: Axis | None) -> _library.Axis | None:
    if axis is None:
        return None
    start, end = map(to_number, axis.domain)
    kind = enumerate_name("the type of an axis", axis.type, get_args(AxisType))
    names = encode_all(axis.categories)
    return _library.Axis(start, end, kind, encode(axis.label), names, len(names))


def to_number(limit: Limit) -> float:
    if isinstance(limit, datetime.datetime) and limit.tzinfo:
        return 1000 * limit.timestamp()
    if isinstance(limit, (datetime.date, np.datetime64)):
        return float((np.datetime64(limit) - np.datetime64(0, "ms")) / np.timedelta64(1, "ms"))
    return limit


def to_pages(pages: Sequence[Page]) -> Any:
    items = (
        _library.Page(page.x, page.y, page.width, page.height, encode_optional(page.label))
        for page in pages
    )
    return (_library.Page * len(pages))(*items)


def to_outline(entries: Sequence[OutlineEntry]) -> Any:
    items = (
        _library.OutlineEntry(encode(entry.title), encode_optional(entry.link), entry.depth)
        for entry in entries
    )
    return (_library.OutlineEntry * len(entries))(*items)
