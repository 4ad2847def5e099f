#pragma once

#include "codec/paint/model/record.h"

/* The scene of self_check.h, which is always the same. It fills a row of this many tiles. */
#define PWR_CHECK_TILES 2

struct pwr_record *pwr_check_scene_create(void);
