/* reduce_segments. Each stretch folds its pieces, and then the segments that were cut are joined.
 */
#include "cuda/products.cuh"
#include "cuda/results.cuh"
#include "cuda/search.cuh"
#include "cuda/teams.cuh"

namespace
{

/* The tails of FAN stretches in a row are merged, and so on in tiers, so that joining a segment of
 * any length takes a few totals from each tier. */
constexpr int FAN = 32;

template <typename Fold>
struct folding {
    using total = typename Fold::total;

    Fold fold;
    reduce_segments_job job;
    stretch_table table;
    joining join;
    bool is_direct; /* stores_totals */
    first_noted *bad;
    /* A row for each stretch: its piece of a segment that began earlier and ends in it, and its
     * piece of the one that ends later. The tiers follow the tails. */
    total *heads, *tails;

    /* Of `begin` and `end`, only one that lies in the stretch need be exact. */
    template <int N>
    __device__ void deliver(const fold_stretch &part, int64_t segment, int64_t begin, int64_t end,
                            int64_t column, const total (&sums)[N]) const
    {
        if (segment == part.open || begin < part.start) {
            total *row = (segment == part.open ? tails : heads) + part.index * job.terms.width;
#pragma unroll
            for (int i = 0; i < N; i++)
                row[column + i] = sums[i];
        } else if (join == joining::TO_RESULT) {
            store_results(fold, job, segment, begin, end, column, sums);
        }
    }

    __device__ total merge_rows(total sum, const total *tier, int64_t from, int64_t to) const
    {
#pragma unroll 8
        for (int64_t row = from; row < to; row++)
            sum = fold.merge(sum, tier[row * job.terms.width]);
        return sum;
    }

    /* The total of the tails of the stretches from..to - 1. */
    __device__ total merge_tails(int64_t from, int64_t to, int64_t column) const
    {
        total sum = fold.start();
        const total *tier = tails + column;
        for (int64_t rows = table.path.stretches - 1; to - from >= 2 * FAN; rows /= FAN) {
            sum = merge_rows(sum, tier, from, divide_up(from, FAN) * FAN);
            sum = merge_rows(sum, tier, to / FAN * FAN, to);
            from = divide_up(from, FAN);
            to /= FAN;
            tier += rows * job.terms.width;
        }
        return merge_rows(sum, tier, from, to);
    }

    __device__ void join_first_segment(const fold_stretch &part, int64_t column) const
    {
        int64_t segment = part.first, begin = fold_bound(&table.path, segment);
        if (begin >= part.start || (segment == part.open && join != joining::SO_FAR))
            return;
        total &head = heads[part.index * job.terms.width + column];
        total sum = merge_tails(stretch_holding(&table.path, segment, begin), part.index, column);
        if (join != joining::SO_FAR)
            sum = fold.merge(sum, head);
        if (join == joining::TO_RESULT)
            store_result(fold, job, segment, begin, fold_bound(&table.path, segment + 1), column,
                         sum);
        else
            head = sum;
    }
};

template <typename Fold>
__device__ void stage_gathered(const folding<Fold> &f, const fold_stretch &part,
                               staged_stretch<typename Fold::real> &staged)
{
#pragma unroll 1
    for (int row = 0; row < staged.own_steps(); row += WALK_BATCH) {
        term_batch<typename Fold::real, WALK_BATCH, 1> batch;
        batch.gather(f.job, f.bad, 1, part.start + row * THREADS + threadIdx.x, THREADS,
                     staged.own_steps() - row, 0);
        staged.put(batch, row);
    }
}

/* A stretch within one segment needs no staging. */
template <typename Fold, typename Batch>
__device__ void fold_lone_piece(const folding<Fold> &f, const fold_stretch &part,
                                const Batch &batch, int count)
{
    auto sum = f.fold.start();
#pragma unroll
    for (int k = 0; k < STAGED_EACH; k++)
        if (k < count)
            sum = f.fold.merge(sum,
                               f.fold.of(batch.at[k][0], part.start + k * THREADS + threadIdx.x));
    sum = team{THREADS}.merged(f.fold, sum);
    if (threadIdx.x == 0)
        f.deliver(part, part.first, fold_bound(&f.table.path, part.first), part.stop, 0, {sum});
}

template <typename Fold, bool GATHERS>
__global__ void __launch_bounds__(THREADS, sizeof(typename Fold::total) == 4 && !GATHERS ? 6 : 4)
    numbers_kernel(const __grid_constant__ folding<Fold> f)
{
    using Real = typename Fold::real;
    __shared__ typename staged_stretch<Real>::memory shared;
    const fold_stretch part = f.table[blockIdx.x];
    staged_stretch<Real> staged(shared, part);
    if (staged.pieces > 1)
        staged.prefetch_edges(f.table.path, part);
    if constexpr (GATHERS) {
        stage_gathered(f, part, staged);
    } else {
        term_batch<Real, STAGED_EACH, 1> batch;
        batch.load(f.job.terms, 1, part.start + threadIdx.x, THREADS, staged.own_steps(), 0);
        if (staged.pieces == 1)
            return fold_lone_piece(f, part, batch, staged.own_steps());
        staged.put(batch);
    }
    staged.put_edges(f.table.path, part);
    const int open = (int)(part.open - part.first);
    auto copy_lone_step = [&](piece own) {
        if (!f.is_direct || own.to - own.from != 1 || own.began_earlier || own.index == open)
            return false;
        static_cast<Real *>(f.job.dst)[part.first + own.index] = staged.terms[own.from];
        return true;
    };
    staged.visit_pieces(copy_lone_step, [&](team crew, piece own) {
        bool is_whole = !own.began_earlier && own.index != open;
        if (is_whole && f.join != joining::TO_RESULT)
            own = {NONE, 0, 0, false};
        auto sum = staged.fold_piece(f.fold, crew, own, part.start);
        if (own.index == NONE || crew.rank() > 0)
            return;
        if constexpr (std::is_same_v<decltype(sum), Real>) {
            if (f.is_direct && is_whole && own.from < own.to && sum == sum) {
                static_cast<Real *>(f.job.dst)[part.first + own.index] = sum;
                return;
            }
        }
        f.deliver(part, part.first + own.index, part.start + own.from - own.began_earlier,
                  part.start + own.to, 0, {sum});
    });
}

/* One flat loop, so that the threads of a warp stay together wherever their segments end. */
template <typename Fold, bool GATHERS, int N>
__global__ void __launch_bounds__(WALKERS, sizeof(typename Fold::total) == 4 && !GATHERS ? 6 : 5)
    rows_kernel(const __grid_constant__ folding<Fold> f, divider packs)
{
    auto [index, pack_index] = packs(thread_index());
    if (index >= f.table.path.stretches)
        return;
    const fold_stretch part = f.table[index];
    const int64_t width = f.job.terms.width, column = pack_index * N;
    int64_t segment = part.first, step = part.start, begin = fold_bound(&f.table.path, segment);
    int64_t end = least(fold_bound(&f.table.path, segment + 1), part.stop);
    typename Fold::total sums[N];
    for (auto &sum : sums)
        sum = f.fold.start();
    for (;;) {
        int count = (int)least(end - step, WALK_BATCH);
        term_batch<typename Fold::real, WALK_BATCH, N> batch;
        if constexpr (GATHERS)
            batch.gather(f.job, f.bad, width, step, 1, count, column);
        else
            batch.load(f.job.terms, width, step, 1, count, column);
#pragma unroll
        for (int i = 0; i < WALK_BATCH * N; i++)
            if (i / N < count)
                sums[i % N] =
                    f.fold.merge(sums[i % N], f.fold.of(batch.at[i / N][i % N], step + i / N));
        step += count;
        if (step < end)
            continue;
        /* Empty segments take no turn at loading. */
        do {
            f.deliver(part, segment, begin, end, column, sums);
            if (++segment > part.last)
                return;
            for (auto &sum : sums)
                sum = f.fold.start();
            begin = end;
            end = least(fold_bound(&f.table.path, segment + 1), part.stop);
        } while (begin == end);
    }
}

template <bool GATHERS, typename Fold>
tops_status fold_pieces(processor *on, const folding<Fold> &f, tops_error *err)
{
    const fold_terms &terms = f.job.terms;
    int64_t stretches = f.table.path.stretches;
    if (terms.width == 1)
        return launch(on, err, numbers_kernel<Fold, GATHERS>, {stretches}, f);
    int columns = columns_a_pack(terms, f.job.dst);
    divider packs(terms.width / columns);
    auto kernel = columns > 1 ? rows_kernel<Fold, GATHERS, PACKED_COLUMNS<typename Fold::real>>
                              : rows_kernel<Fold, GATHERS, 1>;
    return launch(on, err, kernel, {divide_up(stretches * packs.divisor, WALKERS), WALKERS}, f,
                  packs);
}

template <typename Fold>
tops_status join_pieces(processor *on, const folding<Fold> &f, tops_error *err)
{
    divider columns(f.job.terms.width);
    int64_t rows = f.table.path.stretches - 1;
    int64_t span = least(f.job.terms.longest / f.table.path.places + 1, rows);
    for (auto *tier = f.tails; span >= 2 * FAN; span /= FAN, rows /= FAN) {
        auto *above = tier + rows * columns.divisor;
        TRY(for_each(on, rows / FAN * columns.divisor, err, [=] __device__(int64_t i) {
            auto [row, column] = columns(i);
            above[i] = f.merge_rows(f.fold.start(), tier + column, row * FAN, (row + 1) * FAN);
        }));
        tier = above;
    }
    return for_each(on, f.table.path.stretches * columns.divisor, err, [=] __device__(int64_t i) {
        auto [index, column] = columns(i);
        f.join_first_segment(f.table[index], column);
    });
}

template <typename Fold>
tops_status fold_as(processor *on, folding<Fold> f, scratch<char> &heads, tops_error *err)
{
    using total = typename Fold::total;
    const fold_path &path = f.table.path;
    scratch<total> tails(on);
    if (path.cuts_segments) {
        TRY(heads.allocate(path.stretches * f.job.terms.width * (int64_t)sizeof(total), err));
        TRY(tails.allocate((path.stretches - 1) * FAN / (FAN - 1) * f.job.terms.width, err));
        f.heads = reinterpret_cast<total *>(heads.data());
        f.tails = tails.data();
    }
    return with_note(on, f.job.first_bad, err, [&](first_noted *bad) {
        f.bad = bad;
        bool gathers = f.job.terms.ids.data || f.job.terms.weights;
        if (is_float_product(&f.job))
            TRY(multiply_pieces(on, f.job, f.table, f.heads, f.tails, err));
        else if (gathers)
            TRY(fold_pieces<Fold::MAY_GATHER>(on, f, err));
        else
            TRY(fold_pieces<false>(on, f, err));
        return path.cuts_segments ? join_pieces(on, f, err) : TOPS_OK;
    });
}

/* Long walks leave less to join, and short ones give a small job enough threads. */
int64_t places_to_walk(const fold_terms &terms)
{
    constexpr int64_t SHORTEST = 32, LONGEST = 256, ENOUGH_WALKS = 1 << 21;
    int64_t places = (terms.of.total + terms.of.count) / divide_up(ENOUGH_WALKS, terms.width);
    bool is_wide_product = terms.ids.data && terms.weights && terms.width >= WIDE_ROW;
    return least(greatest(places, SHORTEST), is_wide_product ? 2 * LONGEST : LONGEST);
}

} // namespace

tops_status find_stretches(processor *on, const fold_terms &terms, scratch<int64_t> &memory,
                           stretch_table *table, tops_error *err)
{
    fold_path path = fold_path_of(terms.of, terms.width == 1 ? STAGED : places_to_walk(terms));
    *table = {path, divider(path.length + 1), nullptr};
    if (!terms.of.bounds.data || path.stretches == 1)
        return TOPS_OK;
    TRY(memory.allocate(path.stretches + 1, err));
    int64_t *befores = memory.data();
    table->befores = befores;
    if (terms.width > 1)
        return for_each(on, path.stretches + 1, err,
                        [=] __device__(int64_t i) { befores[i] = segments_before(&path, i); });
    /* Staged stretches are few, so their searches take as long as the steps of one. */
    return search_each(on, path.stretches + 1, befores, err, [=] __device__(int64_t i) {
        return team_search(0, path.of.count, [&](int64_t segment) {
            return id_at(path.of.bounds, segment + 1) + segment < i * path.places;
        });
    });
}

tops_status fold_stretches(processor *on, const reduce_segments_job &job,
                           const stretch_table &table, joining join, scratch<char> &heads,
                           tops_error *err)
{
    return with_fold(job, [&](auto fold) {
        folding<decltype(fold)> f{fold, job, table, join, job.dst && stores_totals(&job),
                                  {},   {},  {}};
        return fold_as(on, f, heads, err);
    });
}

tops_status cuda_reduce_segments(processor *on, const reduce_segments_job &job, tops_error *err)
{
    if (job.first_bad)
        *job.first_bad = NONE;
    if (job.terms.of.count == 0 || job.terms.width == 0)
        return TOPS_OK;
    if (team_plan plan(job.terms, job.dst); plan.is_suitable && !is_float_product(&job))
        return reduce_by_teams(on, job, plan, err);
    scratch<int64_t> befores(on);
    scratch<char> heads(on);
    stretch_table table;
    TRY(find_stretches(on, job.terms, befores, &table, err));
    return fold_stretches(on, job, table, joining::TO_RESULT, heads, err);
}
