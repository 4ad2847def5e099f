#include "server/tiles/reach.h"

#include "codec/scene/view.h"
#include "raster/raster.h"

static int32_t clamp_to(double value, double most)
{
    return (int32_t)fmin(fmax(value, 0), most);
}

struct pwr_irect pwr_reach_in_tile(struct pwr_rect bounds, struct pwr_scale scale, int32_t column,
                                   int32_t row)
{
    double x = (double)column * PWR_TILE_SIZE;
    double y = (double)row * PWR_TILE_SIZE;
    return (struct pwr_irect){
        clamp_to(floor(bounds.left * scale.x) - PWR_DRAW_REACH - x, PWR_TILE_SIZE),
        clamp_to(floor(bounds.top * scale.y) - PWR_DRAW_REACH - y, PWR_TILE_SIZE),
        clamp_to(ceil(bounds.right * scale.x) + PWR_DRAW_REACH - x, PWR_TILE_SIZE),
        clamp_to(ceil(bounds.bottom * scale.y) + PWR_DRAW_REACH - y, PWR_TILE_SIZE)};
}

struct pwr_irect pwr_reach_cells(struct pwr_rect bounds, struct pwr_scale scale)
{
    const double most = PWR_VIEW_MAX_OFFSET / PWR_TILE_SIZE + 1;
    return (struct pwr_irect){
        clamp_to(floor((bounds.left * scale.x - PWR_DRAW_REACH) / PWR_TILE_SIZE), most),
        clamp_to(floor((bounds.top * scale.y - PWR_DRAW_REACH) / PWR_TILE_SIZE), most),
        clamp_to(ceil((bounds.right * scale.x + PWR_DRAW_REACH) / PWR_TILE_SIZE), most),
        clamp_to(ceil((bounds.bottom * scale.y + PWR_DRAW_REACH) / PWR_TILE_SIZE), most)};
}
