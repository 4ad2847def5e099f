#include "server/text/extraction/bidi.h"

/* The first three are levels: text within right-to-left text is one level up from that. */
enum {
    LEFT_TO_RIGHT,
    RIGHT_TO_LEFT,
    EMBEDDED,
    NUMBER,
    NEUTRAL,
};

bool pwr_is_right_to_left(gunichar c)
{
    return (c >= 0x590 && c <= 0x8ff) || (c >= 0xfb1d && c <= 0xfdff) ||
           (c >= 0xfe70 && c <= 0xfefc) || (c >= 0x10800 && c <= 0x10fff) ||
           (c >= 0x1e800 && c <= 0x1efff);
}

static uint8_t classify(const struct pwr_cluster *cluster)
{
    gunichar character = g_utf8_get_char(cluster->text);
    if (g_unichar_isdigit(character))
        return NUMBER;
    if (pwr_is_right_to_left(character))
        return RIGHT_TO_LEFT;
    return g_unichar_isalpha(character) ? LEFT_TO_RIGHT : NEUTRAL;
}

/* The direction of the letters at both ends, or if those differ, that of most letters. */
static uint8_t find_base(const struct pwr_cluster *clusters, uint32_t count)
{
    uint32_t totals[2] = {0};
    uint8_t first = NEUTRAL;
    uint8_t last = LEFT_TO_RIGHT;
    for (uint32_t i = 0; i < count; i++) {
        if (clusters[i].level > RIGHT_TO_LEFT)
            continue;
        last = clusters[i].level;
        first = first == NEUTRAL ? last : first;
        totals[last]++;
    }
    if (first == last)
        return first;
    return totals[RIGHT_TO_LEFT] > totals[LEFT_TO_RIGHT] ? RIGHT_TO_LEFT : LEFT_TO_RIGHT;
}

/* A separator between digits, and a sign beside them, belong to the number. */
static void extend_numbers(struct pwr_cluster *clusters, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        int neighbours = (i > 0 && clusters[i - 1].level == NUMBER) +
                         (i + 1 < count && clusters[i + 1].level == NUMBER);
        if (neighbours && strchr(neighbours == 2 ? ".,:/-%$" : "%$", *clusters[i].text))
            clusters[i].level = NUMBER;
    }
}

/* What lies between letters of one direction takes that, and otherwise the line's. */
static void resolve_between_letters(struct pwr_cluster *clusters, uint32_t count, uint8_t base)
{
    for (uint32_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && clusters[end].level >= NUMBER;)
            end++;
        uint8_t left = start > 0 ? clusters[start - 1].level : base;
        uint8_t right = end < count ? clusters[end].level : base;
        uint32_t tail = start; /* numbers that follow left-to-right text, as in "Windows 10" */
        for (uint32_t i = start; left == LEFT_TO_RIGHT && base == RIGHT_TO_LEFT && i < end; i++) {
            if (clusters[i].level == NUMBER)
                tail = i + 1;
        }
        uint8_t direction = left == right ? left : base;
        for (uint32_t i = start; i < end; i++) {
            if (i < tail || direction == LEFT_TO_RIGHT)
                clusters[i].level = LEFT_TO_RIGHT;
            else
                clusters[i].level = clusters[i].level == NUMBER ? EMBEDDED : RIGHT_TO_LEFT;
        }
    }
}

static void reverse_runs(struct pwr_cluster *clusters, uint32_t count, uint8_t min_level)
{
    for (uint32_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && clusters[end].level >= min_level;)
            end++;
        for (uint32_t low = start, high = end; low + 1 < high; low++, high--) {
            struct pwr_cluster moved = clusters[low];
            clusters[low] = clusters[high - 1];
            clusters[high - 1] = moved;
        }
    }
}

void pwr_clusters_to_reading_order(struct pwr_cluster *clusters, uint32_t count)
{
    const uint8_t first_hebrew_lead = 0xd6;
    bool may_be_mixed = false;
    for (uint32_t i = 0; i < count; i++)
        may_be_mixed |= (uint8_t)*clusters[i].text >= first_hebrew_lead;
    if (!may_be_mixed)
        return;

    for (uint32_t i = 0; i < count; i++)
        clusters[i].level = classify(&clusters[i]);
    uint8_t base = find_base(clusters, count);
    extend_numbers(clusters, count);
    resolve_between_letters(clusters, count, base);
    for (uint32_t i = 0; base == RIGHT_TO_LEFT && i < count; i++) {
        if (clusters[i].level == LEFT_TO_RIGHT)
            clusters[i].level = EMBEDDED;
    }
    reverse_runs(clusters, count, EMBEDDED);
    reverse_runs(clusters, count, RIGHT_TO_LEFT);
}
