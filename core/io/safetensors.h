/* The safetensors container: named tensors and metadata, with no meaning given to either. */
#ifndef TOPS_IO_SAFETENSORS_H
#define TOPS_IO_SAFETENSORS_H

#include "io/json.h"
#include "io/writer.h"

enum { SAFETENSORS_MAX_HEADER_BYTES = 100000000 };

#define SAFETENSORS_METADATA_KEY "__metadata__"

typedef struct {
    const char *name;    /* a key of the header */
    tops_tensor *tensor; /* once read, on the CPU */
    int64_t begin, end;  /* of its bytes, counted from the end of the header */
} safetensor;

typedef struct {
    object object;
    json_t *header;     /* in a file to be saved, the tensors have only their names there */
    json_t *metadata;   /* strings by name, within the header; a file may have none */
    json_t *places;     /* of each tensor among `tensors`, by name */
    int64_t name_bytes; /* of those added */
    column tensors;     /* of safetensor */
} safetensors;

static inline int64_t safetensors_count(const safetensors *file)
{
    return file->tensors.size / (int64_t)sizeof(safetensor);
}

static inline safetensor *safetensors_at(const safetensors *file, int64_t place)
{
    return (safetensor *)file->tensors.data + place;
}

/* ---- Reading: two steps, so that the metadata can be judged before the data is read ---- */

tops_status safetensors_read_header(reader *in, safetensors **out, tops_error *err);
tops_status safetensors_read_tensors(reader *in, safetensors *file, tops_error *err);

/* NULL if there is none of that name. */
safetensor *safetensors_find(const safetensors *file, tops_text name);

/* ---- Writing ---- */

tops_status safetensors_new(safetensors **out, tops_error *err);

/* Shares x, under the name that is wanted or, if that is taken, one like it; and gives the name. */
tops_status safetensors_add(safetensors *file, const char *wanted, const tops_tensor *x,
                            const char **name, tops_error *err);

/* Sets metadata to the JSON text of a value. */
tops_status safetensors_note(safetensors *file, const char *key, const json_t *value,
                             tops_error *err);

/* Parses such metadata, or gives NULL if there is none. */
tops_status safetensors_noted(const safetensors *file, const char *key, json_t **value,
                              tops_error *err);

tops_status safetensors_save(safetensors *file, const char *path, tops_error *err);

#endif
