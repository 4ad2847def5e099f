"""Draw once, and view anywhere at any zoom: a producer for the Paintwire rendering server."""

from ._arrays import Scaled
from ._colors import Color
from ._library import lib as _lib
from ._state import Shadow
from .canvas import Canvas, TextMetrics
from .display import View
from .errors import ArgumentError, Code, Error
from .figures import publish, show
from .resources import Font, Image, Path, Pattern
from .session import Event, Session, connect, record

__version__: str = _lib.version().decode()

__all__ = [
    "ArgumentError",
    "Canvas",
    "Code",
    "Color",
    "Error",
    "Event",
    "Font",
    "Image",
    "Path",
    "Pattern",
    "Scaled",
    "Session",
    "Shadow",
    "TextMetrics",
    "View",
    "connect",
    "publish",
    "record",
    "show",
]
