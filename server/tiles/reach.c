#include "server/tiles/reach.h"

#include "codec/scene/view.h"
#include "raster/raster.h"

static int32_t clamp_to(double value, double most)
{
    return (int32_t)fmin(fmax(value, 0), most);
}

static double reach_of(uint16_t outset, struct pwr_scale scale)
{
    return PWR_DRAW_REACH + ceil(outset * scale.pixel_ratio);
}

struct pwr_irect pwr_reach_in_tile(struct pwr_rect bounds, uint16_t outset, struct pwr_scale scale,
                                   int32_t column, int32_t row)
{
    double x = (double)column * PWR_TILE_SIZE;
    double y = (double)row * PWR_TILE_SIZE;
    double reach = reach_of(outset, scale);
    return (struct pwr_irect){clamp_to(floor(bounds.left * scale.x) - reach - x, PWR_TILE_SIZE),
                              clamp_to(floor(bounds.top * scale.y) - reach - y, PWR_TILE_SIZE),
                              clamp_to(ceil(bounds.right * scale.x) + reach - x, PWR_TILE_SIZE),
                              clamp_to(ceil(bounds.bottom * scale.y) + reach - y, PWR_TILE_SIZE)};
}

struct pwr_irect pwr_reach_cells(struct pwr_rect bounds, uint16_t outset, struct pwr_scale scale)
{
    const double most = PWR_VIEW_MAX_OFFSET / PWR_TILE_SIZE + 1;
    double reach = reach_of(outset, scale);
    return (struct pwr_irect){
        clamp_to(floor((bounds.left * scale.x - reach) / PWR_TILE_SIZE), most),
        clamp_to(floor((bounds.top * scale.y - reach) / PWR_TILE_SIZE), most),
        clamp_to(ceil((bounds.right * scale.x + reach) / PWR_TILE_SIZE), most),
        clamp_to(ceil((bounds.bottom * scale.y + reach) / PWR_TILE_SIZE), most)};
}
