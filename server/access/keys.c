#include "server/access/keys.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/random.h>

GStrv pwr_keys_parse(const char *text, struct pwr_error *error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool any = false;
    for (char **word = words; *word; word++) {
        size_t length = strlen(*word);
        if (length == 0)
            continue;
        if (length < PWR_KEY_MIN_BYTES)
            return pwr_fail_null(error, PWR_ERROR_MALFORMED,
                                 "a secret has %zu bytes, but needs %d or more, without spaces: "
                                 "`openssl rand -hex 32` makes one",
                                 length, PWR_KEY_MIN_BYTES);
        g_strv_builder_add(builder, *word);
        any = true;
    }
    if (any)
        return g_strv_builder_end(builder);
    return pwr_fail_null(error, PWR_ERROR_MALFORMED, "the secret is empty");
}

GStrv pwr_keys_read(const char *path, struct pwr_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autofree char *text = NULL;
    size_t size;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, &size, &failure))
        return pwr_fail_null(error, PWR_ERROR_SYSTEM, "%s", failure->message);
    size_t skipped = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    GStrv keys = NULL;
    if (g_utf8_validate_len(text, size, NULL))
        keys = pwr_keys_parse(text + skipped, error);
    else
        pwr_fail(error, PWR_ERROR_MALFORMED, "a secret must be UTF-8 text");
    if (!keys)
        pwr_error_prefix(error, "%s", path);
    return keys;
}

/* A link, unlike a rename, leaves the key of a server that got there first. Sets errno. */
static bool publish(const char *path, const char *text)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp(temporary);
    if (file < 0)
        return false;
    errno = ENOSPC; /* for a short write */
    bool done = write(file, text, strlen(text)) == (ssize_t)strlen(text) && fsync(file) == 0 &&
                (link(temporary, path) == 0 || errno == EEXIST);
    int reason = errno;
    close(file);
    unlink(temporary);
    errno = reason;
    return done;
}

bool pwr_keys_ensure_file(const char *path, struct pwr_error *error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    uint8_t random[PWR_KEY_MIN_BYTES];
    g_autofree char *folder = g_path_get_dirname(path);
    if (getentropy(random, sizeof random) == 0 && g_mkdir_with_parents(folder, 0700) == 0) {
        g_autofree char *key = g_base64_encode(random, sizeof random);
        g_autofree char *line = g_strconcat(key, "\n", NULL);
        if (publish(path, line))
            return true;
    }
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write a secret to %s: %s", path,
                    g_strerror(errno));
}
