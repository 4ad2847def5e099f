/* What the fuzzers share. Each defines the first two functions. */
#pragma once

#include "server/session/local_link.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls fuzz_add_seed with valid inputs. */
void fuzz_make_seeds(void);

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

void fuzz_add_seed(const void *data, size_t size);

/* The same, and unrefs `bytes`. */
void fuzz_take_seed(GBytes *bytes);

/* Adds the small files in a folder whose names have this ending. There may be no such folder. */
void fuzz_add_seed_files(const char *path, const char *ending);

/* A .pwr file that commits a random scene, and then adds to it. */
GBytes *fuzz_make_recording(uint32_t seed);

/* The envelopes of a recording, as a list that mutate.h reads; NULL if it is damaged. */
GByteArray *fuzz_list_envelopes(GBytes *recording);

/*
 * Gives `talk` a link to the session FUZZ_SESSION of a small server in this process, then draws a
 * corner of the scene, if there is one. Aborts if that cannot be stored and loaded again, or if
 * anything is still charged once the server has gone.
 */
#define FUZZ_SESSION "fuzz"
typedef void fuzz_client(struct pwr_hub *hub, struct pwr_link *link, GBytes *input,
                         struct pwr_error *error);
void fuzz_session(fuzz_client *talk, const uint8_t *data, size_t size);

/* Loads a stored scene, and draws a corner of it in the session FUZZ_SESSION. */
void fuzz_load(struct pwr_hub *hub, GBytes *file, struct pwr_error *error);
