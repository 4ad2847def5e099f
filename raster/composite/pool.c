#include "raster/composite/pool.h"

#include <glib.h>
#include <pthread.h>

struct pwr_pool {
    pthread_mutex_t mutex;
    size_t count, capacity;
    struct pwr_buffer *idle[];
};

struct pwr_pool *pwr_pool_create(size_t max_idle)
{
    struct pwr_pool *pool = g_malloc0(sizeof *pool + max_idle * sizeof *pool->idle);
    pthread_mutex_init(&pool->mutex, NULL);
    pool->capacity = max_idle;
    return pool;
}

void pwr_pool_destroy(struct pwr_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        pwr_release(pool->idle[i]);
    pthread_mutex_destroy(&pool->mutex);
    g_free(pool);
}

struct pwr_buffer *pwr_pool_take(struct pwr_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    struct pwr_buffer *buffer = pool->count > 0 ? pool->idle[--pool->count] : NULL;
    pthread_mutex_unlock(&pool->mutex);
    return buffer ? buffer : pwr_buffer_create(PWR_TILE_BYTES);
}

void pwr_pool_give(struct pwr_pool *pool, struct pwr_buffer *buffer)
{
    if (!buffer)
        return;
    pthread_mutex_lock(&pool->mutex);
    if (pool->count < pool->capacity)
        pool->idle[pool->count++] = g_steal_pointer(&buffer);
    pthread_mutex_unlock(&pool->mutex);
    pwr_release(buffer);
}
