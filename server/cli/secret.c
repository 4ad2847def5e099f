#include "server/cli/secret.h"

#include "server/access/keys.h"

const struct pwr_option pwr_secret_options[] = {
    {"secret-file", "FILE", "Keys for tokens; the first signs (secret, in the state folder)", true,
     0},
    {"secret", "KEYS", "The same as text; best given as PAINTWIRE_SECRET", true, 0},
    {0},
};

bool pwr_secret_is_given(const struct pwr_arguments *arguments)
{
    return pwr_option_text(arguments, "secret") || pwr_option_text(arguments, "secret-file");
}

GStrv pwr_secret_keys(struct pwr_arguments *arguments, struct pwr_error *error)
{
    const char *text = pwr_option_text(arguments, "secret");
    const char *file = pwr_option_text(arguments, "secret-file");
    if (text && file) {
        pwr_fail(error, PWR_ERROR_MALFORMED,
                 "give only one of --secret (PAINTWIRE_SECRET) and --secret-file");
        return NULL;
    }
    if (text || file)
        return text ? pwr_keys_parse(text, error) : pwr_keys_read(file, error);
    g_autofree char *own = g_build_filename(pwr_options_state_directory(arguments), "secret", NULL);
    return pwr_keys_ensure_file(own, error) ? pwr_keys_read(own, error) : NULL;
}
