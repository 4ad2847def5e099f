/* A point cloud, as its appends have left it. */
#pragma once

#include "client/plot/chunk_list.h"
#include "codec/paint/data/plot.h"

struct paintwire_points {
    GPtrArray *chunks;            /* of struct pwr_points */
    enum pwr_aggregate aggregate; /* the first points settle it */
    float low, high; /* of the values or the categories; `low` is the greater if there are none */
};
