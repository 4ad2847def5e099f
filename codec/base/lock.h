/* A mutex held to the end of a block. It is POSIX's, since ThreadSanitizer cannot see GLib's. */
#pragma once

#include <pthread.h>

static inline void pwr_unlock_at_exit(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define PWR_LOCK(mutex)                                                                            \
    __attribute__((cleanup(pwr_unlock_at_exit), unused)) pthread_mutex_t *locked =                 \
        (pthread_mutex_lock(mutex), (mutex))
// NOLINTEND(bugprone-macro-parentheses)
