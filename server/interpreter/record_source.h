/*
 * What a record was made from: its ops as they arrived, and the objects that their ids meant. With
 * it, a live scene can be written out again after its producer and its ids are gone.
 */
#pragma once

#include "codec/paint/wire/reader.h"
#include "codec/scene/scene.h"

struct pwr_source_chunk {
    GBytes *ops;            /* whole ones */
    bool uses_resource_ids; /* any but those of records, so its bytes suit only its connection */
};

/* A counted object. One thread at a time fills it; it is immutable once its record has it. */
struct pwr_record_source {
    struct pwr_object object;
    GArray *chunks;       /* of struct pwr_source_chunk */
    GHashTable *bindings; /* by kind and id; NULL while there are none */
    uint32_t depth; /* the longest chain of records below it; releasing it recurses that deep */
    uint32_t id;    /* the record's */
    uint32_t ended; /* how many records had ended before it, which include all that it names */
    size_t working_bytes; /* that it, or an entry that it names, takes only while it arrives */
};

struct pwr_record_source *pwr_record_source_create(struct pwr_budget *budget,
                                                   struct pwr_error *error);

bool pwr_record_source_add_ops(struct pwr_record_source *source, const uint8_t *ops, size_t size,
                               struct pwr_error *error);

/* Notes that the chunk that was added last names an id of this kind, or gives one a meaning. */
void pwr_record_source_note_id(struct pwr_record_source *source, enum pwr_entry_kind kind);

/* Retains `object`. Fails if the id has meant another object in the same record. */
bool pwr_record_source_bind(struct pwr_record_source *source, enum pwr_entry_kind kind, uint32_t id,
                            const void *object, struct pwr_error *error);

/* Completes `working_bytes`, once the record has been built. */
void pwr_record_source_measure(struct pwr_record_source *source, const struct pwr_record *record);

/* Each record that the scene's layers name, directly or not, once. They are borrowed. */
GPtrArray *pwr_scene_list_records(const struct pwr_scene *scene);

/* As pwr_record_bytes, for the source and the objects that its ids meant. */
size_t pwr_record_source_bytes(const struct pwr_record_source *source, GHashTable *counted);

/* Reads one chunk's ops again. The records that they link to have sources too. */
bool pwr_record_source_visit(const struct pwr_record_source *source,
                             const struct pwr_source_chunk *chunk, const struct pwr_limits *limits,
                             pwr_op_visitor *visit, void *user, struct pwr_error *error);
