#include "codec/axes/frame.h"

#include <math.h>

#include "codec/axes/categories.h"
#include "codec/axes/ticks.h"

/* CSS pixels. All but the first are measured outward from the plot's edge. */
enum {
    DIGIT_HEIGHT = 9,
    MAJOR_TICK = 5,
    MINOR_TICK = 3,
    X_LABEL_BASELINE = 18,
    X_TITLE_BASELINE = 35,
    BOTTOM_MARGIN = 42,
    Y_LABEL_END = 8,
    Y_LABEL_WIDTH = 48,
    Y_TITLE_BASELINE = 61,
    LEFT_MARGIN = 74,
};

#define OPAQUE 0xFF000000U
#define GRAY(level) (OPAQUE | 0x010101U * (level))

struct drawing {
    const struct pwr_axes_frame *frame;
    const struct pwr_axes_painter *painter;
    double left, bottom; /* the plot's edges */
    double line_width;
    uint32_t paper, line, text;
};

static double whole_pixels(double css_pixels, double pixel_ratio)
{
    double pixels = floor(css_pixels * pixel_ratio + 0.5);
    return pixels > 1 ? pixels : 1;
}

/* The CSS pixels by which the names of categories widen the left margin. */
static double extra_width(const struct pwr_axes *axes)
{
    double width = pwr_categories_width(&axes->y);
    return width > Y_LABEL_WIDTH ? width - Y_LABEL_WIDTH : 0;
}

struct pwr_axes_margins pwr_axes_margins(const struct pwr_axes *axes, double pixel_ratio)
{
    return (struct pwr_axes_margins){
        axes->y.present ? (int32_t)whole_pixels(LEFT_MARGIN + extra_width(axes), pixel_ratio) : 0,
        axes->x.present ? (int32_t)whole_pixels(BOTTOM_MARGIN, pixel_ratio) : 0};
}

static double pixels(const struct drawing *drawing, double css_pixels)
{
    return whole_pixels(css_pixels, drawing->frame->pixel_ratio);
}

static double clamp(double value, double min, double max)
{
    value = value < max ? value : max;
    return value > min ? value : min;
}

/* The margins have the scene's background, over white as in a viewer. */
static void choose_colors(struct drawing *drawing)
{
    uint32_t background = drawing->frame->background;
    uint32_t paper = background + 0x01010101U * (255 - (background >> 24));
    uint32_t luma = 2 * (paper & 255) + 7 * (paper >> 8 & 255) + (paper >> 16 & 255);
    bool is_dark = luma < 10 * 128;
    drawing->paper = paper;
    drawing->line = GRAY(is_dark ? 150 : 120);
    drawing->text = GRAY(is_dark ? 225 : 45);
}

static void fill(const struct drawing *drawing, double x, double y, double width, double height,
                 uint32_t color)
{
    drawing->painter->fill(drawing->painter->user, x, y, width, height, color);
}

static void write_text(const struct drawing *drawing, const struct pwr_axis_text *label, double x,
                       double y, enum pwr_text_align align, double max_width)
{
    if (label->length > 0)
        drawing->painter->write(drawing->painter->user, label->text, x, y, align, max_width,
                                drawing->text);
}

static void draw_x_tick(void *user, double value, const struct pwr_axis_text *label)
{
    const struct drawing *drawing = user;
    const struct pwr_axes_frame *frame = drawing->frame;
    double width = drawing->line_width;
    double x = drawing->left +
               (frame->width - drawing->left) * pwr_axis_fraction_of(&frame->axes.x, value);
    fill(drawing, clamp(floor(x - width / 2 + 0.5), 0, frame->width - width), drawing->bottom,
         width, pixels(drawing, label ? MAJOR_TICK : MINOR_TICK), drawing->line);
    if (!label)
        return;
    double half = pixels(drawing, label->length * PWR_AXIS_CHARACTER_WIDTH / 2.0 + 2);
    write_text(drawing, label, clamp(x, half, frame->width - half),
               drawing->bottom + pixels(drawing, X_LABEL_BASELINE), PWR_ALIGN_CENTER, 2 * half);
}

static void draw_y_tick(void *user, double value, const struct pwr_axis_text *label)
{
    const struct drawing *drawing = user;
    const struct pwr_axes_frame *frame = drawing->frame;
    double width = drawing->line_width;
    double length = pixels(drawing, label ? MAJOR_TICK : MINOR_TICK);
    double y = drawing->bottom * (1 - pwr_axis_fraction_of(&frame->axes.y, value));
    fill(drawing, drawing->left - length,
         clamp(floor(y - width / 2 + 0.5), 0, frame->height - width), length, width, drawing->line);
    if (!label)
        return;
    double baseline = clamp(floor(y + DIGIT_HEIGHT * frame->pixel_ratio / 2),
                            pixels(drawing, DIGIT_HEIGHT + 2), frame->height - pixels(drawing, 2));
    write_text(drawing, label, drawing->left - pixels(drawing, Y_LABEL_END), baseline,
               PWR_ALIGN_RIGHT, pixels(drawing, Y_LABEL_WIDTH + extra_width(&frame->axes)));
}

/* Returns the title, with the ticks' note. */
static struct pwr_axis_text draw_ticks(struct drawing *drawing, const struct pwr_axis *axis,
                                       double length, bool is_vertical)
{
    struct pwr_axis_text note = {0};
    pwr_ticks_find(&(struct pwr_tick_params){axis, length / drawing->frame->pixel_ratio,
                                             is_vertical, is_vertical ? draw_y_tick : draw_x_tick,
                                             drawing},
                   &note);
    struct pwr_axis_text title = {0};
    pwr_axis_text_add(&title, axis->label);
    pwr_axis_text_add(&title, title.length > 0 && note.length > 0 ? "  ·  " : "");
    pwr_axis_text_add(&title, note.text);
    return title;
}

static void draw_x_axis(struct drawing *drawing)
{
    double length = drawing->frame->width - drawing->left;
    fill(drawing, drawing->left, drawing->bottom, length, drawing->line_width, drawing->line);
    struct pwr_axis_text title = draw_ticks(drawing, &drawing->frame->axes.x, length, false);
    write_text(drawing, &title, drawing->left + length / 2,
               drawing->bottom + pixels(drawing, X_TITLE_BASELINE), PWR_ALIGN_CENTER, length);
}

static void draw_y_axis(struct drawing *drawing)
{
    double length = drawing->bottom;
    double width = drawing->line_width;
    fill(drawing, drawing->left - width, 0, width, length + width, drawing->line);
    struct pwr_axis_text title = draw_ticks(drawing, &drawing->frame->axes.y, length, true);
    write_text(drawing, &title,
               drawing->left -
                   pixels(drawing, Y_TITLE_BASELINE + extra_width(&drawing->frame->axes)),
               length / 2, PWR_ALIGN_UPWARD, length);
}

void pwr_axes_frame_draw(const struct pwr_axes_frame *frame, const struct pwr_axes_painter *painter)
{
    struct pwr_axes_margins margins = pwr_axes_margins(&frame->axes, frame->pixel_ratio);
    struct drawing drawing = {.frame = frame,
                              .painter = painter,
                              .left = margins.left,
                              .bottom = frame->height - margins.bottom,
                              .line_width = whole_pixels(1, frame->pixel_ratio)};
    if (drawing.left >= frame->width || drawing.bottom <= 0)
        return;
    choose_colors(&drawing);
    fill(&drawing, 0, 0, margins.left, frame->height, drawing.paper);
    fill(&drawing, 0, drawing.bottom, frame->width, margins.bottom, drawing.paper);
    if (frame->axes.x.present)
        draw_x_axis(&drawing);
    if (frame->axes.y.present)
        draw_y_axis(&drawing);
}
