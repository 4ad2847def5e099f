#include "client/skp/color/color_space.h"

#include <lcms2.h>
#include <string.h>

#define SRGB_CURVE 2.4F, 1 / 1.055F, 0.055F / 1.055F, 1 / 12.92F, 0.04045F, 0, 0
#define POWER_CURVE(exponent) exponent, 1, 0, 0, 0, 0, 0
#define SRGB_X 0.436065674F, 0.385147095F, 0.143066406F
#define SRGB_Y 0.222488403F, 0.716873169F, 0.060607910F
#define SRGB_Z 0.013916016F, 0.097076416F, 0.714096069F

const struct pwr_skp_rgb_space pwr_skp_srgb = {SRGB_CURVE, {{SRGB_X}, {SRGB_Y}, {SRGB_Z}}};
const struct pwr_skp_rgb_space pwr_skp_linear_srgb = {POWER_CURVE(1),
                                                      {{SRGB_X}, {SRGB_Y}, {SRGB_Z}}};

static const struct pwr_skp_rgb_space xyz = {POWER_CURVE(1), {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const struct pwr_skp_rgb_space display_p3 = {SRGB_CURVE,
                                                    {{0.515102F, 0.291965F, 0.157153F},
                                                     {0.241182F, 0.692236F, 0.066582F},
                                                     {-0.001049F, 0.041882F, 0.784378F}}};
#define REC2020_CURVE 2.22222F, 0.909672F, 0.0903276F, 0.222222F, 0.0812429F, 0, 0
static const struct pwr_skp_rgb_space rec2020 = {REC2020_CURVE,
                                                 {{0.673459F, 0.165661F, 0.125100F},
                                                  {0.279033F, 0.675338F, 0.045629F},
                                                  {-0.001931F, 0.029979F, 0.797162F}}};
static const struct pwr_skp_rgb_space prophoto = {
    POWER_CURVE(1.8F),
    {{0.797675F, 0.135192F, 0.031353F}, {0.288040F, 0.711874F, 0.000086F}, {0, 0, 0.825210F}}};
static const struct pwr_skp_rgb_space a98 = {POWER_CURVE(2.2F),
                                             {{0.60974F, 0.20528F, 0.14919F},
                                              {0.31111F, 0.62567F, 0.06322F},
                                              {0.01947F, 0.06087F, 0.74457F}}};

static const float linear_srgb_to_cones[3][3] = {{0.4122214708F, 0.5363325363F, 0.0514459929F},
                                                 {0.2119034982F, 0.6806995451F, 0.1073969566F},
                                                 {0.0883024619F, 0.2817188376F, 0.6299787005F}};
static const float cones_to_oklab[3][3] = {{0.2104542553F, 0.7936177850F, -0.0040720468F},
                                           {1.9779984951F, -2.4285922050F, 0.4505937099F},
                                           {0.0259040371F, 0.7827717662F, -0.8086757660F}};

enum model {
    RGB,
    LAB,
    OKLAB,
    HSL,
    HWB
};

/* Each space is a model over an RGB space. */
static const struct {
    const struct pwr_skp_rgb_space *base;
    enum model model;
    double grey_chroma; /* if not 0, the space is the polar form of its model */
} spaces[PWR_SKP_INTERPOLATION_COUNT] = {
    [PWR_SKP_DESTINATION] = {&pwr_skp_srgb, RGB, 0},
    [PWR_SKP_LINEAR_SRGB] = {&pwr_skp_linear_srgb, RGB, 0},
    [PWR_SKP_LAB] = {&xyz, LAB, 0},
    [PWR_SKP_OKLAB] = {&pwr_skp_linear_srgb, OKLAB, 0},
    [PWR_SKP_LCH] = {&xyz, LAB, 0.05},
    [PWR_SKP_OKLCH] = {&pwr_skp_linear_srgb, OKLAB, 1e-5},
    [PWR_SKP_SRGB] = {&pwr_skp_srgb, RGB, 0},
    [PWR_SKP_HSL] = {&pwr_skp_srgb, HSL, 0},
    [PWR_SKP_HWB] = {&pwr_skp_srgb, HWB, 0},
    [PWR_SKP_DISPLAY_P3] = {&display_p3, RGB, 0},
    [PWR_SKP_REC2020] = {&rec2020, RGB, 0},
    [PWR_SKP_PROPHOTO] = {&prophoto, RGB, 0},
    [PWR_SKP_A98] = {&a98, RGB, 0},
};

struct pwr_skp_rgb_space pwr_skp_read_rgb_space(struct pwr_skp_reader *reader)
{
    struct pwr_skp_reader data = pwr_skp_take_array(reader);
    struct pwr_skp_rgb_space space;
    pwr_skp_read_word(&data); /* version */
    pwr_skp_read(&data, &space, sizeof space);
    if (!(space.g > 0)) /* Skia's mark for the curves of high dynamic range */
        pwr_skp_refuse(reader->importer, "a PQ or HLG colour space");
    return space;
}

bool pwr_skp_rgb_space_equal(const struct pwr_skp_rgb_space *a, const struct pwr_skp_rgb_space *b)
{
    float values[2][sizeof *a / sizeof(float)];
    memcpy(values[0], a, sizeof *a);
    memcpy(values[1], b, sizeof *b);
    for (size_t i = 0; i < G_N_ELEMENTS(values[0]); i++) {
        if (!(fabsf(values[0][i] - values[1][i]) < 0.001F))
            return false;
    }
    return true;
}

bool pwr_skp_interpolation_is_polar(enum pwr_skp_interpolation space)
{
    return spaces[space].grey_chroma > 0 || spaces[space].model >= HSL;
}

static void multiply(const float matrix[3][3], double color[3])
{
    double x = color[0];
    double y = color[1];
    double z = color[2];
    for (int row = 0; row < 3; row++)
        color[row] = matrix[row][0] * x + matrix[row][1] * y + matrix[row][2] * z;
}

/* The inverse of `multiply`, by cofactors. */
static void divide(const float m[3][3], double color[3])
{
    double result[3] = {0};
    double determinant = 0;
    for (int row = 0; row < 3; row++) {
        const float *next = m[(row + 1) % 3];
        const float *last = m[(row + 2) % 3];
        for (int column = 0; column < 3; column++) {
            int right = (column + 1) % 3;
            int left = (column + 2) % 3;
            double cofactor = (double)next[right] * last[left] - (double)next[left] * last[right];
            result[column] += cofactor * color[row];
            determinant += row == 0 ? cofactor * m[0][column] : 0;
        }
    }
    for (int i = 0; i < 3; i++)
        color[i] = result[i] / determinant;
}

static void convert_rgb(const struct pwr_skp_rgb_space *from, const struct pwr_skp_rgb_space *to,
                        double color[3])
{
    if (pwr_skp_rgb_space_equal(from, to))
        return;
    for (int i = 0; i < 3; i++) {
        double x = fabs(color[i]);
        x = x < from->d ? from->c * x + from->f : pow(from->a * x + from->b, from->g) + from->e;
        color[i] = copysign(x, color[i]);
    }
    multiply(from->to_xyz, color);
    divide(to->to_xyz, color);
    for (int i = 0; i < 3; i++) {
        double x = fabs(color[i]);
        x = x < to->c * to->d ? x / to->c : (pow(x, 1 / to->g) - to->b) / to->a;
        color[i] = copysign(x, color[i]);
    }
}

static void set(double color[3], double first, double second, double third)
{
    color[0] = first;
    color[1] = second;
    color[2] = third;
}

static void rgb_to_hexcone(enum model model, double color[3])
{
    double most = fmax(color[0], fmax(color[1], color[2]));
    double least = fmin(color[0], fmin(color[1], color[2]));
    int top = color[0] == most ? 0 : color[1] == most ? 1 : 2;
    bool grey = most - least < 1e-6;
    double hue =
        grey ? NAN
             : 120 * top + 60 * (color[(top + 1) % 3] - color[(top + 2) % 3]) / (most - least);
    double lightness = (most + least) / 2;
    double room = fmin(lightness, 1 - lightness);
    if (model == HWB)
        set(color, hue, least, 1 - most);
    else
        set(color, hue, room == 0 ? 0 : (most - lightness) / room, lightness);
}

static void hexcone_to_rgb(enum model model, double color[3])
{
    double most = 1 - color[2];
    double least = color[1];
    if (model == HSL) {
        double reach = color[1] * fmin(color[2], 1 - color[2]);
        most = color[2] + reach;
        least = color[2] - reach;
    } else if (least > most) {
        most = least = color[1] / (color[1] + color[2]);
    }
    double hue = color[0];
    for (int i = 0; i < 3; i++) {
        double distance = fabs(remainder(hue - 120 * i, 360));
        color[i] = least + (most - least) * CLAMP(2 - distance / 60, 0, 1);
    }
}

void pwr_skp_color_to_interpolation(const struct pwr_skp_rgb_space *from,
                                    enum pwr_skp_interpolation to, double color[3])
{
    convert_rgb(from, spaces[to].base, color);
    if (spaces[to].model == LAB) {
        cmsCIELab lab;
        cmsXYZ2Lab(NULL, &lab, &(cmsCIEXYZ){color[0], color[1], color[2]});
        set(color, lab.L, lab.a, lab.b);
    } else if (spaces[to].model == OKLAB) {
        multiply(linear_srgb_to_cones, color);
        set(color, cbrt(color[0]), cbrt(color[1]), cbrt(color[2]));
        multiply(cones_to_oklab, color);
    } else if (spaces[to].model != RGB) {
        rgb_to_hexcone(spaces[to].model, color);
    }
    if (spaces[to].grey_chroma > 0) {
        double chroma = hypot(color[1], color[2]);
        double hue =
            chroma <= spaces[to].grey_chroma ? NAN : atan2(color[2], color[1]) * 180 / M_PI;
        set(color, hue, chroma, color[0]);
    }
}

void pwr_skp_color_to_srgb(enum pwr_skp_interpolation from, double color[3])
{
    if (spaces[from].grey_chroma > 0) {
        double angle = color[0] * M_PI / 180;
        set(color, color[2], color[1] * cos(angle), color[1] * sin(angle));
    }
    if (spaces[from].model == LAB) {
        cmsCIEXYZ result;
        cmsLab2XYZ(NULL, &result, &(cmsCIELab){color[0], color[1], color[2]});
        set(color, result.X, result.Y, result.Z);
    } else if (spaces[from].model == OKLAB) {
        divide(cones_to_oklab, color);
        set(color, pow(color[0], 3), pow(color[1], 3), pow(color[2], 3));
        divide(linear_srgb_to_cones, color);
    } else if (spaces[from].model != RGB) {
        hexcone_to_rgb(spaces[from].model, color);
    }
    convert_rgb(spaces[from].base, &pwr_skp_srgb, color);
}
