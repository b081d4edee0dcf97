/* reduce_segments by teams, each of which has a whole segment. */
#include "cuda/results.cuh"
#include "cuda/teams.cuh"

namespace
{

template <typename Fold, bool GATHERS, int N>
__global__ void __launch_bounds__(THREADS, sizeof(typename Fold::total) == 4 && !GATHERS ? 5 : 3)
    teams_kernel(const __grid_constant__ reduce_segments_job job,
                 const __grid_constant__ team_plan plan, Fold fold, first_noted *bad)
{
    const team_share share = plan.own();
    const int64_t width = job.terms.width;
    auto load = [&](auto &batch, int64_t step, int stride, int count) {
        if constexpr (GATHERS)
            batch.gather(job, bad, width, step, stride, count, share.column);
        else
            batch.load(job.terms, width, step, stride, count, share.column);
    };
    typename Fold::total sums[N];
    plan.fold_share(fold, share, load, sums);
    if (share.segment != NONE && plan.crew.rank() == 0)
        store_results(fold, job, share.segment, share.begin, share.end, share.column, sums);
}

template <typename Fold, bool GATHERS>
auto kernel_for(const team_plan &plan)
{
    return plan.columns > 1 ? teams_kernel<Fold, GATHERS, PACKED_COLUMNS<typename Fold::real>>
                            : teams_kernel<Fold, GATHERS, 1>;
}

} // namespace

tops_status reduce_by_teams(processor *on, const reduce_segments_job &job, const team_plan &plan,
                            tops_error *err)
{
    return with_note(on, job.first_bad, err, [&](first_noted *bad) {
        return with_fold(job, [&](auto fold) {
            using Fold = decltype(fold);
            auto kernel = job.terms.ids.data || job.terms.weights
                              ? kernel_for<Fold, Fold::MAY_GATHER>(plan)
                              : kernel_for<Fold, false>(plan);
            return launch(on, err, kernel, plan.shape(), job, plan, fold, bad);
        });
    });
}
