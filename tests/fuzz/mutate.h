/* Mutations that know the structure of an input, and so get past its first checks. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* For data made of 32-bit numbers: puts an extreme in one, or else changes bytes. */
size_t mutate_words(uint8_t *data, size_t size, size_t max_size, GRand *random);

/* A list of client envelopes is a protobuf message in which each is a field. */
void envelope_list_append(GByteArray *list, GBytes *envelope);

/* Of GBytes. It ends at the first damage. */
GPtrArray *envelope_list_split(GBytes *list);

/* Adds, drops, repeats or changes one field, at any depth, and keeps the lengths right. */
GByteArray *envelope_list_mutate(GBytes *list, GRand *random);
