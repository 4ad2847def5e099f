/*
 * One page of the list of scenes. It reads only the names of the other pages' files. Any thread,
 * but only one at a time.
 */
#pragma once

#include "server/access/grant.h"
#include "server/storage/folder.h"

struct pwr_scene_query {
    const struct pwr_grant *grant; /* only the names that it may view */
    const char *filter;            /* only the names that contain it, in any case; may be NULL */
    const char *after;             /* only the names that sort after it; may be NULL */
    size_t limit;                  /* 0 for all */
};

struct pwr_scene_entry {
    const char *name;
    struct pwr_file_version version;      /* zeroed if it has no file */
    struct pwr_recording_trailer trailer; /* zeroed if the file is damaged */
    bool damaged;
};

struct pwr_scene_list {
    /* Of struct pwr_scene_entry, by name: whatever the case, and with numbers by their value. */
    GArray *entries;
    size_t total;     /* of the names that the grant and the filter allow, on all pages */
    const char *next; /* the next page's `after`, or NULL if this is the last */

    /* The rest is private. */
    struct pwr_grant grant;
    char *filter, *after;
    size_t limit;
    GPtrArray *names;
};

/* Copies the query. */
void pwr_scene_list_init(struct pwr_scene_list *list, const struct pwr_scene_query *query);
void pwr_scene_list_finish(struct pwr_scene_list *list);

/* Before it is filled: a scene that may have no file. */
void pwr_scene_list_add(struct pwr_scene_list *list, const char *name);

/* `folder` may be NULL. Otherwise this may block on the disk. */
bool pwr_scene_list_fill(struct pwr_scene_list *list, const struct pwr_folder *folder,
                         struct pwr_error *error);
