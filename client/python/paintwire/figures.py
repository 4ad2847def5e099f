"""Sends matplotlib's figures. matplotlib is imported only when one of these is called."""

from typing import TYPE_CHECKING

from .display import View
from .session import connect

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def publish(figure: "Figure", url: str, *, token: str | None = None) -> None:
    """Replaces the scene of the session at `url`, and returns once the server has stored it."""
    from .matplotlib import send_figure

    with connect(url, token=token) as session:
        send_figure(figure, session)


def show(figure: "Figure | None" = None) -> View:
    """
    Shows a figure, by default pyplot's current one, in a browser or under a notebook's cell.

    It returns at once. A script then stays at its end until the page is closed.
    """
    from .matplotlib import send_figure, take_figure

    figure = take_figure(figure)
    view = View(figure.bbox.height)
    with view.connect() as session:
        send_figure(figure, session)
        view.open()
    return view
