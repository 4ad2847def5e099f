#include "codec/base/version.h"

const char *pwr_version(void)
{
    return PAINTWIRE_VERSION;
}
