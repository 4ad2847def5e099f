/* Small scenes for tests of the tiles. Colours are straight, written 0xAABBGGRR like pixels. */
#pragma once

#include "codec/paint/builder/record_builder.h"
#include "codec/paint/model/image.h"
#include "codec/scene/scene.h"

#define WHITE 0xFFFFFFFFU
#define BLACK 0xFF000000U
#define RED 0xFF0000FFU
#define GREEN 0xFF00FF00U
#define BLUE 0xFFFF0000U

struct pwr_color test_color(uint32_t color);
struct pwr_op test_rect(struct pwr_rect rect, uint32_t color);
struct pwr_op test_oval(struct pwr_rect rect, uint32_t color);

/* At the origin, at its own size. */
struct pwr_op test_image(const struct pwr_image *image);

/* A PNG whose rows are all alike. */
GBytes *test_png_file(int32_t width, int32_t height, const uint32_t *row);

/* A PNG of one opaque colour, not yet decoded. If `cut`, only its first half is there. */
struct pwr_image *test_png(int32_t width, int32_t height, uint32_t color, bool cut);

/* A rect, an oval or a hairline, in any colour, somewhere in the extent. */
struct pwr_op test_random_op(GRand *random, float extent);

/* Up to four layers with random content, places, clips and opacities, on a random background. */
struct pwr_scene *test_random_scene(GRand *random, float extent);

struct pwr_record *test_record(const struct pwr_op *ops, size_t count);
#define RECORD(...)                                                                                \
    test_record((struct pwr_op[]){__VA_ARGS__},                                                    \
                sizeof((struct pwr_op[]){__VA_ARGS__}) / sizeof(struct pwr_op))

/* White, with an oval of its own colour in each 128 units, so that no two tiles are alike. */
struct pwr_record *test_pattern(float width, float height);

/* A layer that lies at the origin. It takes over the reference to `record`. */
struct pwr_layer test_layer(uint32_t id, float width, float height, struct pwr_record *record);

/* Takes over the reference to `record`. */
void test_append(struct pwr_layer *layer, struct pwr_record *record);

/* Takes over the layers. The scene has the size of the first. */
struct pwr_scene *test_scene(const struct pwr_layer *layers, size_t count);
#define SCENE(...)                                                                                 \
    test_scene((struct pwr_layer[]){__VA_ARGS__},                                                  \
               sizeof((struct pwr_layer[]){__VA_ARGS__}) / sizeof(struct pwr_layer))

/* A scene of one layer with the pattern. */
struct pwr_scene *test_page(float width, float height);

/* A scene to edit, with the same records. */
struct pwr_scene *test_copy(const struct pwr_scene *scene);
