#include "raster/coverage/scanner.h"

void pwr_scanner_finish(struct pwr_scanner *scanner)
{
    g_free(scanner->masked_blocks.items);
    g_free(scanner->whole_blocks.items);
    g_free(scanner->batch.edge_of_step.items);
    g_free(scanner->pieces.items);
    g_free(scanner->overlaps.items);
    g_free(scanner->overlap_pieces.items);
    g_free(scanner->top_changes.items);
    g_free(scanner->cell_memory.items);
    g_free(scanner->plotted.items);
    g_free(scanner->touched_rows.items);
}
