"""Draw once, and view anywhere at any zoom: a producer for the Paintwire rendering server."""

from ._arrays import Scaled
from ._colors import Color
from ._library import lib as _lib
from ._state import Shadow
from .canvas import Canvas, TextMetrics
from .data import Density, Points, Series
from .display import View
from .errors import ArgumentError, Code, Error
from .figures import publish, show
from .plots import Plot, density, line, scatter
from .resources import Font, Image, Path, Pattern
from .scene import Axes, Axis, OutlineEntry, Page
from .session import Event, Session, connect, record

__version__: str = _lib.version().decode()

__all__ = [
    "ArgumentError",
    "Axes",
    "Axis",
    "Canvas",
    "Code",
    "Color",
    "Density",
    "Error",
    "Event",
    "Font",
    "Image",
    "OutlineEntry",
    "Page",
    "Path",
    "Pattern",
    "Plot",
    "Points",
    "Scaled",
    "Series",
    "Session",
    "Shadow",
    "TextMetrics",
    "View",
    "connect",
    "density",
    "line",
    "publish",
    "record",
    "scatter",
    "show",
]
