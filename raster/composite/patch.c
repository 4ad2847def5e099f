#include "raster/composite/patch.h"

#include <glib.h>
#include <string.h>

#include "codec/scene/blend.h"

static uint32_t *pixel_at(const struct pwr_patch *patch, int32_t x, int32_t y)
{
    return patch->pixels->words + (y - patch->cell.top) * PWR_TILE_SIZE + (x - patch->cell.left);
}

static void fill_rows(struct pwr_patch *patch, struct pwr_irect area, uint32_t color)
{
    for (int32_t y = area.top; y < area.bottom; y++)
        pwr_row_fill(pixel_at(patch, area.left, y), area.right - area.left, color);
}

void pwr_patch_clear(struct pwr_patch *patch, uint32_t color, struct pwr_pool *pool)
{
    pwr_pool_give(pool, g_steal_pointer(&patch->pixels));
    patch->color = color;
}

void pwr_patch_expand(struct pwr_patch *patch, struct pwr_pool *pool)
{
    if (patch->pixels)
        return;
    patch->pixels = pwr_pool_take(pool);
    fill_rows(patch, patch->area, patch->color);
}

void pwr_patch_fill(struct pwr_patch *patch, struct pwr_irect area, uint32_t color,
                    struct pwr_pool *pool)
{
    if (pwr_irect_contains(area, patch->area)) {
        pwr_patch_clear(patch, color, pool);
    } else if (!pwr_irect_is_empty(area) && (patch->pixels || patch->color != color)) {
        pwr_patch_expand(patch, pool);
        fill_rows(patch, area, color);
    }
}

static void draw_color(struct pwr_patch *patch, struct pwr_irect area, uint32_t color,
                       uint32_t alpha, struct pwr_pool *pool)
{
    if (!patch->pixels || (alpha == 255 && color >> 24 == 255)) {
        color = pwr_pixel_over(color, alpha, patch->color);
        pwr_patch_fill(patch, area, color, pool);
        return;
    }
    for (int32_t y = area.top; color != 0 && y < area.bottom; y++)
        pwr_row_color_over(pixel_at(patch, area.left, y), area.right - area.left, color, alpha);
}

void pwr_patch_draw(struct pwr_patch *patch, struct pwr_patch *source, uint32_t alpha,
                    struct pwr_pool *pool)
{
    struct pwr_irect area = source->area;
    size_t width = area.right - area.left;
    if (!source->pixels) {
        draw_color(patch, area, source->color, alpha, pool);
    } else if (!patch->pixels && pwr_irect_contains(area, patch->area)) {
        patch->cell = source->cell;
        patch->pixels = g_steal_pointer(&source->pixels);
        for (int32_t y = area.top; (patch->color != 0 || alpha != 255) && y < area.bottom; y++)
            pwr_row_over_color(pixel_at(patch, area.left, y), width, patch->color, alpha);
    } else {
        pwr_patch_expand(patch, pool);
        for (int32_t y = area.top; y < area.bottom; y++)
            pwr_row_over(pixel_at(patch, area.left, y), width, pixel_at(source, area.left, y),
                         alpha);
    }
}

void pwr_patch_cover(struct pwr_patch *patch, struct pwr_patch *source, struct pwr_pool *pool)
{
    struct pwr_irect area = source->area;
    if (pwr_irect_contains(area, patch->area))
        pwr_patch_clear(patch, 0, pool);
    if (!source->pixels || pwr_irect_contains(area, patch->area)) {
        pwr_patch_draw(patch, source, 255, pool);
        return;
    }
    pwr_patch_expand(patch, pool);
    for (int32_t y = area.top; y < area.bottom; y++)
        memcpy(pixel_at(patch, area.left, y), pixel_at(source, area.left, y),
               (area.right - area.left) * sizeof(uint32_t));
}

void pwr_patch_read_row(const struct pwr_patch *patch, int32_t y, uint32_t *row)
{
    int32_t left = patch->area.left;
    size_t width = patch->area.right - left;
    if (patch->pixels)
        memcpy(row + left, pixel_at(patch, left, y), width * sizeof *row);
    else
        pwr_row_fill(row + left, width, patch->color);
}
