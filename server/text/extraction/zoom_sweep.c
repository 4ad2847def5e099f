/*
 * The sweep goes from the greatest zoom down. It stops just below each end of a zoom range that it
 * meets, and where the text and its covers move against each other, also at regular steps. Text
 * among draws that do not follow the zoom is thus tested once.
 */
#include "server/text/extraction/zoom_sweep.h"

#define THUMBNAIL_PIXELS 256
#define WINDOW_PIXELS 1024
/* Times the least zoom: where the sweep starts, and from where its steps are short. */
#define TOP_FACTOR 0x1p20
#define FINE_FACTOR 0x1p7
#define MIN_EM_PIXELS 4

enum {
    MAX_PROBES = 64,
    /* Further out, a label lies over ever more draws. Past this many steps, the last test holds. */
    CROWD_STEPS = 4000,
};

double pwr_text_least_zoom(const struct pwr_scene *scene)
{
    return THUMBNAIL_PIXELS / fmax(1, fmax(scene->width, scene->height));
}

static double lowest_step(const struct pwr_scene *scene, const struct pwr_text_space *space,
                          double em)
{
    /* A plot is stretched to fill the window. */
    double zoom = scene->axes.present ? WINDOW_PIXELS / fmax(1, fmin(scene->width, scene->height))
                                      : pwr_text_least_zoom(scene);
    return space->is_pinned ? zoom : MAX(zoom, MIN_EM_PIXELS / em);
}

static float just_below(float zoom)
{
    return nextafterf(zoom, 0);
}

static struct pwr_zoom_probe probe_at(const struct pwr_text_space *space, float zoom)
{
    struct pwr_zoom_probe probe = {
        .zoom = zoom, .pixel = 1.0 / zoom, .from_scene = PWR_MATRIX_IDENTITY};
    if (space->is_pinned) {
        pwr_vector shift = space->pin * -(double)zoom;
        probe.from_scene = (struct pwr_matrix){zoom, 0, 0, zoom, shift[X], shift[Y]};
        probe.pixel = 1;
        probe.varies = true;
    }
    return probe;
}

/*
 * A character keeps one range, which is its highest. Where the batch shows whole again nearer to
 * zoom 1, all take that range instead, so that its words can still be read at one zoom.
 */
static void note_shown(struct pwr_zooms *shown, const bool *shows, uint32_t count,
                       struct pwr_zooms tested, float last_tested)
{
    bool is_whole = true;
    float whole_from = 0;
    for (uint32_t i = 0; i < count; i++) {
        is_whole &= shows[i] || pwr_zooms_are_empty(shown[i]);
        whole_from = MAX(whole_from, shown[i].min);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_first = pwr_zooms_are_empty(shown[i]);
        if (shows[i] && !is_first && shown[i].min <= last_tested)
            shown[i].min = tested.min;
        else if (shows[i] && (is_first || (is_whole && whole_from > 1)))
            shown[i] = tested;
    }
}

void pwr_text_sweep_zooms(struct pwr_samples *samples, const struct pwr_draw_place *place,
                          const struct pwr_neighbourhood *around,
                          const struct pwr_text_space *space,
                          struct pwr_zooms shown[PWR_MAX_SAMPLES])
{
    struct pwr_text_work *work = samples->work;
    double least = pwr_text_least_zoom(around->scene);
    double lowest = lowest_step(around->scene, space, samples->em);
    float min = space->zooms.min;
    struct pwr_zooms tested = space->zooms;
    float zoom = MAX(min, MIN(just_below(tested.max), (float)(least * TOP_FACTOR)));
    float last_tested = INFINITY;
    uint64_t usual_steps = 0;
    memset(shown, 0, samples->count * sizeof *shown);

    for (int probes = 0; probes < MAX_PROBES && zoom > 0 && !work->error.code; probes++) {
        bool shows[PWR_MAX_SAMPLES];
        uint64_t steps = work->steps;
        samples->probe = probe_at(space, zoom);
        pwr_text_find_visible(samples, place, around, shows);
        steps = work->steps - steps;
        usual_steps = probes == 0 ? steps : usual_steps;

        float steady_from = MAX(min, samples->probe.steady_from);
        bool steps_on = samples->probe.varies && zoom > MAX(lowest, steady_from) &&
                        steps < 2 * usual_steps + CROWD_STEPS;
        tested.min = steps_on ? zoom : steady_from;
        note_shown(shown, shows, samples->count, tested, last_tested);
        if (tested.min <= min)
            break;
        last_tested = tested.min;
        float next = (float)MAX(lowest, zoom / (zoom > least * FINE_FACTOR ? 4 : 2));
        zoom = steps_on ? MAX(steady_from, MIN(next, just_below(zoom))) : just_below(steady_from);
        tested.max = nextafterf(zoom, INFINITY);
    }
}
