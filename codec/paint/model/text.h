/* Typefaces as the glyphs that a producer has sent, and text blobs that place them. */
#pragma once

#include "codec/paint/model/image.h"
#include "codec/paint/model/path.h"

/* Lengths are in ems, with y pointing down from the baseline. A space has no path and no image. */
struct pwr_glyph {
    const struct pwr_path *path;
    const struct pwr_image *image; /* a colour bitmap, or a ready-made mask if alpha only */
    struct pwr_rect bounds;        /* of the path; or where the image goes */
};

#define PWR_GLYPHS_PER_PAGE 256

/*
 * Grows as glyphs arrive, but a glyph never changes. A blob names only glyphs that came before it,
 * so workers read those without a lock.
 */
struct pwr_typeface {
    struct pwr_object object;
    const struct pwr_glyph **pages[65536 / PWR_GLYPHS_PER_PAGE];
};

struct pwr_typeface *pwr_typeface_create(void);

/*
 * Copies `glyph` and retains its path or image; a path supplies the bounds. Fails if the id is
 * taken, or if `budget`, which may be NULL, cannot pay. One thread at a time.
 */
bool pwr_typeface_add_glyph(struct pwr_typeface *typeface, uint16_t id,
                            const struct pwr_glyph *glyph, struct pwr_budget *budget,
                            struct pwr_error *error);

/* NULL if the glyph has not arrived. */
static inline const struct pwr_glyph *pwr_typeface_glyph(const struct pwr_typeface *typeface,
                                                         uint16_t id)
{
    const struct pwr_glyph **page = typeface->pages[id / PWR_GLYPHS_PER_PAGE];
    return page ? page[id % PWR_GLYPHS_PER_PAGE] : NULL;
}

/* Maps ems to the blob's units: x' = size (scale_x x + skew_x y), y' = size y. */
struct pwr_font {
    const struct pwr_typeface *typeface;
    float size, scale_x, skew_x;
    bool embolden; /* also stroke the outline, by pwr_font_embolden_width */
    bool subpixel; /* place glyphs at quarter pixels along the baseline, not at whole ones */
    bool aliased;
};

/* Skia's fake bold, in the blob's units: 1/24 of the size up to 9, and 1/32 from 36. */
static inline float pwr_font_embolden_width(const struct pwr_font *font)
{
    float along = pwr_clampf((font->size - 9) / (36 - 9), 0, 1);
    return font->size * (1.0F / 24 + along * (1.0F / 32 - 1.0F / 24));
}

/*
 * What a run's glyphs say, in the order of the glyphs. A glyph with a length starts a cluster, and
 * those without one that follow it belong to that cluster. Text on blank glyphs is invisible, and
 * can still be searched and selected.
 */
struct pwr_run_text {
    const char *utf8;        /* without NUL; NULL if the run has no text */
    uint32_t size;           /* the sum of `lengths` */
    const uint16_t *lengths; /* for each glyph, its bytes: whole characters */
    const float *advances;   /* for each glyph, in the blob's units before any rotation */
};

/* A character's cell reaches this many ems above and below the baseline, in any font. */
#define PWR_CELL_ASCENT 0.875F
#define PWR_CELL_DESCENT 0.25F

struct pwr_glyph_run {
    struct pwr_font font;
    uint32_t count;
    const uint16_t *glyphs;
    const struct pwr_point *positions;
    const struct pwr_point *rotations; /* NULL, or each glyph's scaled cosine and sine */
    struct pwr_run_text text;
    struct pwr_rect bounds;       /* of the filled glyphs, in the blob's units */
    struct pwr_rect glyph_bounds; /* holds any one of them, placed at the origin */
};

/* From a glyph's own origin to the blob's units. */
static inline struct pwr_matrix pwr_glyph_placement(const struct pwr_glyph_run *run, uint32_t i)
{
    struct pwr_point turn = run->rotations ? run->rotations[i] : (struct pwr_point){1, 0};
    struct pwr_point at = run->positions[i];
    return (struct pwr_matrix){turn.x, turn.y, -turn.y, turn.x, at.x, at.y};
}

struct pwr_text_blob {
    struct pwr_object object;
    uint32_t run_count;
    const struct pwr_glyph_run *runs;
    struct pwr_rect bounds; /* of the filled glyphs, and of the cells of invisible text */
    uint32_t glyph_count;   /* in all runs */
    bool has_text;
    bool has_images; /* some glyph is a bitmap or a mask */
};

/*
 * Copies the runs, retains their typefaces and works out all bounds. Fails if a glyph has not
 * arrived, if a run's text is not as described above, or if `budget`, which may be NULL, cannot
 * pay.
 */
struct pwr_text_blob *pwr_text_blob_create(const struct pwr_glyph_run *runs, uint32_t run_count,
                                           struct pwr_budget *budget, struct pwr_error *error);

/* The bytes that such a blob takes. */
size_t pwr_text_blob_size(const struct pwr_glyph_run *runs, uint32_t run_count);
