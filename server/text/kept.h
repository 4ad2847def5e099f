/* Shortens an answer by the spans and links that its viewer already holds. Any thread. */
#pragma once

#include "server/text/query.h"

/* Replaces what the query's answer shares with `held` by references to it. */
void pwr_text_leave_out_held(struct pwr_text_query *query, const Pwr__TextResult *held);
