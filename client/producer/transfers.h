/*
 * The producer's side of the transfer cache. It retains each entry's object, because a lock can
 * cross a purge, and the server then asks for the entry again.
 */
#pragma once

#include "client/producer/channel.h"
#include "codec/paint/model/op.h"

struct pwr_transfers {
    struct pwr_channel *channel;
    GHashTable *by_id;     /* owns the entries, retired ones too */
    GHashTable *by_object; /* those that may be used again */
    GArray *locked;        /* ids */
    GQueue retired;        /* deleted, but the server may not have reached their last lock */
    uint32_t last_id;
};

void pwr_transfers_init(struct pwr_transfers *transfers, struct pwr_channel *channel);
void pwr_transfers_finish(struct pwr_transfers *transfers);

/* Creates or locks the object's entry, and returns its id. */
uint32_t pwr_transfers_use(struct pwr_transfers *transfers, enum pwr_entry_kind kind,
                           const void *object);

/* Creates an image that the server makes from `recipe`, and returns what stands for it in ops. */
struct pwr_image *pwr_transfers_add_remote(struct pwr_transfers *transfers, Pwr__Entry *recipe,
                                           int32_t width, int32_t height);

/* Call when every op so far is in the channel. */
void pwr_transfers_unlock_all(struct pwr_transfers *transfers);

/*
 * Deletes the entries whose objects nobody else holds. `acknowledge` is the number on a command
 * that is about to follow: its return shows that the server needs no retired entry any more.
 */
void pwr_transfers_collect(struct pwr_transfers *transfers, uint64_t acknowledge);

/* The server's two replies. */
void pwr_transfers_purged(struct pwr_transfers *transfers, const Pwr__Ids *ids);
void pwr_transfers_resend(struct pwr_transfers *transfers, const Pwr__Ids *ids);
