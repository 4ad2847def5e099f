/*
 * Counted objects, and the memory budgets that they are charged to. Any thread.
 *
 * An object starts with a `struct pwr_object`. It is filled in by its creator and immutable once
 * shared, unless its header says otherwise, so holders keep const pointers.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "codec/base/error.h"

struct pwr_budget;

struct pwr_object {
    atomic_size_t references;
    uint64_t serial; /* unique in the process and never reused: the key for caches */
    void (*finish)(void *object);
    struct pwr_budget *budget;
    atomic_size_t charge; /* bytes, refunded when the last reference goes */
};

/* Returns `size` zeroed bytes with one reference. `finish`, if any, frees what the object owns. */
void *pwr_object_create(size_t size, void (*finish)(void *object));

/* Both accept NULL. `pwr_retain` returns its argument. */
void *pwr_retain(const void *object);
void pwr_release(const void *object);

/*
 * True if anyone but the caller, who holds one reference, also holds one. Another thread may let go
 * at any time, so true can be stale; false holds for as long as the caller hands out no reference.
 */
static inline bool pwr_object_is_shared(const void *object)
{
    return ((const struct pwr_object *)object)->references > 1;
}

/* Adds `bytes` to what the object costs. Every charge to one object names the same budget. */
bool pwr_object_charge(const void *object, struct pwr_budget *budget, size_t bytes,
                       struct pwr_error *error);

/* Hands a new object the `bytes` that were charged to `budget` for it. Returns the object. */
static inline void *pwr_object_adopt_charge(void *object, struct pwr_budget *budget, size_t bytes)
{
    struct pwr_object *header = object;
    header->budget = pwr_retain(budget);
    header->charge = bytes;
    return object;
}

/* A counted object too. A charge draws on a budget and on all of its parents. */
struct pwr_budget {
    struct pwr_object object;
    const char *name;    /* static; completes "over the ... budget" */
    atomic_size_t limit; /* bytes; it may be lowered to less than is in use */
    atomic_size_t used;
    size_t overdraft; /* by which a charge to this budget may take its parents over their limits */
    struct pwr_budget *parent;
};

struct pwr_budget *pwr_budget_create(const char *name, size_t limit, struct pwr_budget *parent);

/* Call before allocating. A NULL budget pays for anything. */
bool pwr_budget_charge(struct pwr_budget *budget, size_t bytes, struct pwr_error *error);
void pwr_budget_refund(struct pwr_budget *budget, size_t bytes);

/* The first of `budget` and its parents that has no room for `bytes`, or NULL. */
const struct pwr_budget *pwr_budget_lacking(const struct pwr_budget *budget, size_t bytes);

/* Is asked before a charge fails. It may sleep, and returns true to have the charge tried again. */
struct pwr_budget_waiter {
    bool (*wait)(struct pwr_budget_waiter *waiter, const struct pwr_budget *budget, size_t bytes);
};

/* Replaces this thread's waiter. NULL for none. */
void pwr_budget_use_waiter(struct pwr_budget_waiter *waiter);
