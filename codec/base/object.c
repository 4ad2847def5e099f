#include "codec/base/object.h"

#include <glib.h>

void *pwr_object_create(size_t size, void (*finish)(void *object))
{
    static atomic_uint_fast64_t last_serial;
    struct pwr_object *object = g_malloc0(size);
    atomic_init(&object->references, 1);
    object->serial = atomic_fetch_add_explicit(&last_serial, 1, memory_order_relaxed) + 1;
    object->finish = finish;
    return object;
}

void *pwr_retain(const void *object)
{
    struct pwr_object *header = (struct pwr_object *)object;
    if (header)
        atomic_fetch_add_explicit(&header->references, 1, memory_order_relaxed);
    return header;
}

void pwr_release(const void *object)
{
    struct pwr_object *header = (struct pwr_object *)object;
    if (!header || atomic_fetch_sub_explicit(&header->references, 1, memory_order_acq_rel) > 1)
        return;
    if (header->finish)
        header->finish(header);
    pwr_budget_refund(header->budget, header->charge);
    pwr_release(header->budget);
    g_free(header);
}

bool pwr_object_charge(const void *object, struct pwr_budget *budget, size_t bytes,
                       struct pwr_error *error)
{
    struct pwr_object *header = (struct pwr_object *)object;
    if (!pwr_budget_charge(budget, bytes, error))
        return false;
    if (!header->budget)
        header->budget = pwr_retain(budget);
    header->charge += bytes;
    return true;
}

static void finish_budget(void *object)
{
    struct pwr_budget *budget = object;
    pwr_release(budget->parent);
}

struct pwr_budget *pwr_budget_create(const char *name, size_t limit, struct pwr_budget *parent)
{
    struct pwr_budget *budget = pwr_object_create(sizeof *budget, finish_budget);
    budget->name = name;
    budget->limit = limit;
    budget->parent = pwr_retain(parent);
    return budget;
}

static _Thread_local struct pwr_budget_waiter *current_waiter;

void pwr_budget_use_waiter(struct pwr_budget_waiter *waiter)
{
    current_waiter = waiter;
}

static bool fits(size_t bytes, size_t used, size_t limit)
{
    return bytes <= limit - MIN(used, limit);
}

const struct pwr_budget *pwr_budget_lacking(const struct pwr_budget *budget, size_t bytes)
{
    while (budget && fits(bytes, budget->used, budget->limit))
        budget = budget->parent;
    return budget;
}

/* Returns the budget that refused, or NULL if all have paid. */
static const struct pwr_budget *try_charge(struct pwr_budget *budget, size_t bytes,
                                           size_t overdraft)
{
    if (!budget)
        return NULL;
    size_t used = budget->used;
    do {
        if (!fits(bytes, used, budget->limit + overdraft))
            return budget;
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));

    const struct pwr_budget *lacking = try_charge(budget->parent, bytes, budget->overdraft);
    if (lacking)
        budget->used -= bytes;
    return lacking;
}

bool pwr_budget_charge(struct pwr_budget *budget, size_t bytes, struct pwr_error *error)
{
    for (const struct pwr_budget *lacking; (lacking = try_charge(budget, bytes, 0));) {
        if (!current_waiter || !current_waiter->wait(current_waiter, budget, bytes))
            return pwr_fail(error, PWR_ERROR_BUDGET,
                            "%zu more bytes would go over the %s budget (%zu of %zu in use)", bytes,
                            lacking->name, lacking->used, lacking->limit);
    }
    return true;
}

void pwr_budget_refund(struct pwr_budget *budget, size_t bytes)
{
    for (; budget; budget = budget->parent)
        budget->used -= bytes;
}
