/* How a block of N threads goes through the terms of one row of a sparse product: N at a time and
 * in order, however long the rows of b are. All its threads call each of these together. */
#pragma once

#include "cuda/pairings.cuh"
#include "cuda/warp.cuh"

/* No column, and no thread. It sorts last. */
constexpr unsigned VACANT = 0xffffffff;

/* In place of the type of the values, while rows are only measured. */
struct unvalued {
};

template <typename T>
constexpr bool has_values = !std::is_same_v<T, unvalued>;

template <typename T>
struct row_term {
    unsigned column; /* VACANT for a thread that has none */
    T a, b;
};

/* It lives in shared memory. */
template <int N>
struct row_walker {
    int warp_sums[N / WARP];
    int ends[N];       /* for each of N entries of a, the terms up to its last */
    int64_t shifts[N]; /* and from the number of a term of its, to the entry of b */

    /* The sum of the numbers of the threads up to this one, and of its own. */
    __device__ int sum_to_thread(int number, int &total)
    {
        int sum = sum_to_lane(number), warp = threadIdx.x / WARP;
        __syncthreads();
        if (threadIdx.x % WARP == WARP - 1)
            warp_sums[warp] = sum;
        __syncthreads();
        total = 0;
#pragma unroll
        for (int other = 0; other < N / WARP; other++) {
            sum += other == warp ? total : 0;
            total += warp_sums[other];
        }
        return sum;
    }

    template <typename T>
    __device__ row_term<T> fetch(const multiply_sparse_job &job, int64_t first_entry, int number,
                                 int total) const
    {
        row_term<T> term = {VACANT, {}, {}};
        if (number >= total)
            return term;
        int entry = 0;
#pragma unroll
        for (int step = N / 2; step > 0; step /= 2)
            entry += ends[entry + step - 1] <= number ? step : 0;
        int64_t at = shifts[entry] + number;
        term.column = job.of.b_cols[at];
        if constexpr (has_values<T>) {
            term.a = static_cast<const T *>(job.a_values)[first_entry + entry];
            term.b = static_cast<const T *>(job.b_values)[at];
        }
        return term;
    }

    /* Calls visit(term) in every thread for each N terms. Only the part clip(span) of each row of b
     * counts, and N such parts hold under 2^30 entries. A barrier comes before the first visit. */
    template <typename T, typename Clip, typename Visit>
    __device__ void walk(const multiply_sparse_job &job, int64_t row, Clip clip, Visit visit)
    {
        entry_span entries = row_span(job.of.a_bounds, row);
        int thread = threadIdx.x;
        for (int64_t first = entries.begin; first < entries.end; first += N) {
            entry_span span = {0, 0};
            if (first + thread < entries.end)
                span = clip(paired_span(&job.of, first + thread));
            int total, end = sum_to_thread((int)(span.end - span.begin), total);
            ends[thread] = end;
            shifts[thread] = span.end - end;
            __syncthreads();
            row_term<T> next = fetch<T>(job, first, thread, total);
            for (int done = 0; done < total; done += N) {
                row_term<T> term = next;
                next = fetch<T>(job, first, done + N + thread, total);
                visit(term);
            }
        }
    }
};

/* Adds each thread's term to its sum. Threads that have one sum have one `claim` too, which is
 * VACANT before and after, and by which they go in the order of their numbers. Atomic additions
 * would go in any order, and so round differently from one run to the next. */
template <typename T>
__device__ void add_in_turn(const row_term<T> &term, T *sum, unsigned *claim)
{
    bool waits = term.column != VACANT;
    do {
        if (waits)
            atomicMin(claim, threadIdx.x);
        __syncthreads();
        if (waits && atomicCAS(claim, threadIdx.x, VACANT) == threadIdx.x) {
            *sum += term.a * term.b;
            waits = false;
        }
    } while (__syncthreads_or(waits));
}
