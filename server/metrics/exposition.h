/* Writes Prometheus's text format: a family, then its samples, then the next family. */
#pragma once

#include <glib.h>

#include "server/metrics/histogram.h"

#define PWR_EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct pwr_exposition {
    GString *text;
    const char *name, *label; /* of the family being written; borrowed */
};

/* Samples differ in `label`, which may be NULL. A name that ends in _total is a counter's. */
void pwr_expose_family(struct pwr_exposition *out, const char *name, const char *label,
                       const char *help);
void pwr_expose_sample(struct pwr_exposition *out, const char *label_value, double value);

/* A family of one sample. */
void pwr_expose(struct pwr_exposition *out, const char *name, const char *help, double value);

/* A gauge of 1, whose labels carry the facts: each name, then its value, and at last NULL. */
void pwr_expose_info(struct pwr_exposition *out, const char *name, const char *help,
                     const char *const *labels);

/* A family of `count` histograms, in seconds. Without a `label` there is one, and no values. */
void pwr_expose_histograms(struct pwr_exposition *out, const char *name, const char *label,
                           const char *help, const char *const *label_values,
                           const struct pwr_histogram *histograms, size_t count);
