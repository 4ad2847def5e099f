/* Checks for tests of libpaintwire, and a session of it on a hub in this process. */
#pragma once

#include "client/include/paintwire.h"
#include "tests/support/server/client.h"

#define assert_ok(call)                                                                            \
    if ((call) != PAINTWIRE_OK)                                                                    \
    fail_msg("%s: %s", #call, paintwire_error_message())

/* Fails unless `status` is `code`, and the thread's last error is that too and has `words`. */
void assert_status(paintwire_status status, paintwire_status code, const char *words);

/* A paintwire_array of these doubles. */
#define NUMBERS(...)                                                                               \
    ((paintwire_array){.data = (double[]){__VA_ARGS__},                                            \
                       .count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

struct local_session {
    struct pwr_hub *hub;
    struct client *client;
    paintwire_session *session;
    paintwire_canvas *canvas; /* a layer, of CLIENT_EXTENT on a side */
};

/* For cmocka: a struct local_session as the test's state. */
int local_session_set_up(void **state);
int local_session_tear_down(void **state);

/* The last that was committed. */
const struct pwr_scene *local_session_scene(const struct local_session *local);

/* Commits, and returns the scene's pixels at a scale of 1. */
GBytes *local_session_picture(const struct local_session *local);

/* Commits, and returns one pixel of the scene at `zoom`, as a premultiplied 0xRRGGBBAA. */
uint32_t local_session_pixel(const struct local_session *local, double zoom, int x, int y);

#define LOCAL_TEST(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, local_session_set_up, local_session_tear_down)
