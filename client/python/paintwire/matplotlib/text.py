"""Plain text as glyphs of matplotlib's own fonts, so that viewers can search and copy it."""

import functools
import math
import unicodedata

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties

from ..canvas import Canvas
from ..resources import Font


def find_font(text: str, properties: FontProperties) -> Font | None:
    """The font that matplotlib would use, or `None` if only it can lay the text out."""
    file = font_manager.findfont(properties)
    glyph_of = font_manager.get_font(file).get_char_index
    # matplotlib has fallback fonts of its own, and its users reorder right-to-left text for it.
    plain = all(
        glyph_of(ord(character)) and unicodedata.bidirectional(character) not in ("R", "AL")
        for character in set(text)
    )
    return _load(file) if plain else None


@functools.lru_cache(maxsize=64)
def _load(file: str) -> Font:
    return Font.load(file)


def draw_text(canvas: Canvas, text: str, x: float, y: float, degrees: float) -> None:
    with canvas.saved():
        canvas.translate(x, y)
        canvas.rotate(-math.radians(degrees))
        canvas.fill_text(text, 0, 0)
