/* Short ways to write the ops that many tests need. */
#pragma once

#include "tests/support/codec/random_ops.h"

#define OP(name, ...) ((struct pwr_op){.type = PWR_OP_##name, __VA_ARGS__})
#define DRAW(name, ...) OP(DRAW_##name, .paint = PWR_PAINT_DEFAULT, __VA_ARGS__)
#define BOX(left, top, right, bottom) DRAW(RECT, .rect = {left, top, right, bottom})
#define CLIP(left, top, right, bottom) OP(CLIP_RECT, .clip.rect = {left, top, right, bottom})
#define LAYER(...) OP(SAVE_LAYER, .paint = PWR_PAINT_DEFAULT, __VA_ARGS__)
#define SAVE OP(SAVE, .filter = NULL)
#define RESTORE OP(RESTORE, .filter = NULL)

/* Releases `object` when the test ends, if that has `release_kept` as its teardown. */
void *kept(void *object);
int release_kept(void **state);
#define KEEPING_TEST(test) cmocka_unit_test_teardown(test, release_kept)

/* These are kept. */
const struct pwr_path *sample_polygon(const struct pwr_point *points, size_t count,
                                      enum pwr_fill_rule rule);
const struct pwr_path *sample_triangle(enum pwr_fill_rule rule); /* within 0, 0, 10, 10 */
const struct pwr_image *sample_image(int32_t width, int32_t height);

/* Its glyph 1 is the triangle, so 10 ems across. */
struct pwr_typeface *sample_typeface(void);
