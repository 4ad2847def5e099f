#include "client/skp/stream/reader.h"

#include <string.h>

#define MAX_DEPTH 200

bool pwr_skp_expect(struct pwr_skp_reader *reader, bool condition, const char *what)
{
    if (!condition)
        pwr_fail(reader->importer->error, PWR_ERROR_MALFORMED, "the picture is damaged: %s", what);
    return !pwr_skp_failed(reader->importer);
}

bool pwr_skp_enter(struct pwr_skp_reader *reader)
{
    if (reader->importer->depth == MAX_DEPTH)
        return pwr_fail(reader->importer->error, PWR_ERROR_LIMIT,
                        "pictures and effects nest more than %d deep", MAX_DEPTH);
    reader->importer->depth++;
    return true;
}

void pwr_skp_leave(struct pwr_skp_reader *reader)
{
    reader->importer->depth--;
}

static bool has(struct pwr_skp_reader *reader, size_t size)
{
    return size <= pwr_skp_left(reader) ||
           pwr_fail(reader->importer->error, PWR_ERROR_MALFORMED,
                    "the picture is truncated or damaged: it lacks data at byte %td",
                    reader->end - (const uint8_t *)g_bytes_get_data(reader->file, NULL));
}

struct pwr_skp_reader pwr_skp_take(struct pwr_skp_reader *reader, size_t size)
{
    struct pwr_skp_reader part = *reader;
    if (has(reader, size))
        reader->at += size;
    part.end = reader->at;
    return part;
}

struct pwr_skp_reader pwr_skp_take_padded(struct pwr_skp_reader *reader, size_t size)
{
    struct pwr_skp_reader part = pwr_skp_take(reader, size);
    pwr_skp_take(reader, -size % 4);
    return part;
}

struct pwr_skp_reader pwr_skp_take_array(struct pwr_skp_reader *reader)
{
    return pwr_skp_take_padded(reader, pwr_skp_read_word(reader));
}

GBytes *pwr_skp_share(const struct pwr_skp_reader *reader)
{
    if (reader->importer->cache)
        return g_bytes_new(reader->at, pwr_skp_left(reader));
    const uint8_t *start = g_bytes_get_data(reader->file, NULL);
    return g_bytes_new_from_bytes(reader->file, (size_t)(reader->at - start), pwr_skp_left(reader));
}

XXH128_hash_t pwr_skp_hash(const struct pwr_skp_reader *reader, uint64_t scope)
{
    return XXH3_128bits_withSeed(reader->at, pwr_skp_left(reader), scope);
}

void pwr_skp_read(struct pwr_skp_reader *reader, void *destination, size_t size)
{
    if (!has(reader, size)) {
        memset(destination, 0, size);
        return;
    }
    memcpy(destination, reader->at, size);
    reader->at += size;
}

uint32_t pwr_skp_read_word(struct pwr_skp_reader *reader)
{
    uint32_t word;
    pwr_skp_read(reader, &word, sizeof word);
    return word;
}

uint32_t pwr_skp_read_packed(struct pwr_skp_reader *reader)
{
    uint32_t value = 0;
    pwr_skp_read(reader, &value, 1);
    if (value >= 0xFE)
        pwr_skp_read(reader, &value, value == 0xFE ? 2 : 4);
    return value;
}

uint32_t pwr_skp_read_enum(struct pwr_skp_reader *reader, uint32_t last)
{
    uint32_t value = pwr_skp_read_word(reader);
    return pwr_skp_expect(reader, value <= last, "a mode is out of range") ? value : 0;
}

bool pwr_skp_read_bool(struct pwr_skp_reader *reader)
{
    return pwr_skp_read_enum(reader, 1);
}

uint32_t pwr_skp_read_count(struct pwr_skp_reader *reader, size_t item_size)
{
    uint32_t count = pwr_skp_read_word(reader);
    return has(reader, count * item_size) ? count : 0;
}

float pwr_skp_read_float(struct pwr_skp_reader *reader)
{
    float value;
    pwr_skp_read(reader, &value, sizeof value);
    if (fabsf(value) <= PWR_FAR)
        return value;
    return pwr_skp_expect(reader, !isnan(value), "a number is NaN") ? copysignf(PWR_FAR, value) : 0;
}

void pwr_skp_read_floats(struct pwr_skp_reader *reader, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = pwr_skp_read_float(reader);
}

struct pwr_point pwr_skp_read_point(struct pwr_skp_reader *reader)
{
    float x = pwr_skp_read_float(reader);
    return (struct pwr_point){x, pwr_skp_read_float(reader)};
}

struct pwr_point *pwr_skp_read_points(struct pwr_skp_reader *reader, size_t count)
{
    if (!has(reader, count * sizeof(struct pwr_point)))
        return NULL;
    struct pwr_point *points = g_new(struct pwr_point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = pwr_skp_read_point(reader);
    return points;
}

uint32_t *pwr_skp_read_colors(struct pwr_skp_reader *reader, size_t count)
{
    if (!has(reader, count * sizeof(uint32_t)))
        return NULL;
    uint32_t *colors = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t argb = pwr_skp_read_word(reader);
        colors[i] = (argb & 0xFF00FF00) | (argb >> 16 & 0xFF) | (argb & 0xFF) << 16;
    }
    return colors;
}

char *pwr_skp_read_text(struct pwr_skp_reader *reader)
{
    const char *text = (const char *)reader->at;
    size_t length = strnlen(text, pwr_skp_left(reader));
    reader->at = reader->end;
    return g_utf8_make_valid(text, (gssize)length);
}

struct pwr_rect pwr_skp_read_rect(struct pwr_skp_reader *reader)
{
    float sides[4];
    pwr_skp_read_floats(reader, sides, 4);
    return (struct pwr_rect){sides[0], sides[1], sides[2], sides[3]};
}

struct pwr_rect pwr_skp_read_irect(struct pwr_skp_reader *reader)
{
    struct pwr_irect rect;
    pwr_skp_read(reader, &rect, sizeof rect);
    return pwr_irect_to_rect(rect);
}

struct pwr_rrect pwr_skp_read_rrect(struct pwr_skp_reader *reader)
{
    struct pwr_rect rect = pwr_skp_read_rect(reader);
    struct pwr_point radii[4];
    for (int i = 0; i < 4; i++)
        radii[i] = pwr_skp_read_point(reader);
    return pwr_rrect_make(rect, radii);
}

struct pwr_matrix pwr_skp_read_matrix(struct pwr_skp_reader *reader)
{
    double rows[9];
    for (int i = 0; i < 9; i++)
        rows[i] = pwr_skp_read_float(reader);
    struct pwr_matrix matrix = PWR_MATRIX_IDENTITY;
    pwr_matrix_from_rows(rows, &matrix, reader->importer->error);
    return matrix;
}

struct pwr_color pwr_skp_read_color(struct pwr_skp_reader *reader)
{
    float channels[4];
    for (int i = 0; i < 4; i++)
        channels[i] = pwr_clampf(pwr_skp_read_float(reader), 0, 1);
    return (struct pwr_color){channels[0], channels[1], channels[2], channels[3]};
}

struct pwr_sampling pwr_skp_read_sampling(struct pwr_skp_reader *reader)
{
    bool anisotropic = pwr_skp_read_word(reader) != 0;
    if (anisotropic) /* trilinear, as where Skia has no GPU */
        return (struct pwr_sampling){.filter = PWR_TEXEL_LINEAR, .mipmap = PWR_MIPMAP_LINEAR};

    struct pwr_sampling sampling = {.filter = PWR_TEXEL_CUBIC};
    if (pwr_skp_read_bool(reader)) {
        sampling.cubic_b = pwr_clampf(pwr_skp_read_float(reader), 0, 1);
        sampling.cubic_c = pwr_clampf(pwr_skp_read_float(reader), 0, 1);
    } else {
        sampling.filter = pwr_skp_read_enum(reader, PWR_TEXEL_LINEAR);
        sampling.mipmap = pwr_skp_read_enum(reader, PWR_MIPMAP_LINEAR);
    }
    return sampling;
}

enum pwr_blend_mode pwr_skp_read_blend_mode(struct pwr_skp_reader *reader)
{
    return pwr_skp_read_enum(reader, PWR_BLEND_MODE_COUNT - 1);
}

struct pwr_color pwr_skp_unpack_color(uint32_t argb)
{
    return (struct pwr_color){(float)(argb >> 16 & 0xFF) / 255, (float)(argb >> 8 & 0xFF) / 255,
                              (float)(argb & 0xFF) / 255, (float)(argb >> 24) / 255};
}
