/* Every limit on what a client may send. The server announces them in the handshake. */
#pragma once

#include <stdint.h>

/* LIMIT(name, default). A value equal to its limit is accepted. */
#define PWR_LIMITS(LIMIT)                                                                          \
    LIMIT(connections, 1 << 14)          /* WebSockets, and pictures under way over HTTP */        \
    LIMIT(sessions, 1 << 14)             /* in memory */                                           \
    LIMIT(handshake_ms, 10000)           /* for each of TLS, the request and the hello */          \
    LIMIT(idle_ms, 60000)                /* without a byte or a pong from a client */              \
    LIMIT(hello_bytes, 1 << 13)          /* of the first envelope */                               \
    LIMIT(request_events, 256)           /* in one view request */                                 \
    LIMIT(message_bytes, 1 << 22)        /* of one envelope */                                     \
    LIMIT(payload_bytes, 1 << 29)        /* of one list of commands, joined and decompressed */    \
    LIMIT(session_bytes, 1U << 31)       /* of a scene, with its caches */                         \
    LIMIT(paint_cache_bytes, 1 << 22)    /* that a producer should keep in the paint cache */      \
    LIMIT(transfer_cache_bytes, 1 << 28) /* above which the server purges idle entries */          \
    LIMIT(hold_ms, 10000)                /* from asking for a purged entry to its arrival */       \
    LIMIT(import_ms, 30000)              /* of a wait for a sync point */                          \
    LIMIT(open_records, 4096)            /* begun and not yet ended */                             \
    LIMIT(layers, 4096)                  /* in one commit */                                       \
    LIMIT(commit_records, 1 << 20)       /* in all layers of one commit */                         \
    LIMIT(layer_labels, 1 << 21)         /* pinned groups with a priority, in one layer */         \
    LIMIT(scene_extent, 1 << 30)         /* units on a side of a scene or a layer */               \
    LIMIT(pages, 1 << 17)                /* in one scene */                                        \
    LIMIT(outline_items, 1 << 17)        /* in one scene */                                        \
    LIMIT(contents_bytes, 1 << 22)       /* of text in a scene's page labels and outline */        \
    LIMIT(image_pixels, 1 << 27)         /* in one image */                                        \
    LIMIT(save_depth, 4096)              /* saves and layers open at once in a record */           \
    LIMIT(clip_depth, 4096)              /* clips over one draw, through layers and records */     \
    LIMIT(nesting_depth, 1024)    /* layers, records and image filters, one inside another */      \
    LIMIT(record_work, 1 << 28)   /* see pwr_draw_list.work */                                     \
    LIMIT(record_notes, 1 << 24)  /* Annotate and CustomData, with nested records expanded */      \
    LIMIT(path_verbs, 1 << 24)    /* in one path */                                                \
    LIMIT(chunk_items, 1 << 23)   /* points or samples in one chunk; no more can be indexed */     \
    LIMIT(draw_chunks, 1024)      /* in one density or series */                                   \
    LIMIT(blob_glyphs, 1 << 20)   /* in one text blob */                                           \
    LIMIT(gradient_stops, 4096)   /* in one gradient */                                            \
    LIMIT(dash_intervals, 1024)   /* in one dash pattern */                                        \
    LIMIT(color_filter_steps, 32) /* in one chain */                                               \
    LIMIT(filter_steps, 1024)     /* see pwr_image_filter.steps */                                 \
    LIMIT(convolution_taps, 1024) /* in one kernel */                                              \
    LIMIT(note_bytes, 8192)       /* of a link or a tooltip */                                     \
    LIMIT(glyph_pixels, 1 << 22)  /* in a bitmap glyph */

struct pwr_limits {
#define PWR_LIMIT_FIELD(name, value) uint64_t name;
    PWR_LIMITS(PWR_LIMIT_FIELD)
#undef PWR_LIMIT_FIELD
};

extern const struct pwr_limits pwr_default_limits;
