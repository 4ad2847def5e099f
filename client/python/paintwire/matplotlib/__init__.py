"""
The matplotlib back end: `matplotlib.use("module://paintwire.matplotlib")`.

`plt.show()` then shows each figure in a browser, or sends it to the session at `$PAINTWIRE_URL`.
"""

from .backend import FigureCanvas, FigureManager, show, take_figure
from .figure import draw_figure, send_figure

__all__ = ["FigureCanvas", "FigureManager", "draw_figure", "send_figure", "show", "take_figure"]
