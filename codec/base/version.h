#pragma once

/* The release, as `paintwire --version` prints it. */
const char *pwr_version(void);
