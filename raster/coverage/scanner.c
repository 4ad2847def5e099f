#include "raster/coverage/scanner.h"

void pwr_scanner_finish(struct pwr_scanner *scanner)
{
    g_free(scanner->masked_blocks.items);
    g_free(scanner->whole_blocks.items);
    g_free(scanner->batch.edge_of_step.items);
    for (int i = 0; i < 3; i++)
        g_free(scanner->pieces[i].items);
    g_free(scanner->overlaps.items);
    g_free(scanner->top_changes.items);
    g_free(scanner->cell_memory.items);
    g_free(scanner->plotted.items);
    g_free(scanner->touched_rows.items);
}

/* Each lane that is in the set goes in front of those above it. */
#define PACK(set, lane, rest) ((rest) << 4 * ((set) >> (lane)&1) | (lane) * ((set) >> (lane)&1))
#define ORDER(set)                                                                                 \
    PACK(                                                                                          \
        set, 0U,                                                                                   \
        PACK(set, 1U,                                                                              \
             PACK(set, 2U,                                                                         \
                  PACK(set, 3U, PACK(set, 4U, PACK(set, 5U, PACK(set, 6U, PACK(set, 7U, 0U))))))))
#define ORDERS_4(set) ORDER(set), ORDER((set) + 1), ORDER((set) + 2), ORDER((set) + 3)
#define ORDERS_16(set) ORDERS_4(set), ORDERS_4((set) + 4), ORDERS_4((set) + 8), ORDERS_4((set) + 12)
#define ORDERS_64(set)                                                                             \
    ORDERS_16(set), ORDERS_16((set) + 16), ORDERS_16((set) + 32), ORDERS_16((set) + 48)

const uint32_t pwr_packing_orders[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128),
                                          ORDERS_64(192)};
