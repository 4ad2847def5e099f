/** The side of a tile, in pixels. */
export const TILE_SIZE = 256;
