/* Skia's paints, and the effects in them, which Skia saves by class name. */
#pragma once

#include "client/skp/stream/reader.h"

/*
 * Skia's shaders form a tree, and ours do not. A node is either one of ours, an image
 * filter without inputs or a blend of two nodes, followed by a colour filter.
 */
struct pwr_skp_shader {
    struct pwr_object object;
    const struct pwr_shader *leaf;
    const struct pwr_image_filter *generator;
    const struct pwr_skp_shader *destination, *source; /* if there is neither */
    enum pwr_blend_mode blend_mode;
    const struct pwr_color_filter *color_filter; /* may be NULL */
};

struct pwr_skp_paint {
    struct pwr_object object;
    struct pwr_paint paint; /* without its shader */
    const struct pwr_skp_shader *shader;
    const struct pwr_image_filter *filter;
    bool blur_ignores_matrix;
};

const struct pwr_skp_paint *pwr_skp_read_paint(struct pwr_skp_reader *reader);

/* For the caller to change. A NULL `paint` is Skia's default one. */
struct pwr_skp_paint *pwr_skp_copy_paint(struct pwr_skp_importer *importer,
                                         const struct pwr_skp_paint *paint);

/* Makes a node of a copy of `model`, whose matrix becomes the identity. */
const struct pwr_skp_shader *pwr_skp_make_shader(struct pwr_skp_importer *importer,
                                                 struct pwr_shader *model);

/* Each of these returns NULL for none, and on failure. */
const struct pwr_skp_shader *pwr_skp_read_shader(struct pwr_skp_reader *reader);
const struct pwr_color_filter *pwr_skp_read_color_filter(struct pwr_skp_reader *reader);
const struct pwr_image_filter *pwr_skp_read_image_filter(struct pwr_skp_reader *reader);

/*
 * A blur of Skia's may tile its input at whatever edges that has. Every filter that was read goes
 * through here, with the bounds of its source, to have those edges made explicit.
 */
const struct pwr_image_filter *pwr_skp_fit_filter(struct pwr_skp_importer *importer,
                                                  const struct pwr_image_filter *filter,
                                                  struct pwr_rect source);

/* A filter that ignores its source and fills the plane with `shader`. */
const struct pwr_image_filter *pwr_skp_shader_as_filter(struct pwr_skp_importer *importer,
                                                        const struct pwr_skp_shader *shader);

/* As pwr_image_filter_chain, for the importer to keep. Without a `color` filter it is `input`. */
const struct pwr_image_filter *pwr_skp_recolor(struct pwr_skp_importer *importer,
                                               const struct pwr_color_filter *color,
                                               const struct pwr_image_filter *input);
const struct pwr_image_filter *pwr_skp_blend(struct pwr_skp_importer *importer,
                                             enum pwr_blend_mode mode,
                                             const struct pwr_image_filter *destination,
                                             const struct pwr_image_filter *source);

struct pwr_skp_effect_class {
    const void *(*read)(struct pwr_skp_reader *payload); /* returns what the importer keeps */
    const char *names[4]; /* up to a NULL: Skia may write any name that the class has had */
};

/* `classes` ends with a zeroed one. Any other class is refused as "the <family> <name>". */
const void *pwr_skp_read_effect(struct pwr_skp_reader *reader, const char *family,
                                const struct pwr_skp_effect_class *classes);
