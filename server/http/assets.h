/* The viewer's files, which the build embeds in the program. */
#pragma once

#include <glib.h>

/* NULL if there is none of that name. The caller unrefs it. */
GBytes *pwr_asset_find(const char *name);

const char *pwr_asset_content_type(const char *name);
