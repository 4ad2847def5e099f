"""The back end, with Agg as the reference."""

import datetime
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import paintwire
import paintwire.matplotlib
from figures import FIGURES
from support import get_json, snapshot


def new_figure():
    return Figure(figsize=(4.8, 3.6), dpi=100)


def agg(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba()).astype(int)


def neighbourhoods(picture):
    return np.lib.stride_tricks.sliding_window_view(picture.astype(np.int16), (3, 3), axis=(0, 1))


def percent_unmatched(picture, reference):
    """Pixels whose colour is far from all that lie within one pixel in the other picture."""
    unmatched = False
    for one, other in (picture, reference), (reference, picture):
        near, inner = neighbourhoods(other), one[1:-1, 1:-1]
        shifts = [near[..., row, column] for row in range(3) for column in range(3)]
        low, high = np.minimum.reduce(shifts), np.maximum.reduce(shifts)
        unmatched = unmatched | (np.maximum(low - inner, inner - high).max(axis=2) > 48)
    return 100 * unmatched.mean()


def assert_alike(picture, reference):
    assert picture.shape == reference.shape
    assert percent_unmatched(picture, reference) < 0.3
    assert np.abs(picture - reference).mean() < 3


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_matches_agg(name, url):
    figure = new_figure()
    FIGURES[name](figure, np.random.default_rng(1))
    paintwire.publish(figure, url)
    assert_alike(snapshot(url), agg(figure))


def test_the_comparison_notices_a_missing_line():
    figure = new_figure()
    FIGURES["lines_and_legend"](figure, None)
    whole = agg(figure)
    figure.axes[0].lines[0].remove()
    with pytest.raises(AssertionError):
        assert_alike(agg(figure), whole)


def test_a_zoom_finds_each_cell_of_a_large_image(url):
    figure = Figure(figsize=(1, 1), dpi=100)
    stripes = np.indices((1000, 1000))[1] % 2
    image = figure.add_axes([0, 0, 1, 1]).imshow(stripes, cmap="gray")
    interpolation = image.get_interpolation()
    paintwire.publish(figure, url)
    row = snapshot(url, scale=10, rect=(50, 50, 1, 1))[5, :, 0]
    assert row.tolist() == [0, 255] * 5
    assert image.get_interpolation() == interpolation


def test_an_image_that_is_too_large_to_send_is_resampled(url, monkeypatch):
    monkeypatch.setattr("paintwire.matplotlib.figure._MAX_UNSAMPLED_CELLS", 1000 * 1000 - 1)
    figure = Figure(figsize=(1, 1), dpi=100)
    figure.add_axes([0, 0, 1, 1]).imshow(np.indices((1000, 1000))[1] % 2, cmap="gray")
    paintwire.publish(figure, url)
    assert snapshot(url, scale=10, rect=(50, 50, 1, 1))[5, :, 0] == pytest.approx(128, abs=16)


def test_a_mesh_in_parts_is_the_same_picture(url, monkeypatch):
    figure, cells = new_figure(), np.random.default_rng(1).random((7, 5))
    styles = {}, {"edgecolors": "k"}, {"shading": "gouraud"}
    for axes, style in zip(figure.subplots(1, 3), styles):
        axes.pcolormesh(cells, **style)
    paintwire.publish(figure, url)
    whole = snapshot(url)
    monkeypatch.setattr("paintwire.matplotlib.collection.MESH_PART", 11)
    paintwire.publish(figure, url)
    assert np.array_equal(snapshot(url), whole)


def ink(picture):
    """The area that is black, in pixels."""
    return (255 - picture[..., 0]).sum() / 255


def bare_axes():
    """An Axes whose data units are the pixels of a figure of 100 by 100."""
    figure = Figure(figsize=(100 / 72, 100 / 72), dpi=72)
    axes = figure.add_axes([0, 0, 1, 1], xlim=(0, 100), ylim=(100, 0), frameon=False)
    return figure, axes


LONG = np.linspace(0, 100, 20_000)
SIZED = {
    "a marker": (lambda axes: axes.plot(50.3, 50.3, "ks", markersize=10, mew=0), 100),
    "a scatter": (lambda axes: axes.scatter([50.3, 9], [50.3, 9], [100, 9], "k", "s", lw=0), 100),
    "a line": (lambda axes: axes.axhline(50.3, color="k", linewidth=3), 3 * 40),
    "a long line": (lambda axes: axes.plot(LONG, 50.3 + 0 * LONG, "k", linewidth=3), 3 * 40),
    "segments": (lambda axes: axes.vlines(np.arange(0.3, 200), 0, 99, "k", linewidth=3), 3 * 40),
}


@pytest.mark.parametrize("name", SIZED)
def test_a_zoom_keeps_the_size_and_finds_the_exact_place_of(name, url):
    figure, axes = bare_axes()
    draw, area = SIZED[name]
    draw(axes)
    paintwire.publish(figure, url)
    picture = snapshot(url, scale=40, rect=(49.8, 49.8, 1, 1))
    assert ink(picture) == pytest.approx(area, rel=0.03)
    assert picture[20, 20, 0] == 0


def test_a_label_of_data_keeps_its_size(url):
    figure, axes = bare_axes()
    axes.text(50, 50, "Peak", size=20, ha="center", va="center")
    paintwire.publish(figure, url)
    whole, zoomed = (snapshot(url, z, (50 - 30 / z, 50 - 30 / z, 60 / z, 60 / z)) for z in (1, 20))
    assert ink(zoomed) == pytest.approx(ink(whole), rel=0.03) and ink(whole) > 100


def test_text_can_be_searched(url):
    figure = new_figure()
    figure.suptitle("Rainfall in June")
    paintwire.publish(figure, url)
    assert len(get_json(url, "search.json?q=rainfall")["matches"]) == 1


def live_axes(figure, url):
    with paintwire.connect(url, store=False) as session:
        paintwire.matplotlib.send_figure(figure, session)
        return session.axes


def test_a_figure_with_one_axes_gets_live_ones(url):
    figure = new_figure()
    axes = figure.add_axes([0.25, 0.5, 0.5, 0.25], yscale="log", ylim=(1, 50), ylabel="$n$")
    axes.bar(["a", "b"], [2, 3])
    figure.colorbar(axes.scatter([0], [2], c=[1]), cax=figure.add_axes([0.9, 0, 0.1, 1]))
    described = live_axes(figure, url)
    assert described.frame == (120, 90, 240, 90)
    assert described.y == paintwire.Axis((1, 50), "log", "n")
    assert described.x == paintwire.Axis(axes.get_xlim(), "linear", "", ["a", "b"])


def test_live_axes_have_dates_and_never_numbers_that_a_formatter_hides(url):
    figure = new_figure()
    axes = figure.subplots()
    days = [datetime.datetime(2024, 1, day, tzinfo=datetime.timezone.utc) for day in (1, 9)]
    axes.plot(days, [0, 1])
    axes.set_xlim(days)
    axes.yaxis.set_major_formatter(lambda value, _: f"{100 * value}%")
    described = live_axes(figure, url)
    assert (described.x, described.y) == (paintwire.Axis(tuple(days), "time"), None)
    axes.twinx()
    assert live_axes(figure, url) is None


def test_a_figure_whose_axes_are_past_the_limits_is_still_sent(url):
    figure = new_figure()
    axes = figure.add_subplot(xlabel="é" * 200)
    assert live_axes(figure, url).x.label == "é" * 126 + "…"
    axes.bar(["a" * 3000, "b" * 3000], 1)
    assert live_axes(figure, url) is None


@pytest.mark.parametrize("frequency, is_even", [("D", True), ("15min", True), ("B", False)])
def test_a_plot_of_pandas_has_live_dates_if_they_are_evenly_spaced(frequency, is_even, url):
    figure, times = new_figure(), pd.date_range("2024-01-01", periods=9, freq=frequency)
    pd.Series(range(9), times).plot(ax=figure.subplots(), xlim=(times[0], times[-1]))
    domain = tuple(1000 * time.timestamp() for time in times[[0, -1]])
    assert live_axes(figure, url).x == (paintwire.Axis(domain, "time") if is_even else None)


def test_pyplot_sends_each_figure_and_its_later_changes(url):
    program = """
import matplotlib.pyplot as plt
first = plt.figure(figsize=(1, 1), facecolor="red")
plt.figure(figsize=(2, 1), facecolor="blue")
plt.show(block=False)
first.set_facecolor("lime")
plt.figure(1)
plt.pause(0.01)
"""
    settings = {"MPLBACKEND": "module://paintwire.matplotlib", "PAINTWIRE_URL": url}
    subprocess.run([sys.executable, "-c", program], env=os.environ | settings, check=True)
    assert snapshot(url)[50, 50].tolist() == [0, 255, 0, 255]
    assert snapshot(f"{url}-2")[50, 150].tolist() == [0, 0, 255, 255]


def test_a_figure_that_fails_to_draw_leaves_the_scene(url):
    figure = Figure(figsize=(1, 1), facecolor="red")
    paintwire.publish(figure, url)
    figure.set_facecolor("blue")
    figure.text(0, 0, r"$\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        paintwire.publish(figure, url)
    assert snapshot(url)[50, 50].tolist() == [255, 0, 0, 255]
