/* Folding narrow rows. A loop for each segment and each stage of a fold would spend its time on
 * starting and ending. So each of these takes one stage through all the pieces of a stretch.
 *
 * `terms` has a row for each step and `totals` one for each piece, and both have SLACK_TERMS. */
#ifndef TOPS_CPU_PIECES_H
#define TOPS_CPU_PIECES_H

#include "cpu/folds.h"

/* The pieces that a stretch has of some of its segments. */
typedef struct {
    tops_dtype kind;
    int64_t width, count;
    range steps;
    bool are_predictable;          /* most are short, and as long as the one before */
    int32_t bounds[RUN_TERMS + 2]; /* from the first of those steps */
} pieces;

void pieces_start(pieces *all, const fold_plan *plan, const fold_stretch *part, range some);

/* Their terms, through the job's ids and weights: where they lie, or else in `room`. */
const void *read_pieces(const pieces *all, const reduce_segments_job *job, term_run *room,
                        term_run *spare);

/* A piece of one step gives that step's bits, and one of none gives `empty`, of NARROW_TERMS. */
void fold_pieces(const pieces *all, tops_reduction pass, void *totals, const void *terms,
                 const void *empty);

/* The first step of each piece and column that holds its total. */
void locate_in_pieces(const pieces *all, int64_t *steps, const void *terms, const void *totals);

/* Gives each step the totals of its piece. */
void spread_over_pieces(const pieces *all, void *terms, const void *totals);

/* Running sums, to which the first piece adds the row `before`. */
void sum_along_pieces(const pieces *all, void *sums, const void *terms, const void *before);

#endif
