/* The store: any item as a tree of JSON nodes over the tensors of a safetensors file.
 * docs/store.md defines the layout, which no change may break. */
#ifndef TOPS_IO_STORE_H
#define TOPS_IO_STORE_H

#include "io/bundle.h"
#include "io/safetensors.h"

enum { STORE_VERSION = 1 };

#define STORE_VERSION_KEY "tensorops.version"
#define STORE_VALUE_KEY "tensorops.value"

/* ---- What a type of value uses to be saved ---- */

typedef struct {
    safetensors *file;
    column path; /* the keys that lead to the item in hand, joined by dots, for naming tensors */
} store_saver;

/* Adds a tensor to the file as a part of the item in hand, and gives its name as a JSON string.
 * A NULL part is the whole item. */
tops_status store_add_tensor(store_saver *saver, const char *part, const tops_tensor *x,
                             json_t **name, tops_error *err);

/* The same, putting the name in the node under the key `part`. */
tops_status store_put(store_saver *saver, json_t *node, const char *part, const tops_tensor *x,
                      tops_error *err);

/* ---- What it uses to be loaded ---- */

typedef struct {
    safetensors *file;
    tops_bundle *bundle;
    tops_device device;
    int64_t items;
} store_loader;

/* Takes from the file the tensor of that name, moved to the device. Each is taken once, so that a
 * small file cannot ask for much work. Messages call the name `part`. */
tops_status store_take_tensor(store_loader *loader, const json_t *name, const char *part,
                              tops_device device, tops_tensor **out, tops_error *err);

/* The same, for the name that the node has under the key `part`. */
tops_status store_take(store_loader *loader, const json_t *node, const char *part,
                       tops_device device, tops_tensor **out, tops_error *err);

/* ---- The types ---- */

typedef struct {
    const char *name; /* a node's "type" */
    tops_item_type item;
    tops_status (*save)(store_saver *saver, const void *value, json_t *node, tops_error *err);
    /* Trusts nothing. `out` is the address of a handle. */
    tops_status (*load)(store_loader *loader, const json_t *node, void *out, tops_error *err);
} store_type;

/* The last has no name. */
extern const store_type store_types[];

#endif
