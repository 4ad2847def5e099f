/*
 * A cursor over part of a picture file, which reads Skia's little-endian values. Reading past the
 * end fails the import, and after any failure reads give zeros and empty arrays. So callers check
 * only before they trust a value. Nothing in a file is aligned.
 */
#pragma once

#include "client/skp/stream/importer.h"

/* The tables that effects and fonts name by index. Each picture in the file's own form has one. */
struct pwr_skp_names {
    uint64_t scope;
    GPtrArray *effects; /* class names */
    GPtrArray *fonts;   /* struct pwr_skp_font */
};

struct pwr_skp_reader {
    const uint8_t *at, *end;
    struct pwr_skp_importer *importer;
    GBytes *file; /* holds the bytes */
    const struct pwr_skp_names *names;
};

static inline size_t pwr_skp_left(const struct pwr_skp_reader *reader)
{
    return pwr_skp_failed(reader->importer) ? 0 : (size_t)(reader->end - reader->at);
}

/* Fails with "the picture is damaged: <what>" unless `condition`. False after any failure. */
bool pwr_skp_expect(struct pwr_skp_reader *reader, bool condition, const char *what);

/* Bracket what can nest. If entering fails, do not leave. */
bool pwr_skp_enter(struct pwr_skp_reader *reader);
void pwr_skp_leave(struct pwr_skp_reader *reader);

/* A reader of the next `size` bytes, which `reader` steps over. */
struct pwr_skp_reader pwr_skp_take(struct pwr_skp_reader *reader, size_t size);

/* The same, and steps over padding to a multiple of 4. */
struct pwr_skp_reader pwr_skp_take_padded(struct pwr_skp_reader *reader, size_t size);

/* The same, after a word that gives the size. */
struct pwr_skp_reader pwr_skp_take_array(struct pwr_skp_reader *reader);

/* What is left: a copy if a cache may keep it, or else the file's memory. The caller unrefs it. */
GBytes *pwr_skp_share(const struct pwr_skp_reader *reader);
XXH128_hash_t pwr_skp_hash(const struct pwr_skp_reader *reader, uint64_t scope);

void pwr_skp_read(struct pwr_skp_reader *reader, void *destination, size_t size);
uint32_t pwr_skp_read_word(struct pwr_skp_reader *reader);
uint32_t pwr_skp_read_packed(struct pwr_skp_reader *reader);
uint32_t pwr_skp_read_enum(struct pwr_skp_reader *reader, uint32_t last);
bool pwr_skp_read_bool(struct pwr_skp_reader *reader);

/* A count of items that each take at least `item_size` of the bytes left. */
uint32_t pwr_skp_read_count(struct pwr_skp_reader *reader, size_t item_size);

/* Floats are within PWR_FAR of zero. */
float pwr_skp_read_float(struct pwr_skp_reader *reader);
void pwr_skp_read_floats(struct pwr_skp_reader *reader, float *values, size_t count);

/* The caller frees these. NULL if `count` is 0, or on failure. */
struct pwr_point *pwr_skp_read_points(struct pwr_skp_reader *reader, size_t count);
uint32_t *pwr_skp_read_colors(struct pwr_skp_reader *reader, size_t count); /* to R, G, B, A */

/* Valid UTF-8, up to the first zero byte of what is left. The caller frees it. */
char *pwr_skp_read_text(struct pwr_skp_reader *reader);

struct pwr_point pwr_skp_read_point(struct pwr_skp_reader *reader);
struct pwr_rect pwr_skp_read_rect(struct pwr_skp_reader *reader);
struct pwr_rect pwr_skp_read_irect(struct pwr_skp_reader *reader);
struct pwr_rrect pwr_skp_read_rrect(struct pwr_skp_reader *reader);
struct pwr_matrix pwr_skp_read_matrix(struct pwr_skp_reader *reader);
struct pwr_color pwr_skp_read_color(struct pwr_skp_reader *reader); /* four floats; clamped */
struct pwr_sampling pwr_skp_read_sampling(struct pwr_skp_reader *reader);
enum pwr_blend_mode pwr_skp_read_blend_mode(struct pwr_skp_reader *reader);

/* From Skia's 32-bit colour, which has alpha in its top byte and blue in its lowest. */
struct pwr_color pwr_skp_unpack_color(uint32_t argb);
