#include "server/access/token.h"

#include <glib.h>
#include <jansson.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

/* How far the clock of whoever mints a token may run ahead of ours. */
#define CLOCK_SKEW_SECONDS 60

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static char *encode_base64url(const void *data, size_t size)
{
    char *text = g_strdelimit(g_strdelimit(g_base64_encode(data, size), "+", '-'), "/", '_');
    text[strcspn(text, "=")] = '\0';
    return text;
}

/* NULL unless the part holds JSON. */
static json_t *decode_part(const char *part)
{
    g_autofree char *text = g_strconcat(part, "===", NULL);
    size_t size;
    g_base64_decode_inplace(g_strdelimit(g_strdelimit(text, "-", '+'), "_", '/'), &size);
    return json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
}

static char *signature_of(const char *text, size_t length, const char *key)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size;
    if (!HMAC(EVP_sha256(), key, (int)strlen(key), (const uint8_t *)text, length, digest, &size))
        g_error("OpenSSL cannot compute HMAC-SHA256");
    return encode_base64url(digest, size);
}

char *pwr_token_sign(const char *header, const char *claims, const char *key)
{
    g_autofree char *first = encode_base64url(header, strlen(header));
    g_autofree char *second = encode_base64url(claims, strlen(claims));
    g_autofree char *both = g_strjoin(".", first, second, NULL);
    g_autofree char *signature = signature_of(both, strlen(both), key);
    return g_strjoin(".", both, signature, NULL);
}

char *pwr_token_make(const struct pwr_grant *grant, const char *key)
{
    g_autoptr(json_t) claims =
        json_pack("{ss ss sI so* so* so* so*}", "session", grant->scope, "role",
                  pwr_role_names[grant->role], "exp", (json_int_t)grant->expires, "max_scale",
                  grant->max_scale > 0 ? json_real(grant->max_scale) : NULL, "input",
                  grant->withholds_input ? json_false() : NULL, "text",
                  grant->withholds_text ? json_false() : NULL, "export",
                  grant->withholds_export ? json_false() : NULL);
    char *text = json_dumps(claims, JSON_COMPACT);
    char *token = pwr_token_sign("{\"alg\":\"HS256\",\"typ\":\"JWT\"}", text, key);
    free(text);
    return token;
}

/* Compares the encoded form, so that a signature has only one spelling. */
static bool is_genuine(const char *token, const char *const *keys)
{
    const char *dot = strrchr(token, '.');
    bool genuine = false;
    for (const char *const *key = keys; *key; key++) {
        g_autofree char *expected = signature_of(token, dot - token, *key);
        genuine |= strlen(dot + 1) == strlen(expected) &&
                   CRYPTO_memcmp(dot + 1, expected, strlen(expected)) == 0;
    }
    return genuine;
}

static bool refuse(struct pwr_error *error, const char *fault)
{
    return pwr_fail(error, PWR_ERROR_UNAUTHENTICATED, "the token %s", fault);
}

static bool is_text(const json_t *value, const char *text)
{
    return g_strcmp0(json_string_value(value), text) == 0;
}

static bool is_meant_for_us(const json_t *audience)
{
    bool named = !audience || is_text(audience, "paintwire");
    for (size_t i = 0; i < json_array_size(audience); i++)
        named |= is_text(json_array_get(audience, i), "paintwire");
    return named;
}

static bool read_role(const json_t *name, struct pwr_grant *grant)
{
    for (grant->role = PWR_ROLE_VIEW; pwr_role_names[grant->role]; grant->role++)
        if (is_text(name, pwr_role_names[grant->role]))
            return true;
    return false;
}

static bool read_withheld(const json_t *claims, const char *name, bool *withheld,
                          struct pwr_error *error)
{
    const json_t *value = json_object_get(claims, name);
    *withheld = json_is_false(value);
    return !value || json_is_boolean(value) ||
           pwr_fail(error, PWR_ERROR_UNAUTHENTICATED,
                    "the token's \"%s\" is neither true nor false", name);
}

static bool read_restrictions(const json_t *claims, struct pwr_grant *grant,
                              struct pwr_error *error)
{
    const json_t *scale = json_object_get(claims, "max_scale");
    grant->max_scale = json_number_value(scale);
    if (scale && grant->max_scale <= 0)
        return refuse(error, "has a \"max_scale\" that is not a positive number");
    if (!read_withheld(claims, "input", &grant->withholds_input, error) ||
        !read_withheld(claims, "text", &grant->withholds_text, error) ||
        !read_withheld(claims, "export", &grant->withholds_export, error))
        return false;
    return grant->role == PWR_ROLE_VIEW || !pwr_grant_is_restricted(grant) ||
           refuse(error, "limits \"max_scale\", \"input\", \"text\" or \"export\", which only the "
                         "role view can");
}

static bool read_claims(const json_t *claims, double now, struct pwr_grant *grant,
                        struct pwr_error *error)
{
    const char *scope = json_string_value(json_object_get(claims, "session"));
    const json_t *start = json_object_get(claims, "nbf");
    grant->expires = json_number_value(json_object_get(claims, "exp"));
    if (!scope || !pwr_grant_set_scope(grant, scope))
        return refuse(error, "needs a \"session\" that is NAME, PREFIX.* or *");
    if (!read_role(json_object_get(claims, "role"), grant))
        return refuse(error, "needs a \"role\" that is view, draw or admin");
    if (grant->expires <= 0)
        return refuse(error, "needs an \"exp\", in seconds since 1970");
    if (start && (!json_is_number(start) || json_number_value(start) > now + CLOCK_SKEW_SECONDS))
        return refuse(error, "is not valid yet");
    if (!is_meant_for_us(json_object_get(claims, "aud")))
        return refuse(error, "has an \"aud\" other than paintwire");
    return read_restrictions(claims, grant, error) && pwr_grant_check_time(grant, now, error);
}

static bool read_token(const char *token, const char *const *keys, double now,
                       struct pwr_grant *grant, struct pwr_error *error)
{
    if (strlen(token) > PWR_TOKEN_MAX_BYTES)
        return refuse(error, "is over the limit of " G_STRINGIFY(PWR_TOKEN_MAX_BYTES) " bytes");
    g_auto(GStrv) parts = g_strsplit(token, ".", 4);
    if (g_strv_length(parts) != 3)
        return refuse(error, "is not a JSON Web Token: was it cut short?");

    /* The signature comes first, so that no parser sees a stranger's bytes. */
    if (!is_genuine(token, keys))
        return refuse(error, "is not signed with this server's secret, by HS256");
    g_autoptr(json_t) header = decode_part(parts[0]);
    g_autoptr(json_t) claims = decode_part(parts[1]);
    if (!is_text(json_object_get(header, "alg"), "HS256") || json_object_get(header, "crit"))
        return refuse(error, "needs a header with the \"alg\" HS256 and no \"crit\"");
    return read_claims(claims, now, grant, error);
}

bool pwr_token_read(const char *token, const char *const *keys, double now, struct pwr_grant *grant,
                    struct pwr_error *error)
{
    *grant = keys ? (struct pwr_grant){0} : pwr_unrestricted_grant;
    if (!keys)
        return true;
    if (!token || !*token)
        return pwr_fail(error, PWR_ERROR_UNAUTHENTICATED,
                        "this server needs a token, which `paintwire token` makes");
    struct pwr_grant claimed = {0};
    if (!read_token(token, keys, now, &claimed, error))
        return false;
    *grant = claimed;
    return true;
}
