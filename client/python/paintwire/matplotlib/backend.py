"""The classes and the function that pyplot looks for in a back end."""

import os
import urllib.parse
from typing import Any

import matplotlib
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..display import View, notebook_shell, wait_for_viewers
from ..session import connect
from .figure import send_figure


class FigureManager(FigureManagerBase):  # type: ignore[misc]
    """Stands for a figure's window: once shown, it follows each redraw."""

    def __init__(self, canvas: "FigureCanvas", num: int) -> None:
        self._view: View | None = None
        self._url: str | None = None
        super().__init__(canvas, num)

    def show(self) -> None:
        if self._view or self._url:
            if self.canvas.figure.stale:
                self.send()
        elif url := os.environ.get("PAINTWIRE_URL"):
            self._url = _address_of_figure(url, self.num)
            self.send()
        else:
            self._view = View(self.canvas.figure.bbox.height)
            self.send()
            self._view.open()

    def send(self) -> None:
        """Does nothing until the figure has been shown."""
        if self._view:
            session = self._view.connect()
        elif self._url:
            session = connect(self._url)
        else:
            return
        with session:
            send_figure(self.canvas.figure, session)


class FigureCanvas(FigureCanvasAgg):  # type: ignore[misc]
    """Agg still serves `savefig`, and whatever reads the canvas's pixels."""

    manager_class = FigureManager

    def draw(self) -> None:
        super().draw()
        self.draw_idle()

    def draw_idle(self, *args: Any, **kwargs: Any) -> None:
        if isinstance(self.manager, FigureManager) and not self._is_idle_drawing:
            self.manager.send()


def show(*, block: bool | None = None) -> None:
    """Shows all of pyplot's figures. A script then waits until their pages are closed."""
    from matplotlib import pyplot

    managers = matplotlib._pylab_helpers.Gcf.get_all_fig_managers()
    for manager in managers:
        manager.show()
    if block is None:
        block = not matplotlib.is_interactive()
    if notebook_shell():
        pyplot.close("all")
    elif block and any(manager._view for manager in managers):
        wait_for_viewers()
        pyplot.close("all")


def take_figure(figure: Figure | None) -> Figure:
    """The figure to show, by default pyplot's current one."""
    if figure is not None and not notebook_shell():
        return figure
    from matplotlib import pyplot

    figure = pyplot.gcf() if figure is None else figure
    if notebook_shell() and isinstance(figure, Figure):
        # Otherwise the notebook would also draw it as a PNG, at the end of the cell.
        pyplot.close(figure)
    return figure


def _address_of_figure(url: str, number: int) -> str:
    """Figure 1 goes to the session NAME, figure 2 to NAME-2, and so on."""
    parts = urllib.parse.urlsplit(url)
    return url if number == 1 else parts._replace(path=f"{parts.path}-{number}").geturl()
