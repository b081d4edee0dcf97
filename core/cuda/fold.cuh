/* Folding each segment, in an order that depends on the bounds alone and at a cost that does not
 * depend on skew.
 *
 * A thread folds one column of one segment. So that no thread is left with a long one, aligned
 * chunks inside long segments are folded first, then chunks of those chunks, and so on: a thread
 * takes fewer than 2 * CHUNK items from each tier. `Terms` provides:
 *     total, CHUNK, start()
 *     add(total &, segment, begin, end, column)   folds in a range of the segment's steps
 *     merge(total &, const total &) */
#pragma once

#include "cuda/divider.cuh"
#include "cuda/runtime.cuh"

template <typename Terms>
struct folder {
    using total = typename Terms::total;
    static constexpr int64_t CHUNK = Terms::CHUNK, LONG = 2 * CHUNK;

    Terms terms;
    segments of;
    divider columns;
    int64_t *owners; /* for each chunk of steps, the long segment that holds it, or NONE */
    total *chunks;   /* the tiers one after another, each of [chunks, columns] */

    /* A long segment's total is ready, in the place of its first chunk. */
    __device__ total fold(int64_t segment, int64_t begin, int64_t end, int64_t column) const
    {
        if (end - begin >= LONG)
            return chunks[divide_up(begin, CHUNK) * columns.divisor + column];
        total sum = terms.start();
        terms.add(sum, segment, begin, end, column);
        return sum;
    }

    __device__ void find_owner(int64_t chunk) const
    {
        int64_t segment = segment_holding(of.bounds, 0, of.count - 1, chunk * CHUNK);
        int64_t begin = id_at(of.bounds, segment), end = id_at(of.bounds, segment + 1);
        owners[chunk] = end - begin >= LONG && end >= (chunk + 1) * CHUNK ? segment : NONE;
    }

    /* The steps are tier 0. */
    __device__ total *tier_start(int tier) const
    {
        total *start = chunks;
        for (int64_t count = of.total / CHUNK; tier > 1; tier--, count /= CHUNK)
            start += count * columns.divisor;
        return start;
    }

    __device__ __noinline__ total add(total sum, int tier, int64_t segment, int64_t begin,
                                      int64_t end, int64_t column) const
    {
        if (tier == 0) {
            terms.add(sum, segment, begin, end, column);
            return sum;
        }
        const total *folded = tier_start(tier) + column;
        for (int64_t i = begin; i < end; i++)
            terms.merge(sum, folded[i * columns.divisor]);
        return sum;
    }

    /* The i-th total of a tier whose every chunk spans `span` of the first tier's. */
    __device__ void fold_chunk(int tier, int64_t span, int64_t i) const
    {
        auto [chunk, column] = columns(i);
        int64_t segment = owners[chunk * span];
        if (segment != NONE && owners[(chunk + 1) * span - 1] == segment)
            tier_start(tier)[i] =
                add(terms.start(), tier - 1, segment, chunk * CHUNK, (chunk + 1) * CHUNK, column);
    }

    /* Puts a long segment together, if the i-th total of the first tier is its first. */
    __device__ void fold_long(int64_t i) const
    {
        auto [chunk, column] = columns(i);
        int64_t segment = owners[chunk];
        if (segment == NONE || (chunk > 0 && owners[chunk - 1] == segment))
            return;
        int64_t begin = id_at(of.bounds, segment), end = id_at(of.bounds, segment + 1);
        total sum = terms.start();
        int tier = 0;
        for (; end - begin >= LONG; tier++) {
            int64_t first_chunk = divide_up(begin, CHUNK), end_chunk = end / CHUNK;
            sum = add(sum, tier, segment, begin, first_chunk * CHUNK, column);
            sum = add(sum, tier, segment, end_chunk * CHUNK, end, column);
            begin = first_chunk;
            end = end_chunk;
        }
        chunks[i] = add(sum, tier, segment, begin, end, column);
    }
};

template <typename Terms>
tops_status fold_long_segments(processor *on, const folder<Terms> &folding, int64_t longest,
                               tops_error *err)
{
    int64_t chunks = folding.of.total / Terms::CHUNK, columns = folding.columns.divisor, span = 1;
    TRY(for_each(on, chunks, err, [=] __device__(int64_t chunk) { folding.find_owner(chunk); }));
    for (int tier = 1; longest / span >= folding.LONG; tier++, span *= Terms::CHUNK)
        TRY(for_each(on, chunks / span * columns, err,
                     [=] __device__(int64_t i) { folding.fold_chunk(tier, span, i); }));
    return for_each(on, chunks * columns, err, [=] __device__(int64_t i) { folding.fold_long(i); });
}

/* Folds the long segments, and calls finish(folder) for the rest. None exceeds `longest`. */
template <typename Terms, typename Finish>
tops_status with_folder(processor *on, const Terms &terms, segments of, int64_t longest,
                        int64_t columns, tops_error *err, Finish finish)
{
    folder<Terms> folding{terms, of, divider(columns), nullptr, nullptr};
    scratch<int64_t> owners(on);
    scratch<typename Terms::total> chunks(on);
    if (longest >= folding.LONG) {
        TRY(owners.allocate(of.total / Terms::CHUNK, err));
        TRY(chunks.allocate(of.total / (Terms::CHUNK - 1) * columns, err));
        folding.owners = owners.data();
        folding.chunks = chunks.data();
        TRY(fold_long_segments(on, folding, longest, err));
    }
    return finish(folding);
}
