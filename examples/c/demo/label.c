#include "examples/c/demo/label.h"

#include <stdarg.h>
#include <stdio.h>

void set_font(paintwire_canvas *canvas, double size, enum weight weight)
{
    /* Finding a font takes far longer than using it. */
    static paintwire_font *fonts[BOLD + 1];
    if (!fonts[weight])
        fonts[weight] =
            paintwire_font_find("Liberation Sans, sans-serif", weight == BOLD ? 700 : 400, false);
    paintwire_set_font(canvas, fonts[weight], size);
}

void draw_label(paintwire_canvas *canvas, double x, double y, paintwire_text_align align,
                const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    paintwire_set_text_align(canvas, align);
    paintwire_fill_text(canvas, text, x, y);
}
