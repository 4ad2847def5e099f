/* A .pwr file under way. It is written under a temporary name, so a failure harms no older file. */
#pragma once

#include "client/producer/producer.h"

struct pwr_recording_file;

struct pwr_recording_file *pwr_recording_file_create(const char *path, struct pwr_error *error);

/* Borrowed. */
struct pwr_producer *pwr_recording_file_producer(const struct pwr_recording_file *file);

/* Ends the file, and gives it its name. */
bool pwr_recording_file_publish(struct pwr_recording_file *file, struct pwr_error *error);

/* Deletes a file that was not published. Accepts NULL. */
void pwr_recording_file_destroy(struct pwr_recording_file *file);
