/* A few drawing calls over the producer, for the demo's scenes. Colours are 0xRRGGBBAA. */
#pragma once

#include "client/producer/producer.h"
#include "client/skp/font/font.h"
#include "codec/paint/model/op.h"

struct pen {
    struct pwr_producer *producer;
    uint32_t record; /* the one being drawn */
    struct pwr_skp_font regular, bold;
    struct pwr_error error;
};

/* Opens the fonts. Finish the pen even if this fails. */
bool pen_init(struct pen *pen);
void pen_finish(struct pen *pen);

struct pwr_color color_of(uint32_t color);

/* `along` runs from 0 to 1 over the colours. */
uint32_t color_ramp(const uint32_t *colors, size_t count, double along);

struct pwr_paint fill_of(uint32_t color);
struct pwr_paint stroke_of(uint32_t color, float width);

void pen_begin(struct pen *pen);
uint32_t pen_end(struct pen *pen);

/* Commits a scene of one layer, without waiting for the server's answer. */
bool pen_send_commit(struct pen *pen, const uint32_t *records, size_t count, struct pwr_point size,
                     uint32_t background, uint64_t tag);

/* The same, but waits. */
bool pen_commit(struct pen *pen, const uint32_t *records, size_t count, struct pwr_point size,
                uint32_t background);

void pen_op(struct pen *pen, const struct pwr_op *op);
void pen_box(struct pen *pen, struct pwr_rect rect, float radius, struct pwr_paint paint);
void pen_circle(struct pen *pen, struct pwr_point center, float radius, struct pwr_paint paint);
void pen_line(struct pen *pen, struct pwr_point from, struct pwr_point to, struct pwr_paint paint);

/* Finishes the builder. */
void pen_path(struct pen *pen, struct pwr_path_builder *builder, struct pwr_paint paint);

struct text_style {
    float size;
    uint32_t color;
    bool bold;
    float anchor; /* of the text's width, the part that lies left of the position */
};

void pen_text(struct pen *pen, struct pwr_point baseline, struct text_style style,
              const char *format, ...) __attribute__((format(printf, 4, 5)));
