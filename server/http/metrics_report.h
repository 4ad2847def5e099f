/*
 * What /metrics says. Each part of the server counts for itself, under locks that it holds anyway,
 * and this gathers the figures when asked. No label holds a client's text. Service thread only.
 */
#pragma once

#include "server/http/service.h"

GBytes *pwr_metrics_report(const struct pwr_service *service);
