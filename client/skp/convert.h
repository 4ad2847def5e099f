/*
 * Converts a stream of captured pages, such as the frames of a live one. A font, an image or a
 * whole picture that recurs is read and sent once. docs/reference/capture.md has the stream's
 * format.
 */
#pragma once

#include <stdio.h>

#include "codec/base/error.h"

/* Writes a relocatable recording, with a commit for each page, until `input` ends. */
bool pwr_convert_pages(FILE *input, FILE *output, struct pwr_error *error);
