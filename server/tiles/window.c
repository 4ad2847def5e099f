#include "server/tiles/window.h"

void pwr_window_send(struct pwr_window *window, size_t bytes)
{
    window->sizes[++window->sent % PWR_WINDOW_MOST_UPDATES] = (uint32_t)bytes;
    window->bytes += bytes;
}

bool pwr_window_acknowledge(struct pwr_window *window, uint32_t sequence, struct pwr_error *error)
{
    if ((int32_t)(sequence - window->sent) > 0)
        return pwr_fail(error, PWR_ERROR_PROTOCOL, "update %u is acknowledged, but %u is the last",
                        sequence, window->sent);
    while (window->acknowledged != window->sent && (int32_t)(sequence - window->acknowledged) > 0)
        window->bytes -= window->sizes[++window->acknowledged % PWR_WINDOW_MOST_UPDATES];
    return true;
}
