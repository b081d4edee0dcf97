/* sum_patches, sum_ancestors and add_rows. A thread has one pack of one node's features, and keeps
 * its planes and the weights in registers. */
#include "cuda/dtypes.cuh"
#include "cuda/fold.cuh"
#include "cuda/loads.cuh"
#include "cuda/vectors.cuh"

namespace
{

/* A block lasts as long as its largest patch, so blocks are small. */
constexpr int PATCH_THREADS = 128, ROUNDS = 2;

template <typename Real>
struct plane_weights {
    Real of[PLANES];
};

template <typename Real>
__device__ Real position_among(Real rank, Real others)
{
    return others > 0 ? rank / others : Real(0.5);
}

template <typename Real>
__device__ Real sibling_position(const patch_weights &weights, int64_t node)
{
    return position_among((Real)id_at(weights.ranks, node),
                          (Real)(id_at(weights.siblings, node) - 1));
}

template <typename Real>
__device__ plane_weights<Real> weigh(const patch_weights &weights, Real position, int64_t distance)
{
    Real down = (Real)distance / (Real)weights.reach;
    Real leading = down * position, trailing = down * (1 - leading);
    return {
        {weights.mirrored ? trailing : leading, weights.mirrored ? leading : trailing, 1 - down}};
}

/* The first P planes. */
template <typename T, int N, int P = PLANES>
struct plane_sums {
    using Real = accumulator<T>;
    Real at[N][P];

    __device__ void add(const plane_weights<Real> &weights, const pack<T, N> &features)
    {
#pragma unroll
        for (int i = 0; i < N * P; i++)
            at[i / P][i % P] += weights.of[i % P] * (Real)features.at[i / P];
    }

    __device__ void add_own(const pack<T, N> &features)
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            at[i][TOP_PLANE] += (Real)features.at[i];
    }
};

template <typename T, int N>
__device__ pack<T, N> pack_at(const void *packs, int64_t i)
{
    return load_pack<pack<T, N>>(static_cast<const pack<T, N> *>(packs) + i);
}

/* A thread's planes are P packs in a row. The warp swaps them, to store side by side. */
template <typename T, int N, int P>
__device__ void store_planes(void *dst, int64_t index, int64_t count,
                             const plane_sums<T, N, P> &sums)
{
    __shared__ pack<T, N> swapped[PATCH_THREADS * P];
    int lane = threadIdx.x % WARP;
    pack<T, N> *of_warp = swapped + (threadIdx.x - lane) * P;
    __syncwarp();
#pragma unroll
    for (int k = 0; k < P; k++) {
        pack<T, N> part;
#pragma unroll
        for (int i = 0; i < N; i++)
            part.at[i] = (T)sums.at[(k * N + i) / P][(k * N + i) % P];
        store_pack(of_warp + lane * P + k, part);
    }
    __syncwarp();
    int64_t first = (index - lane) * P;
#pragma unroll
    for (int k = 0; k < P; k++) {
        int i = k * WARP + lane;
        if (first + i < count * P)
            store_pack(static_cast<pack<T, N> *>(dst) + first + i, pack_at<T, N>(of_warp, i));
    }
}

/* What a member's weights follow from. Its depth may wrap, since only differences count. */
template <typename Real>
struct alignas(2 * sizeof(Real)) member_place {
    Real position;
    unsigned depth;
};

/* Where the members are the head's children, their places in the list give their weights. Other
 * members' places are looked up beforehand, once for all the columns. */
template <typename T, int N, bool of_children, bool with_head>
struct patch_terms {
    static constexpr int P = of_children && !with_head ? SIDE_PLANES : PLANES;
    using total = plane_sums<T, N, P>;
    using Real = accumulator<T>;
    static constexpr int CHUNK = 64, BATCH = of_children || N > 1 ? 2 : 4;

    sum_patches_job job;
    int64_t packs; /* a node */
    const member_place<Real> *places;

    __device__ total start() const
    {
        return {};
    }

    __device__ void merge(total &sum, const total &other) const
    {
#pragma unroll
        for (int i = 0; i < N * P; i++)
            sum.at[i / P][i % P] += other.at[i / P][i % P];
    }

    __device__ void add(total &sum, int64_t patch, int64_t begin, int64_t end, int64_t column) const
    {
        if (begin == end)
            return;
        int64_t head = with_head || of_children ? patch : id_at(job.heads, patch);
        int64_t eldest = id_at(job.patches.bounds, patch);
        Real first_rank = (Real)(begin - eldest);
        Real others = (Real)(id_at(job.patches.bounds, patch + 1) - eldest - 1);
        auto head_depth = of_children ? 0 : (unsigned)id_at(job.depths, head);
        auto weights_of = [&](int member) {
            if constexpr (of_children) {
                return weigh(job.weights, position_among(first_rank + (Real)member, others), 1);
            } else {
                auto place = load_pack<member_place<Real>>(places + begin + member);
                return weigh(job.weights, place.position, place.depth - head_depth);
            }
        };
        id_array members = ids_from(job.members, begin);
        int count = (int)(end - begin);
#pragma unroll 1
        for (int done = 0; done < count; done += BATCH) {
            int64_t wanted[BATCH], nodes[BATCH];
            pack<T, N> features[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                wanted[k] = min(done + k, count - 1);
            load_ids(members, wanted, nodes);
#pragma unroll
            for (int k = 0; k < BATCH && done + k < count; k++)
                features[k] = pack_at<T, N>(job.x, nodes[k] * packs + column);
#pragma unroll
            for (int k = 0; k < BATCH && done + k < count; k++)
                sum.add(weights_of(done + k), features[k]);
        }
    }
};

template <typename T, int N, bool of_children, bool with_head>
__global__ void __launch_bounds__(PATCH_THREADS,
                                  of_children && sizeof(plane_sums<T, N>) <= 48 ? 10 : 8)
    patches_kernel(
        const __grid_constant__ folder<patch_terms<T, N, of_children, with_head>> folding)
{
    const sum_patches_job &job = folding.terms.job;
    int64_t count = job.patches.count * folding.columns.divisor;
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++) {
        int64_t index = ((int64_t)blockIdx.x * ROUNDS + round) * PATCH_THREADS + threadIdx.x;
        int64_t i = least(index, count - 1);
        auto [patch, column] = folding.columns(i);
        [[maybe_unused]] pack<T, N> own;
        if constexpr (with_head)
            own = pack_at<T, N>(job.x, i);
        auto sums = folding.fold(patch, id_at(job.patches.bounds, patch),
                                 id_at(job.patches.bounds, patch + 1), column);
        if constexpr (with_head)
            sums.add_own(own);
        store_planes(job.dst, index, count, sums);
    }
}

/* Calls visit(i, weights) with the same pack of each ancestor whose patch holds the i-th pack. */
template <typename Real, typename Visit>
__device__ void visit_ancestors(const sum_ancestors_job &job, divider packs, int64_t i, Visit visit)
{
    auto [node, column] = packs(i);
    int64_t ancestor = id_at(job.parents, node);
    Real position = sibling_position<Real>(job.weights, node);
    for (int64_t distance = 1; distance < job.weights.depth && ancestor != NONE; distance++) {
        visit(ancestor * packs.divisor + column, weigh(job.weights, position, distance));
        if (distance + 1 < job.weights.depth)
            ancestor = id_at(job.parents, ancestor);
    }
}

template <typename T, int N>
__global__ void __launch_bounds__(PATCH_THREADS)
    to_planes_kernel(const __grid_constant__ sum_ancestors_job job, divider packs)
{
    using Real = accumulator<T>;
    int64_t count = job.nodes * packs.divisor;
    int64_t i = job.first * packs.divisor + least(thread_index(), count - 1);
    pack<T, N> own = pack_at<T, N>(job.src, i);
    plane_sums<T, N> sums{};
    visit_ancestors<Real>(job, packs, i, [&](int64_t above, const plane_weights<Real> &weights) {
        sums.add(weights, pack_at<T, N>(job.src, above));
    });
    sums.add_own(own);
    store_planes(job.dst, thread_index(), count, sums);
}

template <typename T, int N>
struct stored_planes {
    pack<T, N> parts[PLANES];

    __device__ stored_planes(const void *src, int64_t i)
    {
#pragma unroll
        for (int k = 0; k < PLANES; k++)
            parts[k] = pack_at<T, N>(src, i * PLANES + k);
    }

    __device__ accumulator<T> operator()(int feature, int plane) const
    {
        int i = feature * PLANES + plane;
        return (accumulator<T>)parts[i / N].at[i % N];
    }
};

template <typename T, int N>
__global__ void __launch_bounds__(PATCH_THREADS)
    from_planes_kernel(const __grid_constant__ sum_ancestors_job job, divider packs)
{
    using Real = accumulator<T>;
    if (thread_index() >= job.nodes * packs.divisor)
        return;
    int64_t i = job.first * packs.divisor + thread_index();
    stored_planes<T, N> own(job.src, i);
    Real sums[N] = {};
    visit_ancestors<Real>(job, packs, i, [&](int64_t above, const plane_weights<Real> &weights) {
        stored_planes<T, N> planes(job.src, above);
#pragma unroll
        for (int k = 0; k < N * PLANES; k++)
            sums[k / PLANES] += weights.of[k % PLANES] * planes(k / PLANES, k % PLANES);
    });
    pack<T, N> features;
#pragma unroll
    for (int k = 0; k < N; k++)
        features.at[k] = (T)(sums[k] + own(k, TOP_PLANE));
    store_pack(static_cast<pack<T, N> *>(job.dst) + thread_index(), features);
}

template <typename T, int N>
__global__ void __launch_bounds__(THREADS)
    add_rows_kernel(const __grid_constant__ add_rows_job job, divider packs)
{
    using Real = accumulator<T>;
    int64_t i = thread_index();
    if (i >= job.count * packs.divisor)
        return;
    auto [row, column] = packs(i);
    pack<T, N> added = pack_at<T, N>(job.src, i);
    int64_t target = id_at(job.ids, row) * packs.divisor + column;
    pack<T, N> sums = pack_at<T, N>(job.dst, target);
#pragma unroll
    for (int k = 0; k < N; k++)
        sums.at[k] = (T)((Real)sums.at[k] + (Real)added.at[k]);
    store_pack(static_cast<pack<T, N> *>(job.dst) + target, sums);
}

/* Calls work with a number of the dtype, and how many go in a pack: a vector's worth, or one. */
template <typename Work>
tops_status with_pack(tops_dtype dtype, const void *dst, const void *src, int64_t width, Work work)
{
    return with_real_float(dtype, [&](auto number) {
        if (common_unit(dst, src, width * sizeof number) == VECTOR_BYTES)
            return work(number, std::integral_constant<int, VECTOR_BYTES / sizeof number>{});
        return work(number, std::integral_constant<int, 1>{});
    });
}

launch_shape thread_per_pack(int64_t packs)
{
    return {divide_up(packs, PATCH_THREADS), PATCH_THREADS};
}

template <typename Real>
tops_status place_members(processor *on, const sum_patches_job &job,
                          scratch<member_place<Real>> &memory, tops_error *err)
{
    TRY(memory.allocate(job.patches.total, err));
    member_place<Real> *places = memory.data();
    return for_each(on, job.patches.total, err, [=] __device__(int64_t i) {
        int64_t node = id_at(job.members, i);
        places[i] = {sibling_position<Real>(job.weights, node), (unsigned)id_at(job.depths, node)};
    });
}

template <typename T, int N, bool of_children, bool with_head>
tops_status sum_patches(processor *on, const sum_patches_job &job, tops_error *err)
{
    scratch<member_place<accumulator<T>>> places(on);
    if (!of_children)
        TRY(place_members(on, job, places, err));
    patch_terms<T, N, of_children, with_head> terms{job, job.width / N, places.data()};
    return with_folder(on, terms, job.patches, job.longest, terms.packs, err, [&](auto folding) {
        return launch(on, err, patches_kernel<T, N, of_children, with_head>,
                      thread_per_pack(divide_up(job.patches.count * terms.packs, ROUNDS)), folding);
    });
}

} // namespace

tops_status cuda_sum_patches(processor *on, const sum_patches_job &job, tops_error *err)
{
    return with_pack(job.dtype, job.dst, job.x, job.width, [&](auto number, auto size) {
        using T = decltype(number);
        constexpr int N = decltype(size)::value;
        if (job.heads.data)
            return (job.depths.data ? sum_patches<T, N, false, false>
                                    : sum_patches<T, N, true, false>)(on, job, err);
        return (job.depths.data ? sum_patches<T, N, false, true>
                                : sum_patches<T, N, true, true>)(on, job, err);
    });
}

tops_status cuda_sum_ancestors(processor *on, const sum_ancestors_job &job, tops_error *err)
{
    return with_pack(job.dtype, job.dst, job.src, job.width, [&](auto number, auto size) {
        using T = decltype(number);
        constexpr int N = decltype(size)::value;
        divider packs(job.width / N);
        return launch(on, err, job.from_planes ? from_planes_kernel<T, N> : to_planes_kernel<T, N>,
                      thread_per_pack(job.nodes * packs.divisor), job, packs);
    });
}

tops_status cuda_add_rows(processor *on, const add_rows_job &job, tops_error *err)
{
    return with_pack(job.dtype, job.dst, job.src, job.width, [&](auto number, auto size) {
        using T = decltype(number);
        constexpr int N = decltype(size)::value;
        divider packs(job.width / N);
        return launch(on, err, add_rows_kernel<T, N>,
                      {divide_up(job.count * packs.divisor, THREADS)}, job, packs);
    });
}
