/* The table of primitives that each kind of device provides.
 *
 * A primitive takes a job: pointers into the device's memory and sizes, any of which may be 0.
 * Pointers are aligned to their elements and no further. Work is queued in order, and a primitive
 * waits only when its job has a result in host memory. */
#ifndef TOPS_BACKEND_H
#define TOPS_BACKEND_H

#include "error.h"
#include "primitives/arithmetic.h"
#include "primitives/beam.h"
#include "primitives/entries.h"
#include "primitives/folds.h"
#include "primitives/generate.h"
#include "primitives/ids.h"
#include "primitives/map.h"
#include "primitives/moves.h"
#include "primitives/order.h"
#include "primitives/pairings.h"
#include "primitives/trees.h"

/* Raise this with any change to the table or to a job. */
enum { BACKEND_VERSION = 5 };

/* Each name has a `name_job` under primitives/, and a function in every backend. */
#define BACKEND_PRIMITIVES(X)                                                                      \
    X(fill)                                                                                        \
    X(copy_strided)                                                                                \
    X(copy_blocks)                                                                                 \
    X(pad_segments)                                                                                \
    X(copy_segments)                                                                               \
    X(gather_rows)                                                                                 \
    X(scatter_rows)                                                                                \
    X(map_ids)                                                                                     \
    X(summarize_ids)                                                                               \
    X(gather_spans)                                                                                \
    X(scan_lengths)                                                                                \
    X(expand_offsets)                                                                              \
    X(bound_ids)                                                                                   \
    X(count_ids)                                                                                   \
    X(sort_pairs)                                                                                  \
    X(survey_ranks)                                                                                \
    X(pack_ranks)                                                                                  \
    X(search_ranks)                                                                                \
    X(mark_nonzero)                                                                                \
    X(mark_runs)                                                                                   \
    X(place_marked)                                                                                \
    X(pack_keys)                                                                                   \
    X(spread_entries)                                                                              \
    X(convert)                                                                                     \
    X(generate)                                                                                    \
    X(map)                                                                                         \
    X(matmul)                                                                                      \
    X(reduce_segments)                                                                             \
    X(scan_segments)                                                                               \
    X(measure_product)                                                                             \
    X(multiply_sparse)                                                                             \
    X(dot_rows)                                                                                    \
    X(trace_roots)                                                                                 \
    X(list_ancestors)                                                                              \
    X(sum_patches)                                                                                 \
    X(add_rows)                                                                                    \
    X(sum_ancestors)                                                                               \
    X(search_beam)                                                                                 \
    X(tdm_child)

/* A GPU's kernels load narrower elements as aligned words, and discard what they do not need. So
 * whatever hands out memory that ends within a word gives the rest of that word a value. */
enum { GPU_WORD_BYTES = 4 };

typedef struct backend_table backend_table;

/* A device that has been opened. It lives as long as the process. */
typedef struct {
    const backend_table *backend;
    tops_device id;
    char name[16];         /* "cpu", "cuda", "cuda:1" */
    char description[160]; /* written by `open` */
    int64_t capacity;      /* the bytes of all its memory, also written by `open` */
    void *state;           /* the backend's own */
    int64_t used, peak;    /* atomic */
    /* The CPU's threaded memcpy, which the core lends to a GPU's backend. */
    void (*copy_on_host)(void *dst, const void *src, int64_t bytes);
} processor;

struct backend_table {
    int version;
    tops_status (*count_devices)(int *count, tops_error *err);
    tops_status (*open)(processor *on, tops_error *err);
    tops_status (*synchronize)(processor *on, tops_error *err);

    /* Memory is aligned to 16 bytes or more. NULL means that there is none, even after the cache
     * has been given back. Call these through processor_allocate and processor_release. */
    void *(*allocate)(processor *on, int64_t bytes);
    void (*release)(processor *on, void *memory, int64_t bytes);
    int64_t (*cached_bytes)(processor *on);

    /* Each is done with the host memory when it returns. */
    tops_status (*upload)(processor *on, void *dst, const void *host, int64_t bytes,
                          tops_error *err);
    tops_status (*download)(processor *on, void *host, const void *src, int64_t bytes,
                            tops_error *err);

    /* For sharing a GPU with other libraries; NULL on the CPU. `order_streams` makes the later work
     * of `then` wait for what `first` holds now. `synchronize_all` waits for their streams too. */
    void *(*stream)(processor *on);
    bool (*is_idle)(processor *on);
    tops_status (*order_streams)(processor *on, void *first, void *then, tops_error *err);
    tops_status (*synchronize_all)(processor *on, tops_error *err);

#define BACKEND_MEMBER(name)                                                                       \
    tops_status (*(name))(processor * on, const name##_job *job, tops_error *err);
    BACKEND_PRIMITIVES(BACKEND_MEMBER)
#undef BACKEND_MEMBER
};

/* Runs a primitive on a job given as designated initializers. */
#define RUN(on, name, ...) (on)->backend->name((on), &(name##_job){__VA_ARGS__}, err)

/* Counted memory, for tensors and for a backend's own scratch. `bytes` is positive. */
static inline tops_status processor_allocate(processor *on, int64_t bytes, void **memory,
                                             tops_error *err)
{
    *memory = on->backend->allocate(on, bytes);
    if (!*memory) {
        TRY(on->backend->synchronize(on, err)); /* a device that has failed is not a full one */
        return FAIL(TOPS_OUT_OF_MEMORY,
                    "out of memory on %s: asked for %" PRId64 " bytes with %" PRId64 " in use",
                    on->name, bytes, __atomic_load_n(&on->used, __ATOMIC_RELAXED));
    }
    int64_t used = __atomic_add_fetch(&on->used, bytes, __ATOMIC_RELAXED);
    int64_t peak = __atomic_load_n(&on->peak, __ATOMIC_RELAXED);
    while (used > peak && !__atomic_compare_exchange_n(&on->peak, &peak, used, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return TOPS_OK;
}

static inline void processor_release(processor *on, void *memory, int64_t bytes)
{
    on->backend->release(on, memory, bytes);
    __atomic_sub_fetch(&on->used, bytes, __ATOMIC_RELAXED);
}

#endif
