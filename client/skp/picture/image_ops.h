/* Skia's ops that draw images: whole, in part, stretched by a lattice, and in sets. */
#pragma once

#include "client/skp/picture/playback.h"

void pwr_skp_play_image(struct pwr_skp_player *player);
void pwr_skp_play_image_rect(struct pwr_skp_player *player);
void pwr_skp_play_lattice(struct pwr_skp_player *player);
void pwr_skp_play_image_set(struct pwr_skp_player *player);
