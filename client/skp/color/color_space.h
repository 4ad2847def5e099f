/* The colour spaces in which Skia states and interpolates a gradient's colours (CSS Color 4). */
#pragma once

#include "client/skp/stream/reader.h"

struct pwr_skp_rgb_space {
    float g, a, b, c, d, e, f; /* linear = x < d ? c x + f : (a x + b)^g + e */
    float to_xyz[3][3];        /* from linear, with a D50 white */
};

extern const struct pwr_skp_rgb_space pwr_skp_srgb, pwr_skp_linear_srgb;

struct pwr_skp_rgb_space pwr_skp_read_rgb_space(struct pwr_skp_reader *reader);
bool pwr_skp_rgb_space_equal(const struct pwr_skp_rgb_space *a, const struct pwr_skp_rgb_space *b);

/* In Skia's order. */
enum pwr_skp_interpolation {
    PWR_SKP_DESTINATION,
    PWR_SKP_LINEAR_SRGB,
    PWR_SKP_LAB,
    PWR_SKP_OKLAB,
    PWR_SKP_OKLAB_GAMUT_MAPPED,
    PWR_SKP_LCH,
    PWR_SKP_OKLCH,
    PWR_SKP_OKLCH_GAMUT_MAPPED,
    PWR_SKP_SRGB,
    PWR_SKP_HSL,
    PWR_SKP_HWB,
    PWR_SKP_DISPLAY_P3,
    PWR_SKP_REC2020,
    PWR_SKP_PROPHOTO,
    PWR_SKP_A98,
    PWR_SKP_INTERPOLATION_COUNT,
};

/* In a polar space the first coordinate is the hue: degrees, or NaN for a grey. */
bool pwr_skp_interpolation_is_polar(enum pwr_skp_interpolation space);

/* Both work in place, and clamp nothing. */
void pwr_skp_color_to_interpolation(const struct pwr_skp_rgb_space *from,
                                    enum pwr_skp_interpolation to, double color[3]);
void pwr_skp_color_to_srgb(enum pwr_skp_interpolation from, double color[3]);
