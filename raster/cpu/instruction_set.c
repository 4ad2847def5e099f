#include "raster/cpu/instruction_set.h"

#include "raster/cpu/cpu.h"

#define BUILD(name)                                                                                \
    {                                                                                              \
        pwr_shade_pass_##name, pwr_scan_fill_##name, pwr_scan_hairlines_##name,                    \
            pwr_locate_points_##name, pwr_split_points_##name                                      \
    }

/* Best first. Each needs everything that those after it need. */
#ifdef __x86_64__
static const char *const names[] = {"avx512", "avx2", "baseline", NULL};
static const struct pwr_instruction_set sets[] = {BUILD(avx512), BUILD(avx2), BUILD(baseline)};

static size_t best_set(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return 2;
    return !(__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512vl"));
}
#else
static const char *const names[] = {"baseline", NULL};
static const struct pwr_instruction_set sets[] = {BUILD(baseline)};

static size_t best_set(void)
{
    return 0;
}
#endif

const char *const *pwr_backend_instruction_sets(void)
{
    return names + best_set();
}

const struct pwr_instruction_set *pwr_instruction_set_find(const char *name)
{
    for (size_t i = best_set(); names[i]; i++)
        if (!name || strcmp(names[i], name) == 0)
            return &sets[i];
    return NULL;
}

const char *pwr_instruction_set_name(const struct pwr_instruction_set *set)
{
    return names[set - sets];
}
