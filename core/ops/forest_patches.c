/* tree2col and col2tree. */
#include "ops/forest_patches.h"

tops_status patches_check_real(const tops_forest *f, const tops_tensor *x, const char *name,
                               tops_error *err)
{
    TRY(tensor_check_on(x, name, f->parents->on, err));
    REQUIRE(dtype_is_floating(x->dtype) && !dtype_is_complex(x->dtype),
            "%s must have a real floating dtype, got %s; convert with :astype()", name,
            tops_dtype_name(x->dtype));
    return TOPS_OK;
}

tops_status patches_check_features(const tops_forest *f, const tops_tensor *x, const char *name,
                                   bool has_planes, const tops_patch_options *options,
                                   tops_error *err)
{
    REQUIRE(options->depth >= 1, "depth must be at least 1, got %" PRId64, options->depth);
    REQUIRE_KNOWN(options->weights, TOPS_WEIGHTS_TBCNN, "kind of weights");
    TRY(patches_check_real(f, x, name, err));
    REQUIRE(x->shape.ndim == 2 + has_planes && x->shape.sizes[0] == f->parents->count &&
                (!has_planes || x->shape.sizes[2] == PLANES),
            "%s must be [%" PRId64 ", features%s], a row a node, got %s", name, f->parents->count,
            has_planes ? ", 3" : "", shape_phrase(&x->shape).text);
    return TOPS_OK;
}

patch_weights patches_weights(const tops_forest *f, const tops_patch_options *options)
{
    bool tbcnn = options->weights == TOPS_WEIGHTS_TBCNN;
    return (patch_weights){.depth = options->depth,
                           .reach = greatest(options->depth - tbcnn, 1),
                           .mirrored = tbcnn,
                           .ranks = tensor_ids(f->ranks),
                           .siblings = tensor_ids(f->siblings)};
}

/* These are the lists of ancestors, turned round. */
static tops_status list_descendants(const tops_forest *f, int64_t distance, tops_ragged **out,
                                    tops_error *err)
{
    processor *on = f->parents->on;
    tops_dtype dtype = f->parents->dtype;
    OWNED tops_tensor *counts = NULL, *ancestors = NULL, *nodes = NULL, *members = NULL;
    OWNED offsets *upward = NULL, *downward = NULL;
    TRY(ids_map_constant(IDS_LEAST, f->depths, distance, dtype, &counts, err));
    TRY(offsets_from_lengths(counts, "depths", on, NONE, TOPS_INDEX_DEFAULT, &upward, err));
    TRY(tensor_new(on, dtype, SHAPE(upward->total), &ancestors, err));
    TRY(RUN(on, list_ancestors, .ancestors = tensor_ids(ancestors),
            .parents = tensor_ids(f->parents), .into = offsets_segments(upward)));
    TRY(offsets_step_ids(upward, dtype, &nodes, err));
    TRY(offsets_group(ancestors, nodes, upward->count, &downward, &members, err));
    return ragged_new(members, &downward, 1, out, err);
}

/* A model uses one depth, so the forest keeps the lists of the first, unless they outweigh it. */
enum { MOST_KEPT_A_NODE = 8 };

typedef struct {
    object header;
    int64_t distance;
    tops_ragged *members;
} kept_patches;

static void kept_patches_clear(void *self)
{
    tops_release(((kept_patches *)self)->members);
}

tops_status patches_list_members(const tops_forest *f, int64_t distance, tops_ragged **out,
                                 tops_error *err)
{
    if (distance == 1)
        return SHARE(out, f->children);
    const kept_patches *kept = atomic_load(&f->patches);
    if (kept && kept->distance == distance)
        return SHARE(out, kept->members);
    OWNED kept_patches *found = NULL;
    TRY(object_new(sizeof *found, kept_patches_clear, &found, err));
    found->distance = distance;
    TRY(list_descendants(f, distance, &found->members, err));
    if (found->members->values->count <= MOST_KEPT_A_NODE * f->parents->count)
        forest_keep(&f->patches, found);
    return SHARE(out, found->members);
}

tops_status tops_forest_tree2col(const tops_forest *f, const tops_tensor *x,
                                 const tops_patch_options *options, tops_tensor **out,
                                 tops_error *err)
{
    OWNED tops_ragged *patches = NULL;
    OWNED tops_tensor *cols = NULL;
    int64_t longest;
    TRY(patches_check_features(f, x, "the tensor", false, options, err));
    TRY(patches_list_members(f, options->depth - 1, &patches, err));
    TRY(offsets_longest(patches->level[0], &longest, err));
    TRY(tensor_new(x->on, x->dtype, SHAPE(x->shape.sizes[0], x->shape.sizes[1], PLANES), &cols,
                   err));
    TRY(RUN(x->on, sum_patches, .dst = cols->data, .x = x->data, .dtype = x->dtype,
            .width = x->shape.sizes[1], .patches = offsets_segments(patches->level[0]),
            .longest = longest, .members = tensor_ids(patches->values),
            .depths = tensor_ids(options->depth > 2 ? f->depths : NULL),
            .weights = patches_weights(f, options)));
    return GIVE(out, cols);
}

static tops_status sum_ancestors(const tops_forest *f, const tops_tensor *x, bool from_planes,
                                 const tops_patch_options *options, tops_tensor **out,
                                 tops_error *err)
{
    OWNED tops_tensor *sums = NULL;
    TRY(patches_check_features(f, x, "the tensor", from_planes, options, err));
    int64_t nodes = x->shape.sizes[0], width = x->shape.sizes[1];
    TRY(tensor_new(x->on, x->dtype, from_planes ? SHAPE(nodes, width) : SHAPE(nodes, width, PLANES),
                   &sums, err));
    TRY(RUN(x->on, sum_ancestors, .dst = sums->data, .src = x->data, .dtype = x->dtype,
            .nodes = nodes, .width = width, .parents = tensor_ids(f->parents),
            .weights = patches_weights(f, options), .from_planes = from_planes));
    return GIVE(out, sums);
}

tops_status tops_forest_tree2col_transposed(const tops_forest *f, const tops_tensor *x,
                                            const tops_patch_options *options, tops_tensor **out,
                                            tops_error *err)
{
    return sum_ancestors(f, x, false, options, out, err);
}

tops_status tops_forest_col2tree(const tops_forest *f, const tops_tensor *cols,
                                 const tops_patch_options *options, tops_tensor **out,
                                 tops_error *err)
{
    return sum_ancestors(f, cols, true, options, out, err);
}
