/* What plot/axes-module.ts calls: codec/axes, with the viewer's canvas as its painter. */
#include "codec/axes/frame.h"
#include "codec/axes/ticks.h"
#include "web-client/wasm/wasm.h"

IMPORT("fill")
void host_fill(void *user, double x, double y, double width, double height, uint32_t color);
IMPORT("write")
void host_write(void *user, const char *text, double x, double y, enum pwr_text_align align,
                double max_width, uint32_t color);

/* The other calls work on these. */
static struct pwr_axes axes;

static struct pwr_axis *axis_at(bool is_vertical)
{
    return is_vertical ? &axes.y : &axes.x;
}

/* Returns the place for its label. */
EXPORT("setAxis")
char *set_axis(bool is_vertical, bool present, enum pwr_axis_type type, double start, double end)
{
    *axis_at(is_vertical) = (struct pwr_axis){present, type, start, end};
    return axis_at(is_vertical)->label;
}

/* The place for the names of that axis's categories. */
EXPORT("categories") char *categories(bool is_vertical)
{
    return axis_at(is_vertical)->categories;
}

EXPORT("valueAt")
double value_at(enum pwr_axis_type type, double start, double end, double fraction)
{
    return pwr_axis_value_at(&(struct pwr_axis){true, type, start, end}, fraction);
}

EXPORT("fractionOf")
double fraction_of(enum pwr_axis_type type, double start, double end, double value)
{
    return pwr_axis_fraction_of(&(struct pwr_axis){true, type, start, end}, value);
}

EXPORT("margin") int32_t margin(bool is_vertical, double pixel_ratio)
{
    struct pwr_axes_margins margins = pwr_axes_margins(&axes, pixel_ratio);
    return is_vertical ? margins.left : margins.bottom;
}

EXPORT("fontSize") int font_size(void)
{
    return PWR_AXES_FONT_SIZE;
}

EXPORT("draw") void draw(int32_t width, int32_t height, double pixel_ratio, uint32_t background)
{
    pwr_axes_frame_draw(&(struct pwr_axes_frame){axes, width, height, pixel_ratio, background},
                        &(struct pwr_axes_painter){host_fill, host_write});
}

EXPORT("readOut") const char *read_out(bool is_vertical, double length, double fraction)
{
    static struct pwr_axis_text label;
    label = (struct pwr_axis_text){0};
    pwr_ticks_read_out(axis_at(is_vertical), length, fraction, &label);
    return label.text;
}
