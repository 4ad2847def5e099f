/*
 * Drawing calls over a producer, in the manner of a 2D canvas: set the state, then fill or stroke.
 * Colours are straight, and written 0xRRGGBBAA. The first failure sticks. One thread at a time.
 */
#pragma once

#include "client/producer/producer.h"
#include "client/skp/font/font.h"

/* Of Liberation Sans, the one family so far. */
enum pwr_font_weight {
    PWR_WEIGHT_REGULAR,
    PWR_WEIGHT_BOLD,
    PWR_WEIGHT_COUNT,
};

enum pwr_text_align {
    PWR_ALIGN_LEFT,
    PWR_ALIGN_CENTER,
    PWR_ALIGN_RIGHT,
};

/* Callers may use `producer` and `error`. The rest is private. */
struct pwr_graphics {
    struct pwr_producer *producer; /* borrowed */
    struct pwr_error error;

    uint32_t record;
    struct pwr_paint paint;
    struct pwr_stroke stroke;
    struct pwr_path_builder path;
    float font_size;
    enum pwr_font_weight weight;
    struct pwr_skp_font fonts[PWR_WEIGHT_COUNT]; /* opened when first used */
};

void pwr_graphics_init(struct pwr_graphics *graphics, struct pwr_producer *producer);
/* Accepts a zeroed one. */
void pwr_graphics_finish(struct pwr_graphics *graphics);

/* Drawing goes between these two. A record starts in black, with lines 1 wide and text of 10. */
void pwr_graphics_begin_record(struct pwr_graphics *graphics);
uint32_t pwr_graphics_end_record(struct pwr_graphics *graphics);

/* A scene of one layer. */
struct pwr_graphics_frame {
    const uint32_t *records; /* back to front */
    size_t record_count;
    float width, height;
    uint32_t background;
    uint64_t tag; /* comes to viewers in the frames that show it */
};

/* Sends the frame without waiting for the server. Both return false if anything has failed. */
bool pwr_graphics_commit(struct pwr_graphics *graphics, const struct pwr_graphics_frame *frame);
/* Returns once the server has applied everything so far. */
bool pwr_graphics_wait(struct pwr_graphics *graphics);

void pwr_graphics_set_color(struct pwr_graphics *graphics, uint32_t color);
void pwr_graphics_set_blur(struct pwr_graphics *graphics, float sigma);
/* 0 is one pixel at any zoom. */
void pwr_graphics_set_line_width(struct pwr_graphics *graphics, float width);
void pwr_graphics_set_line_join(struct pwr_graphics *graphics, enum pwr_join join);
/* Returns false if the font is not installed. */
bool pwr_graphics_set_font(struct pwr_graphics *graphics, float size, enum pwr_font_weight weight);
void pwr_graphics_set_transform(struct pwr_graphics *graphics, struct pwr_matrix matrix);

/* These add to the current path. */
void pwr_graphics_move_to(struct pwr_graphics *graphics, float x, float y);
void pwr_graphics_line_to(struct pwr_graphics *graphics, float x, float y);
void pwr_graphics_quad_to(struct pwr_graphics *graphics, float control_x, float control_y, float x,
                          float y);

/* These draw the current path, and empty it. */
void pwr_graphics_fill(struct pwr_graphics *graphics);
void pwr_graphics_stroke(struct pwr_graphics *graphics);

void pwr_graphics_fill_rect(struct pwr_graphics *graphics, struct pwr_rect rect);
void pwr_graphics_fill_round_rect(struct pwr_graphics *graphics, struct pwr_rect rect,
                                  float radius);
void pwr_graphics_fill_circle(struct pwr_graphics *graphics, float x, float y, float radius);
void pwr_graphics_fill_instances(struct pwr_graphics *graphics, const struct pwr_instances *set);
void pwr_graphics_stroke_line(struct pwr_graphics *graphics, float from_x, float from_y, float to_x,
                              float to_y);

/* One line of UTF-8, without shaping. `y` is its baseline. */
void pwr_graphics_fill_text(struct pwr_graphics *graphics, float x, float y,
                            enum pwr_text_align align, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

struct pwr_color pwr_color_of_rgba(uint32_t color);
