/* The map primitive. A kernel serves a dtype and a family of ops, and picks the op once a vector.
 * The families are apart so that a cheap op does not pay for the registers of a dear one. */
#include "cuda/dtypes.cuh"
#include "cuda/map_stream.cuh"

#include <cuda/std/complex>

namespace
{

using cuda::std::complex;

/* How many blocks should fit a multiprocessor, which caps the registers. */
constexpr int RESIDENT = 1024 / MAP_THREADS;

enum class family { ARITHMETIC, TESTS, DIVISIONS, FUNCTIONS };

struct mapping {
    void *dst;
    int64_t count;
    tops_op op;
    map_source a, b, c;
    first_noted *first_bad;
};

template <typename T>
constexpr bool is_complex = false;
template <typename T>
constexpr bool is_complex<complex<T>> = true;

/* The type that a dtype's numbers are computed in. */
template <typename T>
using working = std::conditional_t<is_complex<T>, T, accumulator<T>>;

#define exp_of exp
#define log_of log
#define tanh_of tanh
#define modulus_of abs
#define quotient_of(a, b) ((a) / (b))

template <typename Number>
__device__ Number log1p_of(Number x)
{
    if constexpr (is_complex<Number>)
        return log(Number(1) + x);
    else
        return log1p(x);
}

#define CASE(op, value)                                                                            \
    case op:                                                                                       \
        _Pragma("unroll") for (int i = 0; i < N; i++)                                              \
        {                                                                                          \
            [[maybe_unused]] const Number a = as.at[i], b = bs.at[i];                              \
            results.at[i] = Result(working<Result>(value));                                        \
        }                                                                                          \
        break;

#define APPLY(table)                                                                               \
    switch (op) {                                                                                  \
        table(CASE) default : __builtin_unreachable();                                             \
    }

template <family of, typename Result, typename T, int N>
__device__ pack<Result, N> apply(tops_op op, const pack<T, N> &as, const pack<T, N> &bs, T limit)
{
    using Number = working<T>;
    using word [[maybe_unused]] = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    constexpr bool is_integer = std::is_integral_v<T>;
    [[maybe_unused]] const Number one(1), c = limit;
    pack<Result, N> results;
    if constexpr (of == family::ARITHMETIC && is_integer)
        APPLY(INTEGER_ARITHMETIC)
    else if constexpr (of == family::ARITHMETIC && is_complex<T>)
        APPLY(COMPLEX_ARITHMETIC)
    else if constexpr (of == family::ARITHMETIC)
        APPLY(REAL_ARITHMETIC)
    else if constexpr (of == family::TESTS && is_complex<T>)
        APPLY(EQUALITY_TESTS)
    else if constexpr (of == family::TESTS)
        APPLY(REAL_TESTS)
    else if constexpr (is_integer)
        APPLY(INTEGER_DIVISIONS)
    else if constexpr (of == family::DIVISIONS && is_complex<T>)
        APPLY(COMPLEX_DIVISIONS)
    else if constexpr (of == family::DIVISIONS)
        APPLY(REAL_DIVISIONS)
    else if constexpr (is_complex<T>)
        APPLY(COMPLEX_FUNCTIONS)
    else
        APPLY(FLOATING_FUNCTIONS)
    return results;
}

template <typename T, int N>
__device__ void note_undefined(const mapping &job, int64_t position, const pack<T, N> &divisors)
{
    if (!job.first_bad)
        return;
    int first = N;
#pragma unroll
    for (int i = N - 1; i >= 0; i--)
        first = is_undefined(job.op, divisors.at[i]) ? i : first;
    if (first < N && position + first < job.count)
        job.first_bad->note(position + first);
}

template <typename T, family of>
__global__ void __launch_bounds__(MAP_THREADS, RESIDENT)
    map_kernel(const __grid_constant__ mapping job)
{
    constexpr int N = vector_of<T>::size;
    using Result = std::conditional_t<of == family::TESTS, uint8_t, T>;
    map_share<N> share(job.count);
    map_stream<T, N> as(job.a, share), bs(job.b, share);
    share.produce(job.dst, [&](int64_t position) {
        pack<T, N> a = as.next(position), b = of == family::FUNCTIONS ? a : bs.next(position);
        if constexpr (of == family::DIVISIONS && std::is_integral_v<T>)
            note_undefined(job, position, b);
        return apply<of, Result>(job.op, a, b, with_bits_of<T>(job.c.constant));
    });
}

template <typename Unit>
__global__ void __launch_bounds__(MAP_THREADS, RESIDENT)
    where_kernel(const __grid_constant__ mapping job)
{
    constexpr int N = vector_of<Unit>::size;
    map_share<N> share(job.count);
    map_stream<Unit, N> as(job.a, share), bs(job.b, share);
    map_stream<uint8_t, N> conditions(job.c, share);
    share.produce(job.dst, [&](int64_t position) {
        pack<Unit, N> chosen = as.next(position), b = bs.next(position);
        pack<uint8_t, N> takes_a = conditions.next(position);
#pragma unroll
        for (int i = 0; i < N; i++)
            chosen.at[i] = takes_a.at[i] ? chosen.at[i] : b.at[i];
        return chosen;
    });
}

template <typename T>
auto kernel_for(tops_op op) -> void (*)(mapping)
{
    if (is_test(op))
        return map_kernel<T, family::TESTS>;
    if (op >= TOPS_DIVIDE && op <= TOPS_POWER)
        return map_kernel<T, family::DIVISIONS>;
    if constexpr (!std::is_integral_v<T>) {
        if ((op >= TOPS_SQRT && op <= TOPS_SIGMOID) || (is_complex<T> && op == TOPS_ABS))
            return map_kernel<T, family::FUNCTIONS>;
    }
    return map_kernel<T, family::ARITHMETIC>;
}

template <typename Work>
tops_status with_number(tops_dtype dtype, Work work)
{
    if (dtype == TOPS_COMPLEX64)
        return work(complex<float>{});
    return dtype == TOPS_COMPLEX128 ? work(complex<double>{}) : with_real(dtype, work);
}

} // namespace

tops_status cuda_map(processor *on, const map_job &job, tops_error *err)
{
    return with_note(on, job.first_bad, err, [&](first_noted *first_bad) {
        mapping plan = {job.dst,           job.count,         job.op,   map_source(job.a),
                        map_source(job.b), map_source(job.c), first_bad};
        return with_number(job.dtype, [&](auto number) {
            using T = decltype(number);
            auto kernel =
                job.op == TOPS_WHERE ? where_kernel<bits_of<sizeof(T)>> : kernel_for<T>(job.op);
            return launch(on, err, kernel,
                          {divide_up(job.count, map_share<vector_of<T>::size>::TILE), MAP_THREADS},
                          plan);
        });
    });
}
