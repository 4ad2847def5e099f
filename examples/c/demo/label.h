/* Formatted text in the demo's two fonts. */
#pragma once

#include <paintwire.h>

enum weight {
    REGULAR,
    BOLD,
};

void set_font(paintwire_canvas *canvas, double size, enum weight weight);

/* `y` is the baseline. */
void draw_label(paintwire_canvas *canvas, double x, double y, paintwire_text_align align,
                const char *format, ...) __attribute__((format(printf, 5, 6)));
