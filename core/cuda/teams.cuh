/* Folding whole segments, each with a team for each pack of its columns. With no search for the
 * stretches and nothing to join, it takes one launch, and a team reads neighbouring steps together,
 * which suits narrow rows. It needs every segment to be short beside the whole job. */
#pragma once

#include "cuda/stretches.cuh"

/* The columns that a thread takes together, where the rows are aligned for it. */
template <typename Real>
constexpr int PACKED_COLUMNS = std::is_same_v<Real, float> ? 4 : 1;

inline int columns_a_pack(const fold_terms &terms, const void *dst)
{
    constexpr int N = PACKED_COLUMNS<float>;
    int pack_bytes = N * (terms.dtype == TOPS_FLOAT32 ? sizeof(float) : sizeof(__half));
    bool is_packed = total_dtype(terms.dtype) == TOPS_FLOAT32 && terms.width % N == 0 &&
                     common_unit(terms.src) >= pack_bytes && common_unit(dst) == VECTOR_BYTES;
    return is_packed ? N : 1;
}

/* A team's pack of a segment. The threads past the last segment have NONE, and no steps. */
struct team_share {
    int64_t segment, begin, end, column;
};

struct team_plan {
    fold_path path;
    int columns; /* of a pack */
    divider packs;
    team crew;
    bool is_suitable;

    team_plan(const fold_terms &terms, const void *dst)
        : path(fold_path_of(terms.of, STAGED)), columns(columns_a_pack(terms, dst)),
          packs(terms.width / columns), crew{team_size(terms)},
          is_suitable(suits(terms) && terms.longest <= crew.size * longest_walk())
    {
    }

    launch_shape shape() const
    {
        return {divide_up(path.of.count * packs.divisor * crew.size, THREADS)};
    }

    __device__ team_share own() const
    {
        auto [segment, pack_index] = packs(thread_index() >> (__ffs(crew.size) - 1));
        if (segment >= path.of.count)
            return {NONE, 0, 0, 0};
        return {segment, fold_bound(&path, segment), fold_bound(&path, segment + 1),
                pack_index * columns};
    }

    /* Calls load(batch, first step, stride, count) and then visit(step, its N terms) over this
     * thread's steps, which are a team's size apart. */
    template <typename Real, int N, typename Load, typename Visit>
    __device__ void walk(const team_share &share, Load load, Visit visit) const
    {
        constexpr int ROWS = N > 1 ? WALK_BATCH / 2 : WALK_BATCH;
        const int shift = __ffs(crew.size) - 1;
        int64_t step = share.begin + crew.rank();
#pragma unroll 1
        for (int left = (int)(share.end - step + crew.size - 1) >> shift; left > 0; left -= ROWS) {
            term_batch<Real, ROWS, N> batch;
            int stride = crew.size;
            asm volatile(""
                         : "+r"(stride)); /* or each dtype's offsets would be kept in registers */
            load(batch, step, stride, left);
#pragma unroll
            for (int k = 0; k < ROWS; k++, step += crew.size)
                if (k < left)
                    visit(step, batch.at[k]);
        }
    }

    /* Gives every member the team's total of each column. */
    template <typename Fold, int N, typename Load>
    __device__ void fold_share(const Fold &fold, const team_share &share, Load load,
                               typename Fold::total (&sums)[N]) const
    {
        for (auto &sum : sums)
            sum = fold.start();
        walk<typename Fold::real, N>(share, load, [&](int64_t step, const auto &terms) {
#pragma unroll
            for (int i = 0; i < N; i++)
                sums[i] = fold.merge(sums[i], fold.of(terms[i], step));
        });
#pragma unroll
        for (auto &sum : sums) {
            sum = crew.merged(fold, sum);
            if (crew.size > WARP)
                __syncthreads();
        }
    }

  private:
    /* So many threads keep a card busy. These do not depend on the card, so neither do results. */
    static constexpr int64_t ENOUGH_THREADS = 1 << 17, SHORT_WALK = 64, LONG_WALK = 512;

    int team_size(const fold_terms &terms) const
    {
        int size = 1;
        while (size * packs.divisor < WARP && size * WALK_BATCH <= path.length)
            size *= 2;
        auto has_room = [&](int larger) {
            return path.of.count * packs.divisor * larger <= 2 * ENOUGH_THREADS;
        };
        while (size < WARP && size * WALK_BATCH < terms.longest && has_room(2 * size))
            size *= 2;
        return terms.longest > WARP * SHORT_WALK && has_room(THREADS) ? THREADS : size;
    }

    /* A large job needs segments that are much alike, or most threads would wait for a few. Even
     * then, stretches are faster for gathers, for short runs of numbers and for long runs of rows.
     */
    bool suits(const fold_terms &terms) const
    {
        int64_t places = (path.of.total + path.of.count) * packs.divisor;
        if (places <= ENOUGH_THREADS * (terms.width == 1 ? WALK_BATCH : 2 * WALK_BATCH))
            return true;
        if (terms.ids.data || terms.longest > 4 * path.length + WALK_BATCH)
            return false;
        return terms.width == 1 ? path.length >= 4 * WARP
                                : packs.divisor < WARP / 2 || path.length < 2 * WALK_BATCH;
    }

    /* No thread may go on for long after the rest have finished. */
    int64_t longest_walk() const
    {
        int64_t even_share = path.of.total * packs.divisor / ENOUGH_THREADS;
        return least(greatest(even_share / 2, SHORT_WALK), LONG_WALK);
    }
};

tops_status reduce_by_teams(processor *on, const reduce_segments_job &job, const team_plan &plan,
                            tops_error *err);
