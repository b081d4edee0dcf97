/* Decimal digits, eight at a time. */
#ifndef TOPS_IO_DIGITS_H
#define TOPS_IO_DIGITS_H

#include <stdint.h>
#include <string.h>

enum { RUN_DIGITS = 8 };

typedef struct {
    int count;
    uint64_t value;
} digit_run;

/* The digits with which RUN_DIGITS readable bytes start, with no branch for each. */
static inline digit_run leading_digits(const char *at)
{
    const uint64_t each_byte = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word ^= '0' * each_byte;
    uint64_t others = (word | (word + 6 * each_byte)) & 0xF0 * each_byte;
    int count = others ? __builtin_ctzll(others) / 8 : RUN_DIGITS;
    if (count == 0)
        return (digit_run){0, 0};
    word <<= 8 * (RUN_DIGITS - count);
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return (digit_run){count, word * (1 + (UINT64_C(10000) << 32)) >> 32};
}

/* Wraps if the digits are too many. */
static inline uint64_t append_digits(uint64_t number, digit_run run)
{
    static const uint32_t scale[RUN_DIGITS + 1] = {1,      10,      100,      1000,     10000,
                                                   100000, 1000000, 10000000, 100000000};
    return number * scale[run.count] + run.value;
}

#endif
