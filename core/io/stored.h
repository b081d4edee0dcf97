/* Arrays as binary formats store them, which is not always as a value holds them. */
#ifndef TOPS_IO_STORED_H
#define TOPS_IO_STORED_H

#include "io/reader.h"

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

#endif
