/* search_beam. One block takes a query all the way down, with its nodes in shared memory if they
 * fit there. Their order in a list varies from run to run, but no result depends on it. */
#include "cuda/vectors.cuh"
#include "cuda/warp.cuh"

#include <type_traits>

namespace
{

constexpr int FEWEST_THREADS = 128, MOST_THREADS = 512, RESIDENT_THREADS = 1024;
constexpr int MOST_SHARED_BYTES = 46 << 10, SHARED_BYTES_A_THREAD = 96;
constexpr int64_t MOST_SCRATCH_BYTES = 256 << 20;
constexpr int TEAM = 8;       /* lanes that read as many rows together, a vector each at a time */
constexpr int LINK_BATCH = 4; /* links that a thread asks for before it waits */
constexpr int DIGIT_BITS = 8, BINS = 1 << DIGIT_BITS, ID_BITS = 32;

/* A cost above an id. No two entries of a list are equal, and the lower is the better. */
template <typename Real>
using entry_of = std::conditional_t<sizeof(Real) == 4, uint64_t, unsigned __int128>;

struct tallies {
    int bins[BINS];            /* zeros between passes */
    int digit, before, within; /* the bin that a pass chose, and the entries before and in it */
    int chosen, inner, leaves; /* the lengths of lists that are being written */
};

__device__ int lane_index()
{
    return (int)threadIdx.x % WARP;
}

/* Gives each lane that wants one a place at the end of a list. The whole warp calls it. */
__device__ int claim_place(int *length, bool wants)
{
    unsigned wanting = __ballot_sync(ALL_LANES, wants);
    if (wanting == 0)
        return 0;
    int first = lane_index() == 0 ? atomicAdd(length, __popc(wanting)) : 0;
    return __shfl_sync(ALL_LANES, first, 0) + __popc(wanting & ((1u << lane_index()) - 1));
}

/* ---- Scoring ---- */

/* Where the i-th number of this lane's share lies, among those that its team reads from `start`. */
template <bool ALIGNED, int SIZE>
__device__ int share_column(int start, int i)
{
    int member = lane_index() % TEAM;
    return start + (ALIGNED ? member * SIZE + i : i * TEAM + member);
}

/* Past the width it reads the start of the row, so that no load has a condition. */
template <bool ALIGNED, typename Real>
__device__ vector_of<Real> load_share(const void *rows, int64_t row_start, int start, int width)
{
    constexpr int SIZE = vector_of<Real>::size;
    auto address = [&](int i) {
        int column = share_column<ALIGNED, SIZE>(start, i);
        return static_cast<const Real *>(rows) + (column < width ? column : 0) + row_start;
    };
    if constexpr (ALIGNED) {
        return load_pack<vector_of<Real>>(address(0));
    } else {
        vector_of<Real> share;
#pragma unroll
        for (int i = 0; i < SIZE; i++)
            share.at[i] = *address(i);
        return share;
    }
}

/* Gives member m of a team the team's total of sums[m]. Each step halves what a lane holds. */
template <typename Real>
__device__ Real total_for_member(Real (&sums)[TEAM])
{
#pragma unroll
    for (int half = TEAM / 2; half > 0; half /= 2) {
        bool is_upper = lane_index() & half;
#pragma unroll
        for (int i = 0; i < TEAM / 2; i++) {
            if (i < half) {
                Real own = is_upper ? sums[i + half] : sums[i];
                Real other = is_upper ? sums[i] : sums[i + half];
                sums[i] = own + __shfl_xor_sync(ALL_LANES, other, half);
            }
        }
    }
    return sums[0];
}

/* The inner product of the query and each lane's node. The whole warp calls it. */
template <bool ALIGNED, typename Real>
__device__ Real score_node(const search_beam_job &job, int64_t query, int node)
{
    constexpr int SIZE = vector_of<Real>::size;
    Real score = 0;
#pragma unroll 1
    for (int start = 0; start < job.width; start += TEAM * SIZE) {
        auto factors = load_share<ALIGNED, Real>(job.queries, query * job.width, start, job.width);
        vector_of<Real> rows[TEAM];
#pragma unroll
        for (int m = 0; m < TEAM; m++) {
            int64_t row = __shfl_sync(ALL_LANES, node, m, TEAM);
            rows[m] = load_share<ALIGNED, Real>(job.vectors, row * job.width, start, job.width);
        }
        Real sums[TEAM] = {};
#pragma unroll
        for (int i = 0; i < SIZE; i++) {
            Real factor = share_column<ALIGNED, SIZE>(start, i) < job.width ? factors.at[i] : 0;
#pragma unroll
            for (int m = 0; m < TEAM; m++)
                sums[m] = fma(rows[m].at[i], factor, sums[m]);
        }
        score += total_for_member(sums);
    }
    return score;
}

/* Puts its cost above each node of a list. */
template <bool ALIGNED, typename Real, typename Entry>
__device__ void score_nodes(const search_beam_job &job, int64_t query, Entry *list, int count)
{
#pragma unroll 1
    for (int i = threadIdx.x; i - lane_index() < count; i += blockDim.x) {
        int node = i < count ? (int)list[i] : 0;
        Real score = score_node<ALIGNED, Real>(job, query, node);
        uint64_t cost = sizeof(Real) == 4 ? cost_of_float32(score) : cost_of_float64(score);
        if (i < count)
            list[i] = (Entry)cost << ID_BITS | (unsigned)node;
    }
    __syncthreads();
}

/* Gives the entries of leaves the ranks of their items for ids. */
template <typename Entry>
__device__ void rank_leaves(const search_beam_job &job, int64_t query, Entry *list, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        int rank = job.item_ranks[(int)list[i]];
        Entry cost =
            beam_excludes(&job, query, rank) ? highest_cost(job.dtype) : list[i] >> ID_BITS;
        list[i] = cost << ID_BITS | (unsigned)rank;
    }
    __syncthreads();
}

/* ---- Choosing ---- */

/* One warp finds the bin of the entry that is `wanted`th from the best, and empties the bins. */
__device__ void choose_bin(tallies &tally, int wanted)
{
    constexpr int SHARE = BINS / WARP;
    int counts[SHARE], total = 0;
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        counts[i] = tally.bins[lane_index() * SHARE + i];
        tally.bins[lane_index() * SHARE + i] = 0;
        total += counts[i];
    }
    int before = sum_to_lane(total) - total;
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        if (before < wanted && wanted <= before + counts[i]) {
            tally.digit = lane_index() * SHARE + i;
            tally.before = before;
            tally.within = counts[i];
        }
        before += counts[i];
    }
}

/* A radix select: a bound that just `wanted` of the entries do not exceed. */
template <typename Real, typename Entry>
__device__ Entry find_cutoff(tallies &tally, const Entry *list, int count, int wanted)
{
    Entry prefix = 0;
    int shift = 8 * (int)sizeof(Real) + ID_BITS;
    do {
        shift -= DIGIT_BITS;
        for (int i = threadIdx.x; i < count; i += blockDim.x) {
            Entry leading = list[i] >> shift;
            if (leading >> DIGIT_BITS == prefix)
                atomicAdd(&tally.bins[(unsigned)leading % BINS], 1);
        }
        __syncthreads();
        if (threadIdx.x < WARP)
            choose_bin(tally, wanted);
        __syncthreads();
        prefix = prefix << DIGIT_BITS | (unsigned)tally.digit;
        wanted -= tally.before;
    } while (tally.within > wanted && shift > 0);
    return prefix << shift | (((Entry)1 << shift) - 1);
}

template <typename Entry>
__device__ void copy_entries(Entry *to, const Entry *from, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        to[i] = from[i];
    __syncthreads();
}

/* Copies the best entries, up to `limit` of them, and gives their number. */
template <typename Real, typename Entry>
__device__ int choose_best(tallies &tally, Entry *chosen, const Entry *list, int count, int limit)
{
    if (count <= limit) {
        copy_entries(chosen, list, count);
        return count;
    }
    if (threadIdx.x == 0)
        tally.chosen = 0;
    Entry cutoff = find_cutoff<Real>(tally, list, count, limit);
    for (int i = threadIdx.x; i - lane_index() < count; i += blockDim.x) {
        bool is_chosen = i < count && list[i] <= cutoff;
        int place = claim_place(&tally.chosen, is_chosen);
        if (is_chosen)
            chosen[place] = list[i];
    }
    __syncthreads();
    return limit;
}

/* A bitonic sort whose comparisons all point one way, so that any count will do. */
template <typename Entry>
__device__ void sort_entries(Entry *list, int count)
{
    for (int sorted = 1; sorted < count; sorted *= 2) {
        for (int distance = sorted; distance > 0; distance /= 2) {
            int flipped = distance == sorted ? 2 * sorted - 1 : distance;
            for (int low = threadIdx.x; low < count; low += blockDim.x) {
                int high = low ^ flipped;
                if (low < high && high < count && list[high] < list[low]) {
                    Entry better = list[high];
                    list[high] = list[low];
                    list[low] = better;
                }
            }
            __syncthreads();
        }
    }
}

/* ---- Descending ---- */

/* Lists the nodes that `count` links lead to: inner ones from the start, and leaves from the end.
 */
template <typename Entry, typename LinkAt>
__device__ void follow_links(tallies &tally, Entry *list, int capacity, int count, LinkAt link_at)
{
    int stride = blockDim.x;
    for (int first = threadIdx.x; first - lane_index() < count; first += LINK_BATCH * stride) {
        int links[LINK_BATCH];
#pragma unroll
        for (int k = 0; k < LINK_BATCH; k++)
            links[k] = first + k * stride < count ? link_at(first + k * stride) : 0;
#pragma unroll
        for (int k = 0; k < LINK_BATCH && first - lane_index() + k * stride < count; k++) {
            int from_start = claim_place(&tally.inner, links[k] > 0);
            int from_end = claim_place(&tally.leaves, links[k] < 0);
            if (links[k] > 0)
                list[from_start] = (unsigned)links[k];
            else if (links[k] < 0)
                list[capacity - 1 - from_end] = (unsigned)-links[k];
        }
    }
    __syncthreads();
}

/* A layer's list, the best leaves so far, and room for a choice from either. A layer's leaves end
 * where the best begin, so that they compete as one list. */
__host__ __device__ int64_t entries_needed(const search_beam_job &job)
{
    return (int64_t)job.capacity + job.kept + greatest(job.beam, job.kept);
}

template <bool ALIGNED, typename Real, typename Entry>
__device__ void descend(const search_beam_job &job, int64_t query, tallies &tally, Entry *list)
{
    Entry *best = list + job.capacity, *chosen = best + job.kept;
    int held = 0;
    follow_links(tally, list, job.capacity, job.top_count, [&](int i) { return job.top_links[i]; });
    for (;;) {
        int inner = tally.inner, leaves = tally.leaves;
        score_nodes<ALIGNED, Real>(job, query, list, inner);
        if (threadIdx.x == 0)
            tally.inner = tally.leaves = 0;
        if (leaves > 0) {
            score_nodes<ALIGNED, Real>(job, query, best - leaves, leaves);
            rank_leaves(job, query, best - leaves, leaves);
            held = choose_best<Real>(tally, chosen, best - leaves, leaves + held, job.kept);
            copy_entries(best, chosen, held);
        }
        if (inner == 0)
            break;
        int parents = choose_best<Real>(tally, chosen, list, inner, job.beam);
        follow_links(tally, list, job.capacity, parents * job.branching, [&](unsigned i) {
            int64_t parent = (int)chosen[i / job.branching];
            return job.links[parent * job.branching + i % job.branching];
        });
    }
    sort_entries(best, held);
    for (int64_t i = threadIdx.x; i < job.k; i += blockDim.x) {
        Entry entry = i < held ? best[i] : (Entry)highest_cost(job.dtype) << ID_BITS;
        beam_report(&job, query * job.k + i, (uint64_t)(entry >> ID_BITS), (int)entry);
    }
}

template <typename Real, bool ALIGNED, bool IN_SHARED>
__global__ void __launch_bounds__(MOST_THREADS, RESIDENT_THREADS / MOST_THREADS)
    search_kernel(const __grid_constant__ search_beam_job job, entry_of<Real> *lists)
{
    extern __shared__ uint4 shared_list[];
    __shared__ tallies tally;
    entry_of<Real> *list = IN_SHARED ? reinterpret_cast<entry_of<Real> *>(shared_list)
                                     : lists + blockIdx.x * entries_needed(job);
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        tally.bins[bin] = 0;
    if (threadIdx.x == 0)
        tally.inner = tally.leaves = 0;
    for (int64_t query = blockIdx.x; query < job.query_count; query += gridDim.x) {
        __syncthreads();
        descend<ALIGNED, Real>(job, query, tally, list);
    }
}

/* Small blocks hide each other's waits. Large ones are for few queries, or long lists. */
int threads_for(const processor *on, int64_t queries, int64_t list_bytes)
{
    int64_t resident = (int64_t)state_of(on).multiprocessors * RESIDENT_THREADS;
    int threads = FEWEST_THREADS;
    while (threads < MOST_THREADS &&
           (queries * threads * 2 <= resident || list_bytes > threads * SHARED_BYTES_A_THREAD))
        threads *= 2;
    return threads;
}

template <typename Real, bool ALIGNED>
tops_status search(processor *on, const search_beam_job &job, tops_error *err)
{
    int64_t bytes = entries_needed(job) * (int64_t)sizeof(entry_of<Real>);
    int threads = threads_for(on, job.query_count, bytes);
    if (bytes <= MOST_SHARED_BYTES)
        return launch(on, err, search_kernel<Real, ALIGNED, true>,
                      {least(job.query_count, INT32_MAX), threads, (int)bytes}, job, nullptr);

    int64_t resident = (int64_t)state_of(on).multiprocessors * RESIDENT_THREADS / threads;
    int64_t affordable = greatest(MOST_SCRATCH_BYTES / bytes, 1);
    int64_t blocks = least(job.query_count, least(resident, affordable));
    scratch<entry_of<Real>> lists(on);
    TRY(lists.allocate(blocks * entries_needed(job), err));
    return launch(on, err, search_kernel<Real, ALIGNED, false>, {blocks, threads}, job,
                  lists.data());
}

template <typename Real>
tops_status search_in(processor *on, const search_beam_job &job, tops_error *err)
{
    bool rows_are_aligned = job.width % vector_of<Real>::size == 0;
    return rows_are_aligned ? search<Real, true>(on, job, err) : search<Real, false>(on, job, err);
}

} // namespace

tops_status cuda_search_beam(processor *on, const search_beam_job &job, tops_error *err)
{
    return job.dtype == TOPS_FLOAT32 ? search_in<float>(on, job, err)
                                     : search_in<double>(on, job, err);
}
