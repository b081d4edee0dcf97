/* scan_segments. The segments that are cut are reduced first, and then each stretch is on its own.
 */
#include "cuda/teams.cuh"

namespace
{

struct scanning {
    scan_segments_job job;
    stretch_table table;
    const void *heads;

    template <typename Total>
    __device__ Total head(int64_t index, int64_t column) const
    {
        return static_cast<const Total *>(heads)[index * job.terms.width + column];
    }

    template <typename Real>
    __device__ tops_dtype dst_dtype() const
    {
        return std::is_integral_v<Real> ? TOPS_INT64 : job.terms.dtype;
    }

    template <typename Real>
    __device__ void store(int64_t i, Real value) const
    {
        store_number(job.dst, dst_dtype<Real>(), i, value);
    }

    /* Calls visit(position, term) down a column. */
    template <typename Real, typename Visit>
    __device__ void walk(int64_t from, int64_t to, int64_t column, Visit visit) const
    {
        for (int64_t step = from; step < to; step += WALK_BATCH) {
            int count = (int)least(to - step, WALK_BATCH);
            term_batch<Real, WALK_BATCH, 1> batch;
            batch.load(job.terms, job.terms.width, step, 1, count, column);
#pragma unroll
            for (int k = 0; k < WALK_BATCH; k++)
                if (k < count)
                    visit((step + k) * job.terms.width + column, batch.at[k][0]);
        }
    }
};

/* Each scan rewrites a staged piece with a team, or writes a column of a piece by itself. */

template <typename Real>
struct running_sum {
    using real = Real;

    static __device__ void rewrite(const scanning &s, const fold_stretch &part,
                                   const staged_stretch<Real> &staged, team crew, piece own)
    {
        summing<Real> fold;
        /* An odd share keeps the threads on different banks. */
        int share = (own.to - own.from + crew.size - 1) >> (__ffs(crew.size) - 1) | 1;
        int from = own.from + crew.rank() * share, to = min(from + share, own.to);
        Real sum = fold.start();
        for (int i = from; i < to; i++)
            staged.terms[i] = sum = fold.merge(sum, staged.terms[i]);
        Real before = crew.before(fold, sum);
        if (own.began_earlier)
            before = fold.merge(s.head<Real>(part.index, 0), before);
        for (int i = from; i < to; i++)
            staged.terms[i] = fold.merge(before, staged.terms[i]);
    }

    static __device__ void write(const scanning &s, const fold_stretch &part, int64_t,
                                 int64_t begin, int64_t end, int64_t column)
    {
        summing<Real> fold;
        Real before = begin < part.start ? s.head<Real>(part.index, column) : fold.start();
        Real sum = fold.start();
        s.walk<Real>(greatest(begin, part.start), end, column, [&](int64_t i, Real term) {
            sum = fold.merge(sum, term);
            s.store(i, fold.merge(before, sum));
        });
    }
};

template <typename Real>
struct softmax {
    using real = Real;
    using total = typename exponentiating<Real>::total;

    static __device__ total of_cut(const scanning &s, int64_t segment, int64_t column)
    {
        const fold_path *path = &s.table.path;
        return s.head<total>(stretch_holding(path, segment, fold_bound(path, segment + 1)), column);
    }

    static __device__ Real scale(total all)
    {
        return isfinite(all.peak) ? 1 / all.sum : (Real)NAN;
    }

    static __device__ void rewrite(const scanning &s, const fold_stretch &part,
                                   const staged_stretch<Real> &staged, team crew, piece own)
    {
        int64_t segment = part.first + own.index;
        bool is_cut = own.from < own.to && (own.began_earlier || segment == part.open);
        total all = {staged.fold_piece(comparing<Real>{}, crew, own), 0};
        if (is_cut)
            all = of_cut(s, segment, 0);
        Real sum = 0;
        crew.share_out(staged.terms, own.from, own.to,
                       [&](int i, Real term) { sum += staged.terms[i] = exp(term - all.peak); });
        sum = crew.merged(summing<Real>{}, sum);
        Real factor = scale({all.peak, is_cut ? all.sum : sum});
        crew.share_out(staged.terms, own.from, own.to,
                       [&](int i, Real term) { staged.terms[i] = term * factor; });
    }

    static __device__ void write(const scanning &s, const fold_stretch &part, int64_t segment,
                                 int64_t begin, int64_t end, int64_t column)
    {
        exponentiating<Real> fold;
        total all = fold.start();
        if (begin < part.start || segment == part.open)
            all = of_cut(s, segment, column);
        else
            s.walk<Real>(begin, end, column,
                         [&](int64_t, Real term) { all = fold.merge(all, fold.of(term, 0)); });
        Real factor = scale(all);
        s.walk<Real>(greatest(begin, part.start), end, column,
                     [&](int64_t i, Real term) { s.store(i, exp(term - all.peak) * factor); });
    }
};

template <typename Scan>
__global__ void __launch_bounds__(THREADS, sizeof(typename Scan::real) == 4 ? 6 : 4)
    numbers_kernel(const __grid_constant__ scanning s)
{
    using Real = typename Scan::real;
    __shared__ typename staged_stretch<Real>::memory shared;
    const fold_stretch part = s.table[blockIdx.x];
    staged_stretch<Real> staged(shared, part);
    staged.prefetch_edges(s.table.path, part);
    term_batch<Real, STAGED_EACH, 1> batch;
    batch.load(s.job.terms, 1, part.start + threadIdx.x, THREADS, staged.own_steps(), 0);
    staged.put(batch);
    staged.put_edges(s.table.path, part);
    staged.visit_pieces([](piece) { return false; },
                        [&](team crew, piece own) { Scan::rewrite(s, part, staged, crew, own); });
    __syncthreads();
    with_stored_type<Real>(s.dst_dtype<Real>(), [&](auto number) {
        using T = decltype(number);
        T *dst = static_cast<T *>(s.job.dst) + part.start + threadIdx.x;
#pragma unroll
        for (int k = 0; k < STAGED_EACH; k++)
            if (k < staged.own_steps())
                dst[k * THREADS] = (T)staged.terms[k * THREADS + threadIdx.x];
    });
}

template <typename Scan>
__global__ void __launch_bounds__(WALKERS, 5)
    rows_kernel(const __grid_constant__ scanning s, divider columns)
{
    auto [index, column] = columns(thread_index());
    if (index >= s.table.path.stretches)
        return;
    const fold_stretch part = s.table[index];
    for (int64_t segment = part.first; segment <= part.last; segment++) {
        int64_t begin = fold_bound(&s.table.path, segment);
        int64_t end = least(fold_bound(&s.table.path, segment + 1), part.stop);
        if (begin < end)
            Scan::write(s, part, segment, begin, end, column);
    }
}

template <typename Scan>
tops_status scan_as(processor *on, const scanning &s, tops_error *err)
{
    int64_t stretches = s.table.path.stretches, width = s.job.terms.width;
    if (width == 1)
        return launch(on, err, numbers_kernel<Scan>, {stretches}, s);
    return launch(on, err, rows_kernel<Scan>, {divide_up(stretches * width, WALKERS), WALKERS}, s,
                  divider(width));
}

/* The second reading of a segment finds it in the caches. */
template <typename Real, int N>
__global__ void __launch_bounds__(THREADS, sizeof(Real) == 4 ? 4 : 3)
    softmax_teams_kernel(const __grid_constant__ scan_segments_job job,
                         const __grid_constant__ team_plan plan)
{
    const team_share share = plan.own();
    auto load = [&](auto &batch, int64_t step, int stride, int count) {
        batch.load(job.terms, job.terms.width, step, stride, count, share.column);
    };
    typename softmax<Real>::total totals[N];
    plan.fold_share(exponentiating<Real>{}, share, load, totals);
    Real factors[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        factors[i] = softmax<Real>::scale(totals[i]);
    plan.walk<Real, N>(share, load, [&](int64_t step, const Real(&terms)[N]) {
        Real results[N];
#pragma unroll
        for (int i = 0; i < N; i++)
            results[i] = exp(terms[i] - totals[i].peak) * factors[i];
        with_stored_type<Real>(job.terms.dtype, [&](auto number) {
            using T = decltype(number);
            pack<T, N> row;
#pragma unroll
            for (int i = 0; i < N; i++)
                row.at[i] = (T)results[i];
            store_pack(static_cast<T *>(job.dst) + step * job.terms.width + share.column, row);
        });
    });
}

tops_status softmax_by_teams(processor *on, const scan_segments_job &job, const team_plan &plan,
                             tops_error *err)
{
    auto kernel = job.terms.dtype == TOPS_FLOAT64 ? softmax_teams_kernel<double, 1>
                  : plan.columns > 1 ? softmax_teams_kernel<float, PACKED_COLUMNS<float>>
                                     : softmax_teams_kernel<float, 1>;
    return launch(on, err, kernel, plan.shape(), job, plan);
}

} // namespace

tops_status cuda_scan_segments(processor *on, const scan_segments_job &job, tops_error *err)
{
    if (job.terms.of.total == 0 || job.terms.width == 0)
        return TOPS_OK;
    bool is_softmax = job.op == TOPS_SOFTMAX;
    if (team_plan plan(job.terms, job.dst); is_softmax && plan.is_suitable)
        return softmax_by_teams(on, job, plan, err);
    scratch<int64_t> befores(on);
    scratch<char> heads(on);
    stretch_table table;
    TRY(find_stretches(on, job.terms, befores, &table, err));
    if (table.path.cuts_segments) {
        reduce_segments_job cut{};
        cut.terms = job.terms;
        cut.op = is_softmax ? TOPS_LOGSUMEXP : TOPS_SUM;
        TRY(fold_stretches(on, cut, table, is_softmax ? joining::WHOLE : joining::SO_FAR, heads,
                           err));
    }
    scanning s{job, table, heads.data()};
    return with_total_type(job.terms.dtype, [&](auto number) {
        using Real = decltype(number);
        if constexpr (std::is_floating_point_v<Real>)
            if (is_softmax)
                return scan_as<softmax<Real>>(on, s, err);
        return scan_as<running_sum<Real>>(on, s, err);
    });
}
