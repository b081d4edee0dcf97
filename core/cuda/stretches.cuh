/* Sharing out the stretches of a fold's path. Where a step is one number, a block stages a stretch
 * in shared memory and teams of its threads take the pieces. Where it is a row, a thread walks down
 * a few columns of a stretch. */
#pragma once

#include "cuda/loads.cuh"
#include "cuda/terms.cuh"

constexpr int STAGED_EACH = 16, STAGED = STAGED_EACH * THREADS;
constexpr int WALKERS = 128, WALK_BATCH = 8;

struct stretch_table {
    fold_path path;
    divider period;         /* the places of a segment, if they are even */
    const int64_t *befores; /* segments_before each stretch, unless they are even or it is alone */

    __device__ int64_t before(int64_t index) const
    {
        if (befores)
            return befores[index];
        return index == path.stretches ? path.of.count : period(index * path.places).quotient;
    }

    __device__ fold_stretch operator[](int64_t index) const
    {
        return stretch_between(&path, index, before(index), before(index + 1));
    }
};

/* For a job with segments and columns. `memory` holds what the table points to. */
tops_status find_stretches(processor *on, const fold_terms &terms, scratch<int64_t> &memory,
                           stretch_table *table, tops_error *err);

/* What becomes of a segment that is cut. */
enum class joining {
    TO_RESULT, /* it goes to dst, as the others do */
    SO_FAR,    /* each stretch that it runs into has the total of its earlier steps in `heads` */
    WHOLE,     /* the stretch where it ends has its whole total in `heads` */
};

/* Allocates `heads`, a row of totals for each stretch, if the path cuts segments. */
tops_status fold_stretches(processor *on, const reduce_segments_job &job,
                           const stretch_table &table, joining join, scratch<char> &heads,
                           tops_error *err);

template <typename T, typename Shuffle>
__device__ T shuffle_words(T value, Shuffle shuffle)
{
    unsigned words[sizeof(T) / sizeof(unsigned)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned &word : words)
        word = shuffle(word);
    memcpy(&value, words, sizeof value);
    return value;
}

/* Neighbouring threads: a power of two up to a warp, or the block. A whole warp, or the whole
 * block, calls `merged` and `before` together, and a block needs a barrier before it calls one
 * again with the same type of fold. */
struct team {
    int size;

    __device__ int rank() const
    {
        return threadIdx.x & (size - 1);
    }

    /* Calls visit(i, terms[i]) for this member's share of from..to - 1. Two loads go together:
     * left to unroll this itself, the compiler would first divide by the size. */
    template <typename Real, typename Visit>
    __device__ void share_out(const Real *terms, int from, int to, Visit visit) const
    {
#pragma unroll 1
        for (int i = from + rank(); i < to; i += 2 * size) {
            Real first = terms[i], second = i + size < to ? terms[i + size] : 0;
            visit(i, first);
            if (i + size < to)
                visit(i + size, second);
        }
    }

    /* The total of all the members. */
    template <typename Fold, typename Total = typename Fold::total>
    __device__ Total merged(const Fold &fold, Total mine) const
    {
        if (size <= WARP)
            return merged_lanes(fold, mine, size);
        __shared__ Total of_warps[THREADS / WARP];
        mine = merged_lanes(fold, mine, WARP);
        if (threadIdx.x % WARP == 0)
            of_warps[threadIdx.x / WARP] = mine;
        __syncthreads();
        return merged_lanes(fold, of_warps[threadIdx.x % (THREADS / WARP)], THREADS / WARP);
    }

    /* The total of the members of lower rank. */
    template <typename Fold, typename Total = typename Fold::total>
    __device__ Total before(const Fold &fold, Total mine) const
    {
        auto from_below = [](Total value, int distance) {
            return shuffle_words(
                value, [=](unsigned word) { return __shfl_up_sync(ALL_LANES, word, distance); });
        };
        int lane = rank() % WARP;
        for (int distance = 1; distance < min(size, WARP); distance *= 2) {
            Total below = from_below(mine, distance);
            mine = lane >= distance ? fold.merge(below, mine) : mine;
        }
        Total in_warp = from_below(mine, 1), earlier = fold.start();
        if (size > WARP) {
            __shared__ Total of_warps[THREADS / WARP];
            if (lane == WARP - 1)
                of_warps[threadIdx.x / WARP] = mine;
            __syncthreads();
            for (unsigned warp = 0; warp < threadIdx.x / WARP; warp++)
                earlier = fold.merge(earlier, of_warps[warp]);
        }
        return lane > 0 ? fold.merge(earlier, in_warp) : earlier;
    }

  private:
    template <typename Fold, typename Total>
    static __device__ Total merged_lanes(const Fold &fold, Total mine, int lanes)
    {
        for (int distance = lanes / 2; distance > 0; distance /= 2)
            mine = fold.merge(mine, shuffle_words(mine, [=](unsigned word) {
                                  return __shfl_xor_sync(ALL_LANES, word, distance);
                              }));
        return mine;
    }
};

/* The staged steps from..to - 1 of the segment first + `index`, or with NONE nothing. */
struct piece {
    int index, from, to;
    bool began_earlier;
};

template <typename Real>
struct staged_stretch {
    /* The steps, and after them the edges of the pieces, which share a stretch's places. */
    using memory = Real[STAGED + 2];
    /* A team is sized for SHARE steps a thread, and leaves a piece of over LONG_SHARE to its warp.
     */
    static constexpr int SHARE = 8, LONG_SHARE = 24;
    /* So few would leave most warps idle, and take the whole block in turn. */
    static constexpr int FEW_PIECES = 3;

    Real *terms;
    int steps, pieces;

    __device__ staged_stretch(memory &shared, const fold_stretch &part)
        : terms(shared), steps((int)(part.stop - part.start)),
          pieces((int)(part.last - part.first + 1))
    {
    }

    /* How many steps this thread loads: every THREADS-th, from its own index. */
    __device__ int own_steps() const
    {
        return (steps - (int)threadIdx.x + THREADS - 1) / THREADS;
    }

    template <int ROWS>
    __device__ void put(const term_batch<Real, ROWS, 1> &batch, int first_row = 0)
    {
#pragma unroll
        for (int k = 0; k < ROWS; k++)
            if (first_row + k < own_steps())
                terms[(first_row + k) * THREADS + threadIdx.x] = batch.at[k][0];
    }

    /* Starts the bounds on their way, so that they arrive together with the steps. */
    __device__ void prefetch_edges(const fold_path &path, const fold_stretch &part) const
    {
        constexpr int BOUNDS_A_LINE = 16;
        int i = threadIdx.x * BOUNDS_A_LINE;
        if (path.of.bounds.data && i <= pieces)
            prefetch_line(ids_from(path.of.bounds, part.first + i).data);
    }

    /* The last step of staging, after which the block may read it all. */
    __device__ void put_edges(const fold_path &path, const fold_stretch &part)
    {
        id_array bounds = path.of.bounds;
        if (!bounds.data)
            put_each_edge([&](int i) { return (part.first + i) * path.length; }, part.start);
        else if (bounds.wide)
            put_each_edge(
                [from = (const int64_t *)bounds.data + part.first](int i) { return from[i]; },
                part.start);
        else
            put_each_edge(
                [from = (const int32_t *)bounds.data + part.first](int i) { return from[i]; },
                (int32_t)part.start);
        __syncthreads();
    }

    __device__ piece operator[](int index) const
    {
        return {index, max(edges()[index], 0), edges()[index + 1], edges()[index] < 0};
    }

    /* Calls visit(team, piece) with whole warps, until every piece has had a team. Where pieces are
     * short, settle(piece) comes first, and those that it says it has dealt with need none. */
    template <typename Settle, typename Visit>
    __device__ void visit_pieces(Settle settle, Visit visit) const
    {
        if (pieces <= FEW_PIECES) {
#pragma unroll 1
            for (int index = 0; index < pieces; index++) {
                visit(team{THREADS}, (*this)[index]);
                __syncthreads();
            }
            return;
        }
        int shift = 0;
        while (1 << shift < WARP && (2 * SHARE * pieces << shift) <= steps)
            shift++;
        const team small{1 << shift};
        const int teams = THREADS >> shift, first = threadIdx.x >> shift;
        unsigned turns = 0; /* a bit for each piece that this team has yet to visit */
#pragma unroll 1
        for (unsigned index = first, turn = 1; (int)index < pieces; index += teams, turn *= 2)
            if (shift > 0 || !settle((*this)[index]))
                turns |= turn;

        const piece nothing{NONE, 0, 0, false};
        for (; __any_sync(ALL_LANES, turns); turns &= turns - 1) {
            piece own = turns ? (*this)[first + (__ffs(turns) - 1) * teams] : nothing;
            bool is_long = own.to - own.from > LONG_SHARE << shift;
            visit(small, is_long ? nothing : own);
            unsigned left = __ballot_sync(ALL_LANES, is_long && small.rank() == 0);
            for (; left; left &= left - 1)
                visit(team{WARP}, (*this)[__shfl_sync(ALL_LANES, own.index, __ffs(left) - 1)]);
        }
    }

    /* A team's total of a piece, whose stretch begins at the step `start`. */
    template <typename Fold>
    __device__ auto fold_piece(const Fold &fold, team crew, piece part, int64_t start = 0) const
    {
        auto sum = fold.start();
        crew.share_out(terms, part.from, part.to,
                       [&](int i, Real term) { sum = fold.merge(sum, fold.of(term, start + i)); });
        return crew.merged(fold, sum);
    }

  private:
    template <typename BoundAt, typename Bound>
    __device__ void put_each_edge(BoundAt bound_at, Bound start)
    {
        constexpr int BATCH = 4;
#pragma unroll 1
        for (int first = threadIdx.x; first <= pieces; first += BATCH * THREADS) {
            Bound loaded[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                loaded[k] = bound_at(min(first + k * THREADS, pieces));
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                if (first + k * THREADS <= pieces)
                    edges()[first + k * THREADS] =
                        (int)max(min(loaded[k] - start, (Bound)steps), (Bound)-1);
        }
    }

    __device__ int *edges() const
    {
        return reinterpret_cast<int *>(terms + steps);
    }
};
