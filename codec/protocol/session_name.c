#include "codec/protocol/session_name.h"

#include <glib.h>

size_t pwr_session_name_length(const char *text)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    return g_ascii_isalnum(text[0]) && length <= PWR_MAX_SESSION_NAME ? length : 0;
}

char *pwr_session_name_in_path(const char *path, const char **rest)
{
    if (!g_str_has_prefix(path, "/s/"))
        return NULL;
    const char *name = path + strlen("/s/");
    size_t length = pwr_session_name_length(name);
    *rest = name + length;
    return length > 0 ? g_strndup(name, length) : NULL;
}
