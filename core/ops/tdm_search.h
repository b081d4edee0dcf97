/* What a search by the inner product and one by the caller's scores share. */
#ifndef TOPS_OPS_TDM_SEARCH_H
#define TOPS_OPS_TDM_SEARCH_H

#include "ops/ragged.h"
#include "ops/tree_index.h"

/* Checks k and the beam. Gives the beam to use, and the number of nodes in the widest layer. */
tops_status search_choose_beam(const tops_tree_index *index, const tops_search_options *options,
                               int64_t *beam, int64_t *widest, tops_error *err);

/* Checks the excluded items, and gives their int32 ranks, which rise within each sequence. An item
 * that the index lacks has the rank NONE. */
tops_status search_rank_excluded(const tops_tree_index *index, const tops_ragged *exclude,
                                 int64_t queries, tops_tensor **out, tops_error *err);

#endif
