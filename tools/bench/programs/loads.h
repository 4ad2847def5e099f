/* Scenes that press on one limit each, at any size. */
#pragma once

#include "client/producer/producer.h"
#include "codec/paint/model/op.h"

#define LOAD_SIDE 1024 /* of the square that they cover */

/* Writes to an open record. `size` counts what the function's name says. */
typedef void load_writer(struct pwr_producer *producer, uint32_t record, uint32_t size);

load_writer load_paths, load_filled_verbs, load_stroked_verbs, load_dashed_curves, load_clips,
    load_saves, load_nested_layers, load_nested_patterns, load_work, load_notes, load_png_pixels,
    load_blurs, load_open_records, load_images;

/* In translucent black. */
struct pwr_op load_op(enum pwr_op_type type);

/* An oval that fills the square. */
struct pwr_op load_oval(void);

struct pwr_point load_scatter(uint32_t index, float extent);

/* Commits layers that cover the square, each of which shows `record` as many times over. */
void load_commit(struct pwr_producer *producer, uint32_t record, uint32_t layers, uint32_t times);
