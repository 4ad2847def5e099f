/* The lattice and the random numbers are those that the Filter Effects specification fixes. */
#include "raster/prepare/filters/filter_window.h"

#define CHANNELS 4
#define MODULUS 2147483647
#define MULTIPLIER 16807

/* Doubled for each octave, a period must stay within an int. No wider lattice is stitched. */
#define MAX_PERIOD (INT32_MAX >> PWR_MAX_OCTAVES)

static uint32_t next_random(uint32_t *state)
{
    *state = (uint32_t)((uint64_t)*state * MULTIPLIER % MODULUS);
    return *state;
}

static uint32_t random_gradient(uint32_t *state)
{
    double x = (double)(next_random(state) % (2 * LATTICE_SIZE)) - LATTICE_SIZE;
    double y = (double)(next_random(state) % (2 * LATTICE_SIZE)) - LATTICE_SIZE;
    double length = MAX(sqrt(x * x + y * y), 1);
    const double half = UINT16_MAX / 2.0;
    return (uint32_t)((x / length + 1) * half + 0.5) | (uint32_t)((y / length + 1) * half + 0.5)
                                                           << 16;
}

static void write_lattice(union pwr_word *words, int32_t seed)
{
    uint32_t state =
        seed > 0 ? (uint32_t)MIN(seed, MODULUS - 1) : (uint32_t)(1 - seed % (MODULUS - 1));
    uint32_t gradients[CHANNELS][LATTICE_SIZE];
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int i = 0; i < LATTICE_SIZE; i++)
            gradients[channel][i] = random_gradient(&state);

    union pwr_word *shuffle = words + NOISE_SHUFFLE;
    for (int i = 0; i < LATTICE_SIZE; i++)
        shuffle[i].integer = i;
    for (int i = LATTICE_SIZE - 1; i > 0; i--) {
        uint32_t other = next_random(&state) % LATTICE_SIZE;
        union pwr_word held = shuffle[i];
        shuffle[i] = shuffle[other];
        shuffle[other] = held;
    }
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int i = 0; i < LATTICE_SIZE; i++)
            words[NOISE_GRADIENTS + channel * LATTICE_SIZE + i].bits =
                gradients[channel][shuffle[i].bits];
}

/* Moves `frequency` to the nearest that fits the tile a whole number of times, and returns that. */
static int32_t stitch(double *frequency, double tile)
{
    double cells = tile * *frequency;
    if (cells == 0 || cells > MAX_PERIOD)
        return 0;
    double whole = cells * cells < floor(cells) * ceil(cells) ? floor(cells) : ceil(cells);
    *frequency = whole / tile;
    return (int32_t)whole;
}

struct pwr_bitmap pwr_filter_turbulence(const struct pwr_filter_view *view,
                                        const struct pwr_image_filter *node, struct pwr_box box)
{
    const struct pwr_turbulence *noise = &node->turbulence;
    struct pwr_canvas *canvas = pwr_filter_view_canvas(view, box);
    struct pwr_command command = pwr_command_make(OP_SOURCE_TURBULENCE, 0, noise->octaves);
    command.flags = noise->fractal ? FLAG_FRACTAL : 0;
    canvas->needs_full_kernel = true;
    union pwr_word *words = pwr_canvas_payload(canvas, NOISE_WORDS, &command.a);
    write_lattice(words, noise->seed);

    double across = noise->frequency.x;
    double down = noise->frequency.y;
    words[NOISE_PERIOD_X].integer = stitch(&across, noise->tile.x);
    words[NOISE_PERIOD_Y].integer = stitch(&down, noise->tile.y);
    struct pwr_matrix to_filter = PWR_MATRIX_IDENTITY;
    pwr_matrix_invert(&view->from_filter, &to_filter);
    /* Skia samples half a unit further on. */
    struct pwr_matrix to_lattice =
        pwr_matrix_scaled(pwr_matrix_shifted(to_filter, 0.5, 0.5), across, down);
    pwr_matrix_write(words, &to_lattice);

    struct pwr_shading source = pwr_shading_single(command);
    pwr_canvas_paint(canvas, &source, pwr_canvas_bounds(canvas), NULL);
    return pwr_canvas_finish(canvas);
}
