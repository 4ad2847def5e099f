/* A thread that compares what viewers show with a render in this process. Any thread may ask. */
#pragma once

#include "client/viewer/display.h"
#include "tools/load/run/run.h"

struct checker;

struct checker *checker_start(struct run *run);

/* Finishes the checks that wait. */
void checker_destroy(struct checker *checker);

/* Draws the display now, and compares later. The stream must outlive the checker. */
void checker_add(struct checker *checker, const struct stream *stream, uint32_t commit,
                 const struct pwr_display *display, const struct pwr_view *view);

/* Pictures that wait, or are being compared. */
int checker_backlog(const struct checker *checker);
