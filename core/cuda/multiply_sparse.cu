/* Sparse x sparse. A row goes one of three ways, by its size:
 *
 *   merged    a few short rows of b, by one thread
 *   hashed    by a warp or a block, in a table in shared memory, whose columns are then sorted
 *   windowed  by a block, with a bit for each column of a window, which slides along the row
 *
 * Each way first measures the row and later fills it. None takes memory by the terms. */
#include "cuda/row_terms.cuh"

namespace
{

constexpr int MERGED_ENTRIES = 8, MERGED_TERMS = 64;

/* A table is at most half full. Without values it has room for more, which it needs: until a row
 * is measured, only its terms tell how long it may be. */
template <typename T>
struct tables {
    static constexpr int WARP_SLOTS = has_values<T> ? 512 : 1024;
    static constexpr int BLOCK_SLOTS = !has_values<T> ? 8192 : sizeof(T) <= 8 ? 2048 : 1024;
    static constexpr int BLOCK_THREADS = has_values<T> ? 128 : 256;
};

constexpr int WINDOW = 1 << 17, WINDOW_THREADS = 512, WINDOW_CLAIMS = 4096;

/* Merged rows are done at once. Each other way has a list of its rows. */
enum { WARP_HASHED, BLOCK_HASHED, WINDOWED, MERGED, LISTS = MERGED };

/* Blocks stride over a list that is longer than this. */
constexpr int64_t MOST_BLOCKS = 1 << 16;

/* While rows are measured, the job has only its factors. */
struct product_pass {
    multiply_sparse_job job;
    int32_t *lengths;
};

template <typename T>
__device__ int longest_possible(const multiply_sparse_job &job, int64_t row)
{
    if constexpr (has_values<T>)
        return (int)(id_at(job.bounds, row + 1) - id_at(job.bounds, row));
    else
        return (int)least(terms_in(&job.of, row), job.of.columns);
}

template <typename T>
__device__ void merge_row(const product_pass &pass, int64_t row)
{
    const multiply_sparse_job &job = pass.job;
    entry_span entries = row_span(job.of.a_bounds, row), spans[MERGED_ENTRIES];
    unsigned heads[MERGED_ENTRIES];
#pragma unroll
    for (int k = 0; k < MERGED_ENTRIES; k++) {
        spans[k] = entries.begin + k < entries.end ? paired_span(&job.of, entries.begin + k)
                                                   : entry_span{0, 0};
    }
#pragma unroll
    for (int k = 0; k < MERGED_ENTRIES; k++)
        heads[k] = spans[k].begin < spans[k].end ? job.of.b_cols[spans[k].begin] : VACANT;

    int64_t place = has_values<T> ? id_at(job.bounds, row) : 0;
    for (;; place++) {
        unsigned column = VACANT;
#pragma unroll
        for (int k = 0; k < MERGED_ENTRIES; k++)
            column = min(column, heads[k]);
        if (column == VACANT)
            break;
        [[maybe_unused]] T sum = {};
#pragma unroll
        for (int k = 0; k < MERGED_ENTRIES; k++) {
            if (heads[k] != column)
                continue;
            if constexpr (has_values<T>)
                sum += static_cast<const T *>(job.a_values)[entries.begin + k] *
                       static_cast<const T *>(job.b_values)[spans[k].begin];
            heads[k] = ++spans[k].begin < spans[k].end ? job.of.b_cols[spans[k].begin] : VACANT;
        }
        if constexpr (has_values<T>) {
            id_store(job.cols, place, column);
            static_cast<T *>(job.values)[place] = sum;
        }
    }
    if constexpr (!has_values<T>)
        pass.lengths[row] = (int32_t)place;
}

template <typename T>
__device__ int way_for(const multiply_sparse_job &job, int64_t row)
{
    entry_span entries = row_span(job.of.a_bounds, row);
    if (entries.end - entries.begin <= MERGED_ENTRIES && terms_in(&job.of, row) <= MERGED_TERMS)
        return MERGED;
    int length = longest_possible<T>(job, row);
    if (length <= tables<T>::WARP_SLOTS / 2)
        return WARP_HASHED;
    return length <= tables<T>::BLOCK_SLOTS / 2 ? BLOCK_HASHED : WINDOWED;
}

/* Each list has room for all the rows. Their order on it makes no difference to the result. */
template <typename T>
__global__ void __launch_bounds__(THREADS)
    merge_or_list_kernel(const __grid_constant__ product_pass pass, int64_t *lists,
                         unsigned long long *list_sizes)
{
    int64_t row = thread_index(), rows = pass.job.of.rows;
    int way = row < rows ? way_for<T>(pass.job, row) : NONE, lane = threadIdx.x % WARP;
    for (int list = 0; list < LISTS; list++) {
        unsigned lanes = __ballot_sync(ALL_LANES, way == list);
        unsigned long long first = 0;
        if (lane == 0 && lanes)
            first = atomicAdd(list_sizes + list, (unsigned long long)__popc(lanes));
        int64_t place =
            (int64_t)__shfl_sync(ALL_LANES, first, 0) + __popc(lanes & ((1u << lane) - 1));
        if (way == list)
            lists[list * rows + place] = row;
    }
    if (way == MERGED)
        merge_row<T>(pass, row);
}

/* The least power of two, from 2 on, that is not under `count`. */
__device__ int power_holding(int count)
{
    return 2 << (32 - __clz((max(count, 2) - 1) / 2));
}

/* Finds a column among `slots` keys, or puts it there and counts it in `added`. */
__device__ int slot_of(unsigned column, unsigned *keys, int slots, int &added)
{
    for (int slot = (int)__umulhi(column * 2654435761u, slots);; slot = (slot + 1) & (slots - 1)) {
        unsigned held = atomicCAS(keys + slot, VACANT, column);
        added += held == VACANT;
        if (held == VACANT || held == column)
            return slot;
    }
}

/* A bitonic sort, with a barrier after it. `count` is a power of two. */
template <int N>
__device__ void sort_columns(unsigned *columns, int count)
{
    for (int run = 2; run <= count; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            for (int pair = threadIdx.x; pair < count / 2; pair += N) {
                int low = 2 * pair - (pair & (gap - 1));
                unsigned x = columns[low], y = columns[low + gap];
                bool rises = (low & run) == 0;
                columns[low] = rises ? min(x, y) : max(x, y);
                columns[low + gap] = rises ? max(x, y) : min(x, y);
            }
            __syncthreads();
        }
    }
}

struct whole_span {
    __device__ entry_span operator()(entry_span span) const
    {
        return span;
    }
};

template <int N, int SLOTS>
__device__ void measure_hashed(const product_pass &pass, int64_t row)
{
    __shared__ row_walker<N> walker;
    __shared__ unsigned keys[SLOTS];
    int slots = power_holding(2 * longest_possible<unvalued>(pass.job, row)), added = 0, length;
    for (int slot = threadIdx.x; slot < slots; slot += N)
        keys[slot] = VACANT;
    walker.template walk<unvalued>(pass.job, row, whole_span{}, [&](row_term<unvalued> term) {
        if (term.column != VACANT)
            slot_of(term.column, keys, slots, added);
    });
    walker.sum_to_thread(added, length);
    if (threadIdx.x == 0)
        pass.lengths[row] = length;
}

template <typename T, int N, int SLOTS>
__device__ void fill_hashed(const multiply_sparse_job &job, int64_t row)
{
    __shared__ row_walker<N> walker;
    __shared__ unsigned keys[SLOTS], claims[SLOTS];
    __shared__ T sums[SLOTS];
    int length = longest_possible<T>(job, row), slots = power_holding(2 * length), added = 0;
    for (int slot = threadIdx.x; slot < slots; slot += N) {
        keys[slot] = claims[slot] = VACANT;
        sums[slot] = T{};
    }
    walker.template walk<T>(job, row, whole_span{}, [&](const row_term<T> &term) {
        int slot = term.column == VACANT ? 0 : slot_of(term.column, keys, slots, added);
        add_in_turn(term, sums + slot, claims + slot);
    });

    /* The claims are all vacant again, and so pad the columns that take their place. */
    unsigned *columns = claims;
    int held = 0, total;
    for (int slot = threadIdx.x; slot < slots; slot += N)
        held += keys[slot] != VACANT;
    int place = walker.sum_to_thread(held, total) - held;
    for (int slot = threadIdx.x; slot < slots; slot += N) {
        if (keys[slot] != VACANT)
            columns[place++] = keys[slot];
    }
    __syncthreads();
    sort_columns<N>(columns, slots / 2);
    int64_t first = id_at(job.bounds, row);
    for (int i = threadIdx.x; i < length; i += N) {
        id_store(job.cols, first + i, columns[i]);
        static_cast<T *>(job.values)[first + i] = sums[slot_of(columns[i], keys, slots, added)];
    }
}

template <typename T, int N, int SLOTS>
__global__ void __launch_bounds__(N)
    hashed_kernel(const __grid_constant__ product_pass pass, const int64_t *rows, int64_t count)
{
    for (int64_t i = blockIdx.x; i < count; i += gridDim.x) {
        if constexpr (has_values<T>)
            fill_hashed<T, N, SLOTS>(pass.job, rows[i]);
        else
            measure_hashed<N, SLOTS>(pass, rows[i]);
        __syncthreads();
    }
}

/* The first entry of a span of b whose column is not under `column`. */
__device__ int64_t first_from(const sparse_factors &of, entry_span span, unsigned column)
{
    if (column == 0 || column >= of.columns)
        return column == 0 ? span.begin : span.end;
    while (span.begin < span.end) {
        int64_t middle = span.begin + (span.end - span.begin) / 2;
        if ((unsigned)of.b_cols[middle] < column)
            span.begin = middle + 1;
        else
            span.end = middle;
    }
    return span.begin;
}

/* Which of the WINDOW columns from some start a row has. It lives in shared memory. */
struct column_window {
    static constexpr int N = WINDOW_THREADS, WORDS = WINDOW / 32, THREAD_WORDS = WORDS / N;

    row_walker<N> walker;
    unsigned words[WORDS];
    int before[WORDS / 2]; /* the bits set before each pair of words */
    unsigned next_start;   /* the row's first column after the window, or VACANT */

    template <typename T, typename Visit>
    __device__ void walk(const multiply_sparse_job &job, int64_t row, unsigned start, Visit visit)
    {
        auto clip = [&](entry_span span) {
            span.begin = first_from(job.of, span, start);
            int64_t end = first_from(job.of, span, start + WINDOW);
            if (!has_values<T> && end < span.end)
                atomicMin(&next_start, (unsigned)job.of.b_cols[end]);
            return entry_span{span.begin, end};
        };
        walker.walk<T>(job, row, clip, visit);
    }

    /* Sets all the members, and gives the number of columns. */
    __device__ int mark(const multiply_sparse_job &job, int64_t row, unsigned start)
    {
        __syncthreads();
        for (int word = threadIdx.x; word < WORDS; word += N)
            words[word] = 0;
        if (threadIdx.x == 0)
            next_start = VACANT;
        __syncthreads();
        walk<unvalued>(job, row, start, [&](row_term<unvalued> term) {
            if (term.column != VACANT)
                atomicOr(words + (term.column - start) / 32, 1u << (term.column - start) % 32);
        });
        __syncthreads();

        int first = threadIdx.x * THREAD_WORDS, own = 0, total;
        for (int word = first; word < first + THREAD_WORDS; word++)
            own += __popc(words[word]);
        int sum = walker.sum_to_thread(own, total) - own;
        for (int word = first; word < first + THREAD_WORDS; word += 2) {
            before[word / 2] = sum;
            sum += __popc(words[word]) + __popc(words[word + 1]);
        }
        __syncthreads();
        return total;
    }

    /* How many of the columns are under start + offset. */
    __device__ int rank(unsigned offset) const
    {
        unsigned word = offset / 32;
        return before[word / 2] + (word % 2 ? __popc(words[word - 1]) : 0) +
               __popc(words[word] & ((1u << offset % 32) - 1));
    }
};

/* Writes the `count` entries of a marked window, from the entry `first` of the product. */
template <typename T>
__device__ void fill_window(const multiply_sparse_job &job, int64_t row, column_window &window,
                            unsigned start, int64_t first, int count)
{
    __shared__ unsigned claims[WINDOW_CLAIMS];
    T *sums = static_cast<T *>(job.values) + first;
    for (int i = threadIdx.x; i < WINDOW_CLAIMS; i += WINDOW_THREADS)
        claims[i] = VACANT;
    for (int i = threadIdx.x; i < count; i += WINDOW_THREADS)
        sums[i] = T{};
    for (int word = threadIdx.x; word < window.WORDS; word += WINDOW_THREADS) {
        int64_t place = first + window.rank(word * 32);
        for (unsigned bits = window.words[word]; bits; bits &= bits - 1)
            id_store(job.cols, place++, start + word * 32 + __ffs(bits) - 1);
    }
    window.walk<T>(job, row, start, [&](const row_term<T> &term) {
        int place = term.column == VACANT ? 0 : window.rank(term.column - start);
        add_in_turn(term, sums + place, claims + place % WINDOW_CLAIMS);
    });
}

template <typename T>
__global__ void __launch_bounds__(WINDOW_THREADS, 2)
    windowed_kernel(const __grid_constant__ product_pass pass, const int64_t *rows, int64_t count)
{
    __shared__ column_window window;
    for (int64_t i = blockIdx.x; i < count; i += gridDim.x) {
        int64_t row = rows[i], place = has_values<T> ? id_at(pass.job.bounds, row) : 0;
        for (unsigned start = 0; start != VACANT; start = window.next_start) {
            int marked = window.mark(pass.job, row, start);
            if constexpr (has_values<T>)
                fill_window<T>(pass.job, row, window, start, place, marked);
            place += marked;
        }
        if (!has_values<T> && threadIdx.x == 0)
            pass.lengths[row] = (int32_t)place;
    }
}

template <typename T>
tops_status run_pass(processor *on, const product_pass &pass, tops_error *err)
{
    int64_t rows = pass.job.of.rows, sizes[LISTS];
    scratch<int64_t> lists(on);
    scratch<unsigned long long> list_sizes(on);
    TRY(lists.allocate(LISTS * rows, err));
    TRY(list_sizes.allocate_filled(LISTS, 0, err));
    TRY(launch(on, err, merge_or_list_kernel<T>, {divide_up(rows, THREADS)}, pass, lists.data(),
               list_sizes.data()));
    TRY(list_sizes.read(sizes, err));

    auto run_list = [&](int list, auto kernel, int threads) {
        return launch(on, err, kernel, {least(sizes[list], MOST_BLOCKS), threads}, pass,
                      lists.data() + list * rows, sizes[list]);
    };
    constexpr int N = tables<T>::BLOCK_THREADS;
    TRY(run_list(WINDOWED, windowed_kernel<T>, WINDOW_THREADS));
    TRY(run_list(BLOCK_HASHED, hashed_kernel<T, N, tables<T>::BLOCK_SLOTS>, N));
    return run_list(WARP_HASHED, hashed_kernel<T, WARP, tables<T>::WARP_SLOTS>, WARP);
}

} // namespace

tops_status cuda_measure_product(processor *on, const measure_product_job &job, tops_error *err)
{
    product_pass pass = {{}, job.lengths};
    pass.job.of = job.of;
    return run_pass<unvalued>(on, pass, err);
}

tops_status cuda_multiply_sparse(processor *on, const multiply_sparse_job &job, tops_error *err)
{
    return with_summed_type(job.dtype, [&](auto number) {
        return run_pass<decltype(number)>(on, {job, nullptr}, err);
    });
}
