#include <string.h>

#include "codec/image/decoder.h"

enum {
    TIFF_HEADER_SIZE = 8,
    ENTRY_SIZE = 12,
    ENTRY_VALUE_OFFSET = 8,
    TAG_ORIENTATION = 0x0112,
    TYPE_LONG = 4,
};

static uint32_t read_integer(const uint8_t *bytes, int size, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

int pwr_exif_orientation(const uint8_t *bytes, size_t size)
{
    if (size >= sizeof PWR_EXIF_SIGNATURE &&
        memcmp(bytes, PWR_EXIF_SIGNATURE, sizeof PWR_EXIF_SIGNATURE) == 0) {
        bytes += sizeof PWR_EXIF_SIGNATURE;
        size -= sizeof PWR_EXIF_SIGNATURE;
    }
    if (size < TIFF_HEADER_SIZE)
        return 1;
    bool big_endian = bytes[0] == 'M';
    size_t at = read_integer(bytes + 4, 4, big_endian);
    if (at > size - 2)
        return 1;

    uint32_t count = read_integer(bytes + at, 2, big_endian);
    for (at += 2; count > 0 && size - at >= ENTRY_SIZE; count--, at += ENTRY_SIZE) {
        if (read_integer(bytes + at, 2, big_endian) != TAG_ORIENTATION)
            continue;
        int value_size = read_integer(bytes + at + 2, 2, big_endian) == TYPE_LONG ? 4 : 2;
        uint32_t value = read_integer(bytes + at + ENTRY_VALUE_OFFSET, value_size, big_endian);
        return value >= 1 && value <= 8 ? (int)value : 1;
    }
    return 1;
}
