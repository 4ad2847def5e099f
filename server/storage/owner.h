/*
 * The record of each name's newest producer, which keeps an earlier one from coming back over its
 * scene, on any server and after any restart. Any thread, but every call may block on the disk.
 */
#pragma once

#include "server/storage/folder.h"

/* A hash of a producer's key. Zeroed for nobody. */
struct pwr_owner {
    uint8_t hash[16];
};

struct pwr_owner pwr_owner_of_key(const void *key, size_t size);
bool pwr_owner_equal(struct pwr_owner a, struct pwr_owner b);

/* One producer's claim to a name. */
struct pwr_claim {
    struct pwr_owner owner;
    struct pwr_owner recorded; /* the record as it left it: another's, if it could not write */
    bool resumes;              /* it has had the name, so it must yield to whoever has it now */
};

/* Fails with REPLACED if a newer producer has had the name. Needs no lock. */
bool pwr_claim_check(const struct pwr_claim *claim, const struct pwr_folder *folder,
                     const char *name, struct pwr_error *error);

/* With the name locked: checks the claim, and records it. It then `resumes`. */
bool pwr_claim_record(struct pwr_claim *claim, const struct pwr_folder *folder, const char *name,
                      struct pwr_error *error);

/* True if the name's record has no block on the disk yet. */
bool pwr_claim_needs_room(const struct pwr_folder *folder, const char *name);

/* Makes the record survive a loss of power, as it must before a scene of its owner's does. */
bool pwr_claim_sync(const struct pwr_folder *folder, const char *name, struct pwr_error *error);
