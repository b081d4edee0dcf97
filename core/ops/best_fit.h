/* Packing items into bins by best fit. Each choice depends on the last, so it runs on the host. */
#ifndef TOPS_OPS_BEST_FIT_H
#define TOPS_OPS_BEST_FIT_H

#include "tensor.h"

/* Puts each item in turn into the first of the fullest bins with room for it, or else a new one.
 * The sizes never rise, and are from 1 to `capacity`. Writes each item's bin, and counts the bins.
 * It takes time in count * log(bins), whatever the capacity. */
tops_status best_fit(id_array sizes, int64_t count, int64_t capacity, id_array item_bins,
                     int64_t *bins, tops_error *err);

#endif
