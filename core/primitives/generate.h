/* The primitive that makes ranges and random numbers: each element depends on its position alone.
 */
#ifndef TOPS_PRIMITIVES_GENERATE_H
#define TOPS_PRIMITIVES_GENERATE_H

#include "primitives/numbers.h"

typedef enum {
    GENERATE_INTEGER_RANGE, /* first + i * step */
    GENERATE_REAL_RANGE,    /* real_first + i * real_step */
    GENERATE_INTEGERS,      /* uniform over the `span` integers from `first` */
    GENERATE_UNIFORM,       /* multiples of 2^-precision in [0, 1) */
    GENERATE_NORMAL,
} generator;

typedef struct {
    void *dst;
    tops_dtype dtype;
    int64_t count;
    generator kind;
    int64_t first, step;
    double real_first, real_step;
    uint64_t span;
    int precision;
    tops_random random;
} generate_job;

typedef struct {
    uint64_t low, high;
} random_bits;

/* Philox-4x32-10 (Salmon et al., 2011), keyed by the seed, at the counter (position, stream). */
PORTABLE random_bits philox(tops_random random, uint64_t position)
{
    uint32_t c0 = (uint32_t)position, c1 = (uint32_t)(position >> 32);
    uint32_t c2 = (uint32_t)random.stream, c3 = (uint32_t)(random.stream >> 32);
    uint32_t key0 = (uint32_t)random.seed, key1 = (uint32_t)(random.seed >> 32);
    for (int round = 0; round < 10; round++) {
        uint64_t first = (uint64_t)0xD2511F53 * c0, second = (uint64_t)0xCD9E8D57 * c2;
        c0 = (uint32_t)(second >> 32) ^ c1 ^ key0;
        c1 = (uint32_t)second;
        c2 = (uint32_t)(first >> 32) ^ c3 ^ key1;
        c3 = (uint32_t)first;
        key0 += 0x9E3779B9;
        key1 += 0xBB67AE85;
    }
    random_bits bits = {(uint64_t)c1 << 32 | c0, (uint64_t)c3 << 32 | c2};
    return bits;
}

PORTABLE double unit_fraction(uint64_t bits, int precision)
{
    return (double)(int64_t)(bits >> (64 - precision) << (53 - precision)) * 0x1p-53;
}

/* Scaling all 128 bits keeps the bias under 2^-64 for any span. */
PORTABLE uint64_t integer_below(random_bits bits, uint64_t span)
{
    __uint128_t carry = (__uint128_t)bits.low * span >> 64;
    return (uint64_t)(((__uint128_t)bits.high * span + carry) >> 64);
}

PORTABLE tops_scalar generated_at(const generate_job *job, int64_t i)
{
    if (job->kind == GENERATE_INTEGER_RANGE)
        return integer_scalar((int64_t)((uint64_t)job->first + (uint64_t)i * (uint64_t)job->step));
    if (job->kind == GENERATE_REAL_RANGE) {
#ifdef __CUDA_ARCH__
        /* A fused multiply-add would round differently from the CPU. */
        return real_scalar(job->real_first + __dmul_rn((double)i, job->real_step));
#else
        return real_scalar(job->real_first + (double)i * job->real_step);
#endif
    }

    random_bits bits = philox(job->random, (uint64_t)i);
    if (job->kind == GENERATE_INTEGERS)
        return integer_scalar((int64_t)((uint64_t)job->first + integer_below(bits, job->span)));
    if (job->kind == GENERATE_UNIFORM)
        return real_scalar(unit_fraction(bits.low, job->precision));
    double radius = sqrt(-2 * log(1 - unit_fraction(bits.low, 53)));
    return real_scalar(radius * cos(6.283185307179586 * unit_fraction(bits.high, 53)));
}

PORTABLE void generate_element(const generate_job *job, int64_t i)
{
    number_store(job->dst, job->dtype, i, generated_at(job, i));
}

#endif
