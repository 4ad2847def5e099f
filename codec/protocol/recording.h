/* The .pwr file: a versioned header, and a producer's envelopes with their times. */
#pragma once

#include <stdio.h>

#include "codec/protocol/link.h"

/* A link that writes the envelopes to `file`, which it borrows. */
struct pwr_link *pwr_recorder_create(FILE *file);

/* Marks the end. A file without that mark counts as truncated. */
bool pwr_recorder_end(struct pwr_link *recorder, struct pwr_error *error);

/* The size of a stored scene, in scene units, which a list can show without playing the file. */
struct pwr_recording_trailer {
    double width, height;
};

/* Ends a stored scene instead: with `trailer`, and a checksum of the whole file. */
bool pwr_recorder_end_with_trailer(struct pwr_link *recorder, struct pwr_recording_trailer trailer,
                                   struct pwr_error *error);

/* Reads a file's last bytes, without checking the sum. False if the file has no trailer. */
#define PWR_RECORDING_TAIL_SIZE 56
bool pwr_recording_trailer_read(struct pwr_recording_trailer *trailer,
                                const uint8_t tail[PWR_RECORDING_TAIL_SIZE]);

/* Immutable, so any number of threads may play one. */
struct pwr_recording;

/* Enough of a file's start to tell whether it is a recording. */
#define PWR_RECORDING_MAGIC_SIZE 8
bool pwr_recording_has_magic(const void *data, size_t size);

/* Retains `file`. Checks its length and any checksum, so that a damaged one never plays. */
struct pwr_recording *pwr_recording_open(GBytes *file, struct pwr_error *error);
void pwr_recording_close(struct pwr_recording *recording);

size_t pwr_recording_length(const struct pwr_recording *recording);

/* Returns the encoded ClientEnvelope at `index`, for the caller to unref, and gives its time. */
GBytes *pwr_recording_envelope(const struct pwr_recording *recording, size_t index,
                               uint64_t *microseconds);

/* Unpacks such an envelope, and checks that it holds commands. */
struct pwr_unpacked *pwr_recording_unpack(GBytes *bytes, struct pwr_error *error);
