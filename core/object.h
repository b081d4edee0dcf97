/* Counted ownership, the same for every type of value.
 *
 * A function borrows its arguments, and whoever receives an `out` owns it. Keep what you own in an
 * OWNED variable, which releases it on every way out of the scope, and hand it on with MOVE. */
#ifndef TOPS_OBJECT_H
#define TOPS_OBJECT_H

#include "error.h"

#include <stdatomic.h>
#include <string.h>

/* The first member of every value. */
typedef struct {
    atomic_llong references;
    size_t bytes;
    void (*clear)(void *self); /* releases what the value holds, which may be only partly set */
} object;

/* Points `*out`, a pointer of any type, at a zeroed value of `bytes` with one reference. */
tops_status object_new(size_t bytes, void (*clear)(void *self), void *out, tops_error *err);

/* The bytes of all live values, without the memory that their tensors hold on a device. */
int64_t object_bytes_held(void);

static inline void *slot_take(void *slot)
{
    void *value, *none = NULL;
    memcpy(&value, slot, sizeof value);
    memcpy(slot, &none, sizeof none);
    return value;
}

static inline void slot_release(void *slot)
{
    tops_release(slot_take(slot));
}

#define OWNED __attribute__((cleanup(slot_release)))
#define MOVE(variable) ((__typeof__(variable))slot_take(&(variable)))

/* The last step of a function: hand over what it owns, or a new reference to what it borrows. */
#define GIVE(out, variable) (*(out) = MOVE(variable), TOPS_OK)
#define SHARE(out, value) (*(out) = tops_retain(value), TOPS_OK)

/* Gives an owning variable the value of another, releasing what it held. */
#define REPLACE(variable, other)                                                                   \
    do {                                                                                           \
        tops_release(variable);                                                                    \
        (variable) = MOVE(other);                                                                  \
    } while (0)

#endif
