#include "tests/support/codec/color_profiles.h"

#include <lcms2.h>

static GBytes *save_profile(cmsHPROFILE profile)
{
    cmsUInt32Number size;
    cmsSaveProfileToMem(profile, NULL, &size);
    void *bytes = g_malloc(size);
    cmsSaveProfileToMem(profile, bytes, &size);
    cmsCloseProfile(profile);
    return g_bytes_new_take(bytes, size);
}

GBytes *make_srgb_profile(void)
{
    return save_profile(cmsCreate_sRGBProfile());
}

GBytes *make_linear_profile(bool grey)
{
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    const cmsCIExyY white = {0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries = {{0.15, 0.06, 1}, {0.30, 0.60, 1}, {0.64, 0.33, 1}};
    cmsHPROFILE profile =
        grey ? cmsCreateGrayProfile(cmsD50_xyY(), line)
             : cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){line, line, line});
    cmsFreeToneCurve(line);
    return save_profile(profile);
}

static int sample_press(const cmsUInt16Number ink[], cmsUInt16Number lab[], void *unused)
{
    (void)unused;
    double total = (ink[0] + ink[1] + ink[2] + ink[3]) / 65535.0;
    cmsFloat2LabEncoded(lab, &(cmsCIELab){100 - 25 * total, 0, 0});
    return true;
}

GBytes *make_press_profile(void)
{
    cmsHPROFILE press = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(press, 4.3);
    cmsSetDeviceClass(press, cmsSigOutputClass);
    cmsSetColorSpace(press, cmsSigCmykData);
    cmsSetPCS(press, cmsSigLabData);
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 2, 4, 3, NULL);
    cmsStageSampleCLut16bit(table, sample_press, NULL, 0);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 4, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, table);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsWriteTag(press, cmsSigAToB0Tag, pipeline);
    cmsPipelineFree(pipeline);
    return save_profile(press);
}
