"""Live axes for a figure with one Axes, which viewers show once a zoom has hidden its own."""

import numpy as np
from matplotlib import cbook, dates, ticker
from matplotlib.axis import Axis as MplAxis
from matplotlib.figure import Figure

from .._library import shorten
from ..scene import MAX_LABEL_BYTES, Axes, Axis

# What these write is the axis's value. Another formatter may write anything.
_NUMBER_FORMATTERS = (
    ticker.EngFormatter,
    ticker.FormatStrFormatter,
    ticker.LogFormatter,
    ticker.ScalarFormatter,
    ticker.StrMethodFormatter,
)


def describe_axes(figure: Figure, height: float) -> Axes | None:
    """Call it after a draw, which settles the layout. `height` is that of the scene."""
    plots = [axes for axes in figure.axes if axes.get_visible() and not _is_color_bar(axes)]
    if len(plots) != 1 or plots[0].name != "rectilinear" or not plots[0].axison:
        return None
    axes = plots[0]
    x, y = _describe_axis(axes.xaxis), _describe_axis(axes.yaxis)
    box = axes.bbox
    if not (x or y) or min(box.size) <= 0:
        return None
    return Axes(x, y, frame=(box.x0, height - box.y1, box.width, box.height))


def _is_color_bar(axes: object) -> bool:
    return hasattr(axes, "_colorbar")


def _describe_axis(axis: MplAxis) -> Axis | None:
    scale, formatter = axis.get_scale(), axis.get_major_formatter()
    if not axis.get_visible() or scale not in ("linear", "log"):
        return None
    start, end = map(float, axis.get_view_interval())
    label = shorten(cbook.strip_math(axis.get_label_text()).replace("\n", " "), MAX_LABEL_BYTES)
    if isinstance(axis.get_major_locator(), dates.DateLocator) and scale == "linear":
        return Axis((dates.num2date(start), dates.num2date(end)), "time", label)
    if scale == "linear" and (period := _find_period(formatter)):
        return Axis((start * period, end * period), "time", label)
    ticks = axis.get_majorticklocs()
    if not len(ticks):
        return None
    if isinstance(formatter, _NUMBER_FORMATTERS):
        return Axis((start, end), scale, label)
    if scale == "linear" and np.array_equal(ticks, np.arange(len(ticks))):
        names = [cbook.strip_math(name) for name in formatter.format_ticks(ticks)]
        return Axis((start, end), "linear", label, names) if any(names) else None
    return None


def _find_period(formatter: ticker.Formatter) -> float | None:
    """pandas plots regular dates as counts of periods since 1970. This is one, in milliseconds."""
    if type(formatter).__name__ != "TimeSeries_DateFormatter":
        return None
    try:
        return float(formatter.freq.base.nanos / 1e6)
    except ValueError:
        # Months and working days have no one length.
        return None
