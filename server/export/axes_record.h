/* A plot's axes as a record, with the system's font. Any thread. */
#pragma once

#include "codec/axes/frame.h"
#include "codec/paint/model/record.h"

/* Its units are pixels. Fails if the system has no font. */
struct pwr_record *pwr_axes_record_create(const struct pwr_axes_frame *frame,
                                          struct pwr_error *error);
