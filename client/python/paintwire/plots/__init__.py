"""Plots with live axes, each from one call."""

from .lines import line
from .plot import Plot, PlotOptions
from .points import density, scatter

__all__ = ["Plot", "PlotOptions", "density", "line", "scatter"]
