#include "tests/support/client/library.h"

#include "client/session/session.h"
#include "tests/support/server/harness.h"

#define SESSION_NAME "library"

/*
 * The default font and the system's configuration last as long as the process. fontconfig links
 * their parts by offsets, which LeakSanitizer cannot follow.
 */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's own name
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void assert_status(paintwire_status status, paintwire_status code, const char *words)
{
    if (status != code || paintwire_error_code() != code ||
        !strstr(paintwire_error_message(), words))
        fail_msg("expected %d with '%s', but got %d: %s", code, words, status,
                 paintwire_error_message());
}

int local_session_set_up(void **state)
{
    struct local_session *local = g_new(struct local_session, 1);
    local->hub = hub_create((struct pwr_settings){0});
    local->client = client_create(local->hub, SESSION_NAME);
    local->session = pwr_session_over_producer(local->client->producer);
    local->canvas = paintwire_canvas_create(local->session, CLIENT_EXTENT, CLIENT_EXTENT);
    *state = local;
    return 0;
}

int local_session_tear_down(void **state)
{
    struct local_session *local = *state;
    paintwire_disconnect(local->session);
    client_destroy(local->client);
    hub_destroy(local->hub);
    g_free(local);
    return 0;
}

const struct pwr_scene *local_session_scene(const struct local_session *local)
{
    return hub_session(local->hub, SESSION_NAME)->scene;
}

GBytes *local_session_picture(const struct local_session *local)
{
    assert_ok(paintwire_commit(local->session));
    return hub_draw(local->hub, SESSION_NAME);
}

uint32_t local_session_pixel(const struct local_session *local, double zoom, int x, int y)
{
    assert_ok(paintwire_commit(local->session));
    const struct pwr_session *session = hub_session(local->hub, SESSION_NAME);
    struct pwr_view view = {.scale = zoom, .left = x, .top = y, .width = 1, .height = 1};
    g_autofree uint32_t *pixel = export_pixels(session->context, session->scene, view);
    return GUINT32_SWAP_LE_BE(*pixel);
}
