#include "tools/load/run/motion.h"

#include "tools/load/run/content.h"

enum {
    PERIOD = 2000 * 1000,
    STEPS = 15,
    STEP_TIME = 33333,
    PANS_PER_ZOOM = 2,
    MAX_ZOOM = 2, /* doublings, either way */
    RUNGS_PER_DOUBLING = 2,
};

static const double longest_pan = 1.5; /* viewports */

/* The first pixel of a window that is centred on `middle`, or as near as the scene allows. */
static int64_t place(double middle, double extent, double scale, int32_t window)
{
    return pwr_snap(fmax(fmin(middle * scale - window / 2.0, extent * scale - window), 0));
}

static struct pwr_view view_of(const struct motion *motion, struct pose pose)
{
    const struct content *content = motion->run->content;
    double scale = exp2(pose.zoom);
    return (struct pwr_view){.scale = scale,
                             .left = place(pose.x, content->width, scale, VIEWPORT_WIDTH),
                             .top = place(pose.y, content->height, scale, VIEWPORT_HEIGHT),
                             .width = VIEWPORT_WIDTH,
                             .height = VIEWPORT_HEIGHT,
                             .interactive = true};
}

void motion_init(struct motion *motion, const struct run *run, GRand *random)
{
    *motion = (struct motion){.run = run, .random = random, .offset = NEVER};
    if (run->content->width > VIEWPORT_WIDTH || run->content->height > VIEWPORT_HEIGHT)
        motion->offset = g_rand_int_range(random, 0, MIN(PERIOD, run->settings->duration));
    motion->to.x = g_rand_double(random) * run->content->width;
    motion->to.y = g_rand_double(random) * run->content->height;
    motion->view = view_of(motion, motion->to);
}

int64_t motion_due(const struct motion *motion)
{
    return motion_is_at_rest(motion) ? run_due(motion->run, motion->offset)
                                     : motion->begun_at + motion->step * STEP_TIME;
}

/* The new middle keeps the window within the scene, so that every pan is a real one. */
static double wander(GRand *random, double middle, double window, double extent)
{
    double least = window / 2;
    double most = fmax(extent - window / 2, least);
    double reach = longest_pan * window;
    return g_rand_double_range(random, CLAMP(middle - reach, least, most),
                               CLAMP(middle + reach, least, most));
}

/* Like the real viewer, it comes to rest on a ladder of scales. */
static struct pose choose_next(const struct motion *motion)
{
    const struct content *content = motion->run->content;
    GRand *random = motion->random;
    struct pose pose = motion->to;
    if (motion->run->settings->scenario->zooms &&
        g_rand_int_range(random, 0, PANS_PER_ZOOM + 1) == 0) {
        int rungs = MAX_ZOOM * RUNGS_PER_DOUBLING;
        pose.zoom = (double)g_rand_int_range(random, -rungs, rungs + 1) / RUNGS_PER_DOUBLING;
    } else {
        pose.x = wander(random, pose.x, VIEWPORT_WIDTH / exp2(pose.zoom), content->width);
        pose.y = wander(random, pose.y, VIEWPORT_HEIGHT / exp2(pose.zoom), content->height);
    }
    return pose;
}

void motion_step(struct motion *motion)
{
    if (motion_is_at_rest(motion)) {
        motion->begun_at = motion->run->start + motion->offset;
        motion->offset += PERIOD;
        motion->from = motion->to;
        motion->to = choose_next(motion);
    }
    motion->step = (motion->step + 1) % STEPS;
    double left = motion_is_at_rest(motion) ? 0 : 1 - (double)motion->step / STEPS;
    struct pose from = motion->from;
    struct pose to = motion->to;
    motion->view =
        view_of(motion, (struct pose){to.x + left * (from.x - to.x), to.y + left * (from.y - to.y),
                                      to.zoom + left * (from.zoom - to.zoom)});
}

Pwr__Viewport motion_viewport(const struct motion *motion, uint32_t sequence)
{
    Pwr__Viewport viewport = pwr_viewport_of_view(&motion->view, sequence);
    if (motion_is_at_rest(motion))
        return viewport;
    viewport.gesture = motion->from.zoom != motion->to.zoom;
    if (!viewport.gesture) {
        struct pwr_view from = view_of(motion, motion->from);
        struct pwr_view to = view_of(motion, motion->to);
        float per_second = (float)G_USEC_PER_SEC / (STEPS * STEP_TIME);
        viewport.velocity_x = (float)(to.left - from.left) * per_second;
        viewport.velocity_y = (float)(to.top - from.top) * per_second;
    }
    return viewport;
}
