/* A stranger's token, and the same bytes as the header and claims of a genuine one. */
#include "server/access/token.h"
#include "tests/fuzz/fuzz.h"

#define NOW 1000

static const char *const keys[] = {"0123456789abcdef0123456789abcdef", NULL};

void fuzz_make_seeds(void)
{
    static const char *const seeds[] = {
        "e30.e30.AAAA",
        "{\"alg\":\"HS256\"}\n{\"session\":\"*\",\"role\":\"admin\",\"exp\":2e3}",
        ("{\"alg\":\"HS256\"}\n{\"session\":\"a.*\",\"role\":\"view\",\"exp\":2000,\"nbf\":1,"
         "\"aud\":[\"paintwire\"],\"max_scale\":0.5,\"input\":false,\"text\":false,\"export\":"
         "true}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        fuzz_add_seed(seeds[i], strlen(seeds[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    struct pwr_grant grant;
    bool forged = pwr_token_read(text, keys, NOW, &grant, &(struct pwr_error){0});
    g_assert(!forged);

    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    if (g_strv_length(parts) < 2)
        return 0;
    g_autofree char *token = pwr_token_sign(parts[0], parts[1], keys[0]);
    if (pwr_token_read(token, keys, NOW, &grant, &(struct pwr_error){0}))
        g_assert(grant.expires > NOW && grant.role <= PWR_ROLE_ADMIN && grant.max_scale >= 0 &&
                 pwr_grant_set_scope(&(struct pwr_grant){0}, grant.scope));
    else
        g_assert(grant.scope[0] == '\0');
    return 0;
}
