"""What all kinds of plot share: their options, their axes and where they go."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from .._arrays import Scaled
from ..display import View
from ..errors import ArgumentError
from ..scene import Axes, ZoomMode
from ..session import Session, connect
from .columns import Column
from .panels import draw_title
from .scales import AxisOptions, Limits, Scale, ScaleType, fit_scale

# In scene units. Viewers stretch a plot over their window, so this is only the size of an export.
SIZE = WIDTH, HEIGHT = 1000, 600


class PlotOptions(TypedDict, total=False):
    url: str  # a session to replace the scene of
    token: str
    session: Session  # or an open one, which stays open
    title: str
    x_label: str
    y_label: str
    x_scale: ScaleType
    y_scale: ScaleType
    x_limits: Limits
    y_limits: Limits
    zoom: ZoomMode


@dataclasses.dataclass
class Plot:
    """A plot that has been sent. `view` is set if it is on the package's own server."""

    _x: Scale = dataclasses.field(repr=False)
    _y: Scale = dataclasses.field(repr=False)
    view: View | None = None

    def to_data(self, x: float, y: float) -> tuple[float, float]:
        """The axes' values at a point of the scene, such as that of an event."""
        return self._x.to_value(x), self._y.to_value(y)

    def _ipython_display_(self) -> None:
        """Keeps a notebook from printing the result of a call whose plot is on display already."""


def lay_out(
    x: Column, ys: Sequence[Column], options: PlotOptions
) -> tuple[Plot, Scaled, list[Scaled]]:
    """Fits the axes to the columns, and returns those in scene units."""
    if unknown := options.keys() - PlotOptions.__annotations__.keys():
        raise TypeError(f"a plot has no option {min(unknown)!r}")
    x_scale, (x,) = fit_scale([x], _axis_options("x", (0, WIDTH), options))
    y_scale, ys = fit_scale(ys, _axis_options("y", (HEIGHT, 0), options))
    return Plot(x_scale, y_scale), x_scale.place(x), [y_scale.place(y) for y in ys]


def _axis_options(name: str, edges: tuple[float, float], options: Any) -> AxisOptions:
    label, limits = options.get(f"{name}_label"), options.get(f"{name}_limits")
    return AxisOptions(name, edges, label, options.get(f"{name}_scale", "linear"), limits)


@contextlib.contextmanager
def sending(plot: Plot, options: PlotOptions, zoom: ZoomMode = "xy") -> Iterator[Session]:
    """Yields an empty scene with the plot's axes, and then shows what was drawn on it."""
    with _open_session(plot, options) as session:
        session.clear()
        session.size, session.background = SIZE, "white"
        session.axes = Axes(plot._x.axis, plot._y.axis, options.get("zoom", zoom))
        yield session
        if title := options.get("title"):
            draw_title(session, title)
        session.commit()
        if plot.view:
            plot.view.open()


def _open_session(plot: Plot, options: PlotOptions) -> contextlib.AbstractContextManager[Session]:
    url, session = options.get("url"), options.get("session")
    if url is not None and session is not None:
        raise ArgumentError("a plot goes to a url or to a session, but not to both")
    if session is not None:
        return contextlib.nullcontext(session)
    if url is not None:
        return connect(url, token=options.get("token"))
    plot.view = View()
    return plot.view.connect()
