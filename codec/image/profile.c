#include "codec/image/profile.h"

#include <glib.h>
#include <lcms2.h>
#include <math.h>
#include <string.h>

#include "codec/image/pixels.h"

/* A `struct pwr_profile *` is an lcms profile handle. */

static const struct pwr_chromaticities srgb_chromaticities = {
    {0.3127, 0.3290}, {0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}};

static bool has_srgb_curve(cmsHPROFILE profile, cmsTagSignature tag)
{
    const cmsToneCurve *curve = cmsReadTag(profile, tag);
    if (!curve)
        return false;
    for (int i = 1; i < 16; i++) {
        float encoded = (float)i / 16;
        float linear = powf((encoded + 0.055F) / 1.055F, 2.4F);
        if (fabsf(cmsEvalToneCurveFloat(curve, encoded) / linear - 1) > 0.02F)
            return false;
    }
    return true;
}

/* Most embedded profiles are one of many spellings of sRGB, and need no transform. */
static bool is_srgb(cmsHPROFILE profile)
{
    static const struct {
        cmsTagSignature colorant, curve;
        cmsCIEXYZ expected; /* adapted to D50 */
    } channels[] = {{cmsSigRedColorantTag, cmsSigRedTRCTag, {0.4361, 0.2225, 0.0139}},
                    {cmsSigGreenColorantTag, cmsSigGreenTRCTag, {0.3851, 0.7169, 0.0971}},
                    {cmsSigBlueColorantTag, cmsSigBlueTRCTag, {0.1431, 0.0606, 0.7141}}};
    for (size_t i = 0; i < G_N_ELEMENTS(channels); i++) {
        const cmsCIEXYZ *actual = cmsReadTag(profile, channels[i].colorant);
        const cmsCIEXYZ *expected = &channels[i].expected;
        if (!actual || !has_srgb_curve(profile, channels[i].curve))
            return false;
        if (fabs(actual->X - expected->X) + fabs(actual->Y - expected->Y) +
                fabs(actual->Z - expected->Z) >
            0.002)
            return false;
    }
    return true;
}

struct pwr_profile *pwr_profile_from_icc(const void *bytes, size_t size)
{
    cmsHPROFILE profile = cmsOpenProfileFromMem(bytes, (cmsUInt32Number)size);
    if (profile && is_srgb(profile))
        g_clear_pointer(&profile, cmsCloseProfile);
    return profile;
}

static bool is_near(const double a[2], const double b[2])
{
    return fabs(a[0] - b[0]) + fabs(a[1] - b[1]) < 0.002;
}

struct pwr_profile *pwr_profile_from_gamma(double exponent,
                                           const struct pwr_chromaticities *chromaticities)
{
    const struct pwr_chromaticities *srgb = &srgb_chromaticities;
    const struct pwr_chromaticities *xy = chromaticities ? chromaticities : srgb;
    /* This is how the PNG specification has sRGB files describe themselves to old readers. */
    if (fabs(exponent - 2.2) < 0.05 && is_near(xy->white, srgb->white) &&
        is_near(xy->red, srgb->red) && is_near(xy->green, srgb->green) &&
        is_near(xy->blue, srgb->blue))
        return NULL;

    cmsToneCurve *curve = cmsBuildGamma(NULL, exponent);
    cmsHPROFILE profile = cmsCreateRGBProfile(&(cmsCIExyY){xy->white[0], xy->white[1], 1},
                                              &(cmsCIExyYTRIPLE){{xy->red[0], xy->red[1], 1},
                                                                 {xy->green[0], xy->green[1], 1},
                                                                 {xy->blue[0], xy->blue[1], 1}},
                                              (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

void pwr_profile_destroy(struct pwr_profile *profile)
{
    if (profile)
        cmsCloseProfile(profile);
}

/* The lcms format that reads the colour from `layout` and skips the rest; 0 if there is none. */
static cmsUInt32Number input_format(cmsHPROFILE profile, enum pwr_sample_layout layout)
{
    cmsColorSpaceSignature space = cmsGetColorSpace(profile);
    if (layout == PWR_SAMPLES_INVERTED_CMYK8)
        return space == cmsSigCmykData ? TYPE_CMYK_8_REV : 0;
    bool wide = layout == PWR_SAMPLES_RGBA16;
    if (space == cmsSigGrayData)
        return (wide ? TYPE_GRAY_16 : TYPE_GRAY_8) | EXTRA_SH(3);
    if (space == cmsSigRgbData)
        return wide ? TYPE_RGBA_16 : TYPE_RGBA_8;
    return 0;
}

static cmsHTRANSFORM create_transform(cmsHPROFILE profile, enum pwr_sample_layout layout)
{
    cmsUInt32Number format = profile ? input_format(profile, layout) : 0;
    if (!format)
        return NULL;
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    /* Without these, lcms samples a coarse table, which is far off in the darks of linear data. */
    cmsUInt32Number flags = T_COLORSPACE(format) == PT_GRAY ? cmsFLAGS_NOOPTIMIZE
                            : layout == PWR_SAMPLES_RGBA16  ? cmsFLAGS_CLUT_POST_LINEARIZATION
                                                            : 0;
    cmsHTRANSFORM transform =
        cmsCreateTransform(profile, format, srgb, TYPE_RGBA_8, INTENT_PERCEPTUAL, flags);
    cmsCloseProfile(srgb);
    return transform;
}

/* Takes the samples to be sRGB already. Ink multiplies, as in browsers. */
static void convert_plainly(enum pwr_sample_layout layout, const void *samples, uint32_t *pixels,
                            size_t count)
{
    const uint8_t *narrow = samples;
    const uint16_t *wide = samples;
    uint8_t *channels = (uint8_t *)pixels;
    if (layout == PWR_SAMPLES_RGBA16) {
        for (size_t i = 0; i < 4 * count; i++)
            channels[i] = (uint8_t)((wide[i] + 128) / 257);
    } else if (narrow != channels) {
        memcpy(channels, narrow, 4 * count);
    }
    if (layout == PWR_SAMPLES_INVERTED_CMYK8)
        pwr_pixels_premultiply(pixels, count);
}

void pwr_profile_convert(const struct pwr_profile *profile, enum pwr_sample_layout layout,
                         const void *samples, uint32_t *pixels, size_t count)
{
    cmsHTRANSFORM transform = create_transform((cmsHPROFILE)profile, layout);
    bool ink = layout == PWR_SAMPLES_INVERTED_CMYK8;
    size_t sample_size = layout == PWR_SAMPLES_RGBA16 ? 8 : 4;

    const size_t batch = 4096; /* stays in the cache through the steps below */
    for (size_t start = 0; start < count; start += batch) {
        size_t length = MIN(batch, count - start);
        const uint8_t *source = (const uint8_t *)samples + start * sample_size;
        /* A transform leaves the fourth byte as this step wrote it. */
        if (!transform || !ink)
            convert_plainly(layout, source, pixels + start, length);
        if (transform)
            cmsDoTransform(transform, source, pixels + start, (cmsUInt32Number)length);
        for (size_t i = 0; ink && i < length; i++)
            pixels[start + i] |= PWR_PIXEL_OPAQUE;
        pwr_pixels_premultiply(pixels + start, length);
    }
    if (transform)
        cmsDeleteTransform(transform);
}
