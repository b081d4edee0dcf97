/* A forest cut into heavy paths (Sleator and Tarjan, 1983).
 *
 * A path goes on from each node to one child, down to a leaf, and every other child heads a new
 * path. The way up from a node changes path at most log2(nodes) times: choosing the child with the
 * largest subtree ensures it, as the others have under half of their parent's nodes. Work along the
 * paths is then one scan and work across them one fold, whatever the shape of the trees. */
#ifndef TOPS_OPS_FOREST_PATHS_H
#define TOPS_OPS_FOREST_PATHS_H

#include "ops/forest.h"

typedef struct {
    object header;

    /* The nodes of each path: from its head down, and from its leaf up. */
    offsets *runs;
    tops_tensor *downward, *upward;

    /* For each node. */
    tops_tensor *steps;         /* how far it is below the head of its path */
    tops_tensor *joins;         /* the parent of that head, or NONE */
    tops_tensor *join_counts;   /* how many joins lead on from it to the root's path */
    tops_tensor *upward_places; /* where it is in `upward` */

    tops_ragged *above; /* for each path, the joins on its way up, as places in `downward` */
    tops_ragged *below; /* for each place in `upward`, the paths whose way up joins there */
} heavy_paths;

/* The forest keeps them. The first call waits for the device. */
tops_status forest_heavy_paths(const tops_forest *f, const heavy_paths **out, tops_error *err);

#endif
