#include "server/tiles/images.h"

#include "codec/paint/model/image.h"
#include "server/tiles/reach.h"

static bool is_undecoded(const struct pwr_image_use *use)
{
    return atomic_load(&use->image->levels[0]) == NULL;
}

bool pwr_layer_has_undecoded(const struct pwr_layer *layer)
{
    for (size_t i = 0; i < layer->record_count; i++) {
        for (uint32_t j = 0; j < layer->records[i]->image_count; j++) {
            if (is_undecoded(&layer->records[i]->images[j]))
                return true;
        }
    }
    return false;
}

GPtrArray *pwr_layer_find_undecoded(const struct pwr_layer *layer, double scale, int32_t column,
                                    int32_t row)
{
    GPtrArray *found = NULL;
    for (size_t i = 0; i < layer->record_count; i++) {
        const struct pwr_record *record = layer->records[i];
        for (uint32_t j = 0; j < record->image_count; j++) {
            const struct pwr_image_use *use = &record->images[j];
            if (!is_undecoded(use) ||
                pwr_irect_is_empty(pwr_reach_in_tile(use->bounds, scale, column, row)))
                continue;
            if (!found)
                found = g_ptr_array_new();
            g_ptr_array_add(found, (void *)use->image);
        }
    }
    return found;
}
