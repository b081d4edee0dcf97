/* Arrays as binary formats store them, which is not always as a value holds them. */
#ifndef TOPS_IO_STORED_H
#define TOPS_IO_STORED_H

#include "io/reader.h"
#include "offsets.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read as little-endian memory");

typedef enum { FLOAT8_NONE, FLOAT8_E4M3, FLOAT8_E5M2 } float8_kind;

typedef struct {
    tops_dtype dtype; /* for uint16, uint32 and uint64, the signed dtype of the same size */
    bool is_unsigned; /* of those three only */
    bool big_endian;
    float8_kind float8; /* with the dtype uint8 */
} stored_type;

/* Reads a CPU tensor. uint16 becomes int32; uint32 and uint64 become int64, if that holds them;
 * float8 becomes float16. */
tops_status stored_read(reader *in, stored_type type, const tops_shape *shape, tops_tensor **out,
                        tops_error *err);

/* These do as offsets_from_bounds and tops_sparse_csr do, for CPU tensors that a file gave and that
 * nothing else will write. Ids that need no mending, as nearly always, are kept with no copy. */
tops_status stored_offsets(tops_tensor *bounds, const char *name, int64_t total,
                           tops_index_dtype index_dtype, offsets **out, tops_error *err);
tops_status stored_csr(tops_tensor *crows, tops_tensor *cols, const tops_tensor *values,
                       const tops_shape *shape, tops_duplicates duplicates, tops_sparse **out,
                       tops_error *err);

#endif
