/* Skia's draws that come down to triangles: vertices, Coons patches and atlases. */
#pragma once

#include "client/skp/picture/playback.h"

struct pwr_skp_mesh;

const struct pwr_skp_mesh *pwr_skp_read_mesh(struct pwr_skp_reader *reader);

void pwr_skp_play_vertices(struct pwr_skp_player *player);
void pwr_skp_play_patch(struct pwr_skp_player *player);
void pwr_skp_play_atlas(struct pwr_skp_player *player);
