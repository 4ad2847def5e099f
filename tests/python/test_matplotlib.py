"""The back end, with Agg as the reference."""

import os
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import paintwire
from figures import FIGURES
from support import snapshot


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
