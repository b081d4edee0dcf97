/* What tree2col and the convolution share. */
#ifndef TOPS_OPS_FOREST_PATCHES_H
#define TOPS_OPS_FOREST_PATCHES_H

#include "ops/forest.h"

/* x, which messages call `name`, must hold real floats on the forest's device. */
tops_status patches_check_real(const tops_forest *f, const tops_tensor *x, const char *name,
                               tops_error *err);
/* It must also be [nodes, F], or with planes [nodes, F, 3], and the options must be valid. */
tops_status patches_check_features(const tops_forest *f, const tops_tensor *x, const char *name,
                                   bool has_planes, const tops_patch_options *options,
                                   tops_error *err);

patch_weights patches_weights(const tops_forest *f, const tops_patch_options *options);

/* Each node's descendants up to `distance` below it. */
tops_status patches_list_members(const tops_forest *f, int64_t distance, tops_ragged **out,
                                 tops_error *err);

#endif
