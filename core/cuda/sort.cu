/* sort_pairs, on CUB. */
#include "cuda/runtime.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace
{

/* Both of CUB's entry points run the same kernels. */
template <typename Key, typename Item>
tops_status sort(processor *on, const sort_pairs_job &job, tops_error *err)
{
    int bits = (int)least(greatest(job.key_bits, 1), 8 * sizeof(Key));
    cub::DoubleBuffer<Key> keys((Key *)job.keys.data, (Key *)job.sorted_keys.data);
    cub::DoubleBuffer<Item> items((Item *)job.payload.data, (Item *)job.sorted_payload.data);
    TRY(run_cub(on, err, [&](void *memory, size_t &bytes, cudaStream_t stream) {
        if (job.sorted_in_place)
            return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, items, job.count, 0, bits,
                                                   stream);
        return cub::DeviceRadixSort::SortPairs(memory, bytes, (const Key *)keys.Current(),
                                               keys.Alternate(), (const Item *)items.Current(),
                                               items.Alternate(), job.count, 0, bits, stream);
    }));
    if (job.sorted_in_place)
        *job.sorted_in_place = keys.Current() == job.keys.data;
    return TOPS_OK;
}

} // namespace

tops_status cuda_sort_pairs(processor *on, const sort_pairs_job &job, tops_error *err)
{
    if (job.count == 0)
        return TOPS_OK;
    return with_id_type(job.keys, [&](auto key) {
        return with_id_type(job.payload, [&](auto item) {
            return sort<std::make_unsigned_t<decltype(key)>, decltype(item)>(on, job, err);
        });
    });
}
