#include "tools/load/scenes/drawing.h"

static void *find_font(void *is_bold)
{
    return paintwire_font_find("Liberation Sans, sans-serif", is_bold ? 700 : 400, false);
}

const paintwire_font *drawing_font(bool is_bold)
{
    static GOnce fonts[] = {G_ONCE_INIT, G_ONCE_INIT};
    return g_once(&fonts[is_bold], find_font, GINT_TO_POINTER(is_bold));
}
