/* The arrays of an npz file, and SciPy's way of keeping a sparse matrix in them. */
#ifndef TOPS_IO_NPZ_H
#define TOPS_IO_NPZ_H

#include "io/npy.h"

typedef struct {
    tops_text name; /* without ".npy" */
    npy_array array;
} npz_member;

/* A column of members, which owns their arrays and borrows their names. */
typedef struct {
    column list;
} npz_members;

void npz_members_free(npz_members *members);

#define GROWING_MEMBERS __attribute__((cleanup(npz_members_free)))

/* Shares the array. */
tops_status npz_add(npz_members *members, tops_text name, npy_array array, tops_error *err);

static inline int64_t npz_count(const npz_members *members)
{
    return members->list.size / (int64_t)sizeof(npz_member);
}

static inline const npz_member *npz_at(const npz_members *members, int64_t place)
{
    return (const npz_member *)members->list.data + place;
}

/* Whether the members are those of scipy.sparse.save_npz, and no others. */
bool scipy_is_sparse(const npz_members *members);

/* The members are on the CPU, and so is the result. It may use them up. */
tops_status scipy_to_sparse(npz_members *members, tops_sparse **out, tops_error *err);

tops_status scipy_from_sparse(const tops_sparse *s, npz_members *members, tops_error *err);

#endif
