/* Conversion of a file's colours to sRGB. Any thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* NULL stands for sRGB. As in browsers, so does a profile that is damaged. */
struct pwr_profile;

/* CIE x and y. */
struct pwr_chromaticities {
    double white[2], red[2], green[2], blue[2];
};

enum pwr_sample_layout {
    PWR_SAMPLES_RGBA8, /* straight; grey has three equal channels */
    PWR_SAMPLES_RGBA16,
    PWR_SAMPLES_INVERTED_CMYK8, /* 255 is no ink */
};

struct pwr_profile *pwr_profile_from_icc(const void *bytes, size_t size);

/* `chromaticities` may be NULL for those of sRGB. */
struct pwr_profile *pwr_profile_from_gamma(double exponent,
                                           const struct pwr_chromaticities *chromaticities);

void pwr_profile_destroy(struct pwr_profile *profile);

/*
 * Writes premultiplied sRGB. For 8-bit layouts `samples` may be `pixels`. A profile for another
 * kind of samples is ignored.
 */
void pwr_profile_convert(const struct pwr_profile *profile, enum pwr_sample_layout layout,
                         const void *samples, uint32_t *pixels, size_t count);
