/* The stretches of a sparse product. With no id to check and no type to choose, a thread asks for
 * all that it will need before it waits for any. What is read or written only once is marked so,
 * which leaves the caches to the dense factor. */
#include "cuda/products.cuh"

namespace
{

template <typename Real, typename Id>
struct product {
    stretch_table table;
    int64_t width;
    const Id *ids;
    const Real *weights, *src;
    Real *dst, *heads, *tails;

    /* The row that takes a stretch's piece of a segment. */
    __device__ Real *place_of(const fold_stretch &part, int64_t segment, bool began_earlier) const
    {
        if (segment == part.open)
            return tails + part.index * width;
        return began_earlier ? heads + part.index * width : dst + segment * width;
    }
};

/* Neighbouring threads take neighbouring entries, whose columns are often neighbours too. */
template <typename Real, typename Id>
__global__ void __launch_bounds__(THREADS, sizeof(Real) + sizeof(Id) == 8 ? 4 : 3)
    vector_kernel(const __grid_constant__ product<Real, Id> p)
{
    __shared__ typename staged_stretch<Real>::memory shared;
    const fold_stretch part = p.table[blockIdx.x];
    staged_stretch<Real> staged(shared, part);
    staged.prefetch_edges(p.table.path, part);
    const int count = staged.own_steps();
    const int64_t first = part.start + threadIdx.x;
    if (count > 0) {
        Id ids[STAGED_EACH];
        term_batch<Real, STAGED_EACH, 1> terms;
#pragma unroll
        for (int k = 0; k < STAGED_EACH; k++)
            ids[k] = k < count ? __ldcs(p.ids + first + k * THREADS) : 0;
#pragma unroll
        for (int k = 0; k < STAGED_EACH; k++)
            terms.at[k][0] = k < count ? __ldcs(p.weights + first + k * THREADS) : 0;
#pragma unroll
        for (int k = 0; k < STAGED_EACH; k++)
            terms.at[k][0] *= __ldg(p.src + ids[k]);
        staged.put(terms);
    }
    staged.put_edges(p.table.path, part);
    auto deliver = [&](team crew, piece own) {
        Real sum = staged.fold_piece(summing<Real>{}, crew, own) + 0; /* of nothing, 0 and not -0 */
        if (own.index != NONE && crew.rank() == 0)
            *p.place_of(part, part.first + own.index, own.began_earlier) = sum;
    };
    staged.visit_pieces([](piece) { return false; }, deliver);
}

template <typename Real, int N>
__device__ void store_once(Real *to, const pack<Real, N> &stored)
{
    std::conditional_t<N == 1, Real, uint4> bits;
    memcpy(&bits, &stored, sizeof bits);
    __stcs(reinterpret_cast<decltype(bits) *>(to), bits);
}

/* A thread walks down N columns of a stretch. Its batches run across the ends of segments, so that
 * short ones keep as many loads in flight, and it reads ids and bounds a turn before their use. */
template <typename Real, typename Id, int N, int BATCH>
__global__ void __launch_bounds__(WALKERS, BATCH == WALK_BATCH ? 5 : 8)
    matrix_kernel(const __grid_constant__ product<Real, Id> p, divider packs)
{
    auto [index, pack_index] = packs(thread_index());
    if (index >= p.table.path.stretches)
        return;
    const fold_stretch part = p.table[index];
    const id_array bounds = p.table.path.of.bounds;
    const int64_t column = pack_index * N;
    const int steps = (int)(part.stop - part.start), last = (int)(part.last - part.first);
    auto end_of = [&](int piece) {
        return (int)(least(id_at(bounds, part.first + min(piece, last) + 1), part.stop) -
                     part.start);
    };

    pack<Real, N> sums = {};
    int piece = 0, end = end_of(0), next_end = end_of(1);
    bool began_earlier = id_at(bounds, part.first) < part.start;
    auto deliver = [&] {
        store_once(p.place_of(part, part.first + piece, began_earlier) + column, sums);
        sums = {};
        began_earlier = false;
        end = next_end;
        next_end = end_of(++piece + 1);
    };

    const Id *all_ids = p.ids + part.start;
    const Real *all_weights = p.weights + part.start, *src = p.src + column;
    Id ids[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        ids[k] = k < steps ? all_ids[k] : 0;
#pragma unroll 1
    for (int step = 0; step < steps; step += BATCH) {
        pack<Real, N> rows[BATCH];
        Real weights[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            rows[k] = load_pack<pack<Real, N>>(src + ids[k] * p.width);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            weights[k] = k < steps - step ? (all_weights + step)[k] : 0;
            ids[k] = BATCH + k < steps - step ? (all_ids + step)[BATCH + k] : 0;
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            if (k < steps - step) {
#pragma unroll 1
                while (end == step + k)
                    deliver();
#pragma unroll
                for (int i = 0; i < N; i++)
                    sums.at[i] += weights[k] * rows[k].at[i];
            }
        }
    }
#pragma unroll 1
    while (piece <= last)
        deliver();
}

template <typename Real, typename Id>
tops_status multiply(processor *on, const product<Real, Id> &p, tops_error *err)
{
    int64_t stretches = p.table.path.stretches;
    if (p.width == 1)
        return launch(on, err, vector_kernel<Real, Id>, {stretches}, p);
    constexpr int N = vector_of<Real>::size;
    bool is_packed =
        common_unit((uintptr_t)p.src, (uintptr_t)p.dst, p.width * sizeof(Real)) == VECTOR_BYTES;
    divider packs(is_packed ? p.width / N : p.width);
    auto kernel = !is_packed           ? matrix_kernel<Real, Id, 1, WALK_BATCH>
                  : p.width < WIDE_ROW ? matrix_kernel<Real, Id, N, WALK_BATCH>
                                       : matrix_kernel<Real, Id, N, WALK_BATCH / 2>;
    return launch(on, err, kernel, {divide_up(stretches * packs.divisor, WALKERS), WALKERS}, p,
                  packs);
}

} // namespace

tops_status multiply_pieces(processor *on, const reduce_segments_job &job,
                            const stretch_table &table, void *heads, void *tails, tops_error *err)
{
    const fold_terms &terms = job.terms;
    auto multiply_as = [&](auto number, auto id) {
        using Real = decltype(number);
        using Id = decltype(id);
        return multiply<Real, Id>(on,
                                  {table, terms.width, (const Id *)terms.ids.data,
                                   (const Real *)terms.weights, (const Real *)terms.src,
                                   (Real *)job.dst, (Real *)heads, (Real *)tails},
                                  err);
    };
    return with_id_type(terms.ids, [&](auto id) {
        return terms.dtype == TOPS_FLOAT32 ? multiply_as(float{}, id) : multiply_as(double{}, id);
    });
}
