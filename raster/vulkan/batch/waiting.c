#include "raster/vulkan/batch/waiting.h"

struct owner {
    const void *key;
    uint64_t served; /* work */
    GQueue jobs;
};

static size_t bytes_of(const struct pwr_job *job)
{
    return MAX(job->needs.staged + job->item_bytes, job->needs.readback);
}

static struct owner *find_owner(const struct pwr_waiting_jobs *waiting, const void *key)
{
    for (const GList *link = waiting->owners.head; link; link = link->next)
        if (((struct owner *)link->data)->key == key)
            return link->data;
    return NULL;
}

void pwr_waiting_push(struct pwr_waiting_jobs *waiting, struct pwr_job *job)
{
    struct owner *owner = find_owner(waiting, job->owner);
    if (!owner) {
        owner = g_new(struct owner, 1);
        *owner = (struct owner){job->owner, waiting->last_served, G_QUEUE_INIT};
        g_queue_push_tail(&waiting->owners, owner);
    }
    g_queue_push_tail(&owner->jobs, job);
    waiting->bytes += bytes_of(job);
    waiting->work += job->work;
}

struct pwr_job *pwr_waiting_peek(const struct pwr_waiting_jobs *waiting)
{
    struct owner *next = NULL;
    for (const GList *link = waiting->owners.head; link; link = link->next) {
        struct owner *owner = link->data;
        next = !next || owner->served < next->served ? owner : next;
    }
    return next ? g_queue_peek_head(&next->jobs) : NULL;
}

void pwr_waiting_remove(struct pwr_waiting_jobs *waiting, struct pwr_job *job)
{
    struct owner *owner = find_owner(waiting, job->owner);
    g_queue_pop_head(&owner->jobs);
    waiting->bytes -= bytes_of(job);
    waiting->work -= job->work;
    waiting->last_served = owner->served;
    owner->served += job->work + 1;
    if (g_queue_is_empty(&owner->jobs)) {
        g_queue_remove(&waiting->owners, owner);
        g_free(owner);
    }
}

bool pwr_waiting_has_owner(const struct pwr_waiting_jobs *waiting, const void *owner)
{
    return find_owner(waiting, owner) != NULL;
}
