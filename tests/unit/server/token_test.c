#include "server/access/token.h"

#include <glib.h>

#include "tests/support/test.h"

#define NOW 1000
#define HEADER "{'alg':'HS256'}"
#define CLAIMS(more) "{'session':'a','role':'view','exp':2000" more "}"

static const char *const keys[] = {"0123456789abcdef0123456789abcdef", NULL};

/* Takes JSON with single quotes. */
static char *sign(const char *header, const char *claims)
{
    g_autofree char *first = g_strdelimit(g_strdup(header), "'", '"');
    g_autofree char *second = g_strdelimit(g_strdup(claims), "'", '"');
    return pwr_token_sign(first, second, keys[0]);
}

static bool is_accepted(const char *token, double now)
{
    struct pwr_grant grant;
    return pwr_token_read(token, keys, now, &grant, &(struct pwr_error){0});
}

static void a_grant_survives_its_token(G_GNUC_UNUSED void **state)
{
    struct pwr_grant made = {"app.*", PWR_ROLE_VIEW, 2000, 0.3, true, .withholds_text = false};
    g_autofree char *token = pwr_token_make(&made, keys[0]);
    struct pwr_grant read;
    assert_true(pwr_token_read(token, keys, NOW, &read, &(struct pwr_error){0}));
    assert_string_equal(read.scope, made.scope);
    assert_true(read.role == made.role && read.max_scale == 0.3 && read.withholds_input);
    assert_true(is_accepted(token, 1999.999));
    assert_false(is_accepted(token, 2000));
}

static void no_letter_of_a_token_can_be_changed_or_cut(G_GNUC_UNUSED void **state)
{
    g_autofree char *token = sign(HEADER, CLAIMS(",'nbf':1060,'aud':['x','paintwire'],'sub':1"));
    assert_true(is_accepted(token, NOW));
    for (size_t i = 0; token[i]; i++) {
        g_autofree char *changed = g_strdup(token);
        for (const char *letter = "AB_.="; *letter; letter++) {
            changed[i] = *letter;
            assert_int_equal(is_accepted(changed, NOW), *letter == token[i]);
        }
        changed[i] = '\0';
        assert_false(is_accepted(changed, NOW));
    }
}

static void a_genuine_token_with_wrong_claims_allows_nothing(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"{'alg':'none'}", CLAIMS(""), "HS256"},
        {"{'alg':'HS256','crit':['b64']}", CLAIMS(""), "crit"},
        {HEADER, "[]", "session"},
        {HEADER, CLAIMS(",'role':'admin'"), "session"},
        {HEADER, "{'session':'a\\u0000b','role':'view','exp':2000}", "session"},
        {HEADER, "{'session':'a*','role':'view','exp':2000}", "session"},
        {HEADER, "{'session':'a','role':'root','exp':2000}", "role"},
        {HEADER, "{'session':'a','role':'view'}", "exp"},
        {HEADER, "{'session':'a','role':'view','exp':'2000'}", "exp"},
        {HEADER, "{'session':'a','role':'draw','exp':2000,'max_scale':1}", "only the role view"},
        {HEADER, CLAIMS(",'nbf':1061"), "not valid yet"},
        {HEADER, CLAIMS(",'aud':'billing'"), "aud"},
        {HEADER, CLAIMS(",'max_scale':'2'"), "max_scale"},
        {HEADER, CLAIMS(",'max_scale':0"), "max_scale"},
        {HEADER, CLAIMS(",'input':0"), "input"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *token = sign(cases[i][0], cases[i][1]);
        struct pwr_grant grant;
        struct pwr_error error = {0};
        assert_false(pwr_token_read(token, keys, NOW, &grant, &error));
        assert_error(&error, PWR_ERROR_UNAUTHENTICATED, cases[i][2]);
        assert_false(pwr_grant_allows(&grant, PWR_ROLE_VIEW, "a"));
    }
}

static void a_token_may_be_as_long_as_the_limit(G_GNUC_UNUSED void **state)
{
    for (int padding = 2980; padding < 2990; padding++) {
        g_autofree char *claims = g_strdup_printf(CLAIMS("%*s"), padding, "");
        g_autofree char *token = sign(HEADER, claims);
        assert_int_equal(is_accepted(token, NOW), strlen(token) <= PWR_TOKEN_MAX_BYTES);
        assert_int_equal(strlen(token) == PWR_TOKEN_MAX_BYTES, padding == 2983);
    }
}

static void a_prefix_reaches_only_past_its_dot(G_GNUC_UNUSED void **state)
{
    struct pwr_grant grant = {.role = PWR_ROLE_DRAW};
    assert_true(pwr_grant_set_scope(&grant, "app.*"));
    assert_true(pwr_grant_allows(&grant, PWR_ROLE_VIEW, "app.a.b"));
    assert_false(pwr_grant_allows(&grant, PWR_ROLE_ADMIN, "app.a"));
    for (const char *const *name = (const char *[]){"app", "apple", "App.a", "*", NULL}; *name;
         name++)
        assert_false(pwr_grant_allows(&grant, PWR_ROLE_VIEW, *name));
    assert_true(pwr_grant_set_scope(&grant, "app"));
    assert_false(pwr_grant_allows(&grant, PWR_ROLE_VIEW, "app.a"));
    for (const char *const *scope = (const char *[]){"", ".*", "*.a", "a.*.*", "a/b", NULL}; *scope;
         scope++)
        assert_false(pwr_grant_set_scope(&grant, *scope));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grant_survives_its_token),
        cmocka_unit_test(no_letter_of_a_token_can_be_changed_or_cut),
        cmocka_unit_test(a_genuine_token_with_wrong_claims_allows_nothing),
        cmocka_unit_test(a_token_may_be_as_long_as_the_limit),
        cmocka_unit_test(a_prefix_reaches_only_past_its_dot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
