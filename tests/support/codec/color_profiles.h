/* ICC profiles for tests, made by Little CMS. */
#pragma once

#include <glib.h>
#include <stdbool.h>

GBytes *make_srgb_profile(void);

/* Linear light, with sRGB's red and blue exchanged. */
GBytes *make_linear_profile(bool grey);

/* A CMYK press whose every ink is grey: lightness falls by a quarter with each. */
GBytes *make_press_profile(void);
