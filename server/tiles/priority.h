/* How urgent a tile is, and the order of this folder's tasks within a session. */
#pragma once

enum pwr_bin {
    PWR_BIN_NOW,        /* visible */
    PWR_BIN_SOON,       /* in the skewport or the border */
    PWR_BIN_EVENTUALLY, /* in the interest area */
    PWR_BIN_COUNT,
};

/* Task priorities. A tile's is that of its bin, plus its place in a viewer's queue. */
enum {
    PWR_PRIORITY_DAMAGE = 0,
    PWR_PRIORITY_MASKS = 0,   /* tiles that are ready wait for them */
    PWR_PRIORITY_PREVIEW = 0, /* likewise */
    PWR_PRIORITY_NOW = 1,
    PWR_PRIORITY_SLOW_IMAGE = 1 << 24, /* after the visible tiles that go without it */
    PWR_PRIORITY_EXPORT = 2 << 24,
    PWR_PRIORITY_SOON = 3 << 24,
    PWR_PRIORITY_EVENTUALLY = 4 << 24,
};
