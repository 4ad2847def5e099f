/* What the fuzzers share. Each defines the first two functions. */
#pragma once

#include "server/session/local_link.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls fuzz_add_seed with valid inputs. */
void fuzz_make_seeds(void);

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);

void fuzz_add_seed(const void *data, size_t size);

/* Adds the small files in a folder whose names have this ending. There may be no such folder. */
void fuzz_add_seed_files(const char *path, const char *ending);

/* A .pwr file that commits one random scene. */
GBytes *fuzz_make_recording(uint32_t seed);

/*
 * Gives `produce` a link to a session of a small server in this process, then draws a corner of the
 * scene, if there is one. Aborts if that cannot be stored and loaded again, or if anything is still
 * charged once the server has gone.
 */
typedef void fuzz_producer(struct pwr_link *link, GBytes *input, struct pwr_error *error);
void fuzz_session(fuzz_producer *produce, const uint8_t *data, size_t size);
