/* sort_pairs, on CUB. */
#include "cuda/runtime.cuh"

#include <cub/device/device_radix_sort.cuh>

tops_status cuda_sort_pairs(processor *on, const sort_pairs_job &job, tops_error *err)
{
    if (job.count == 0)
        return TOPS_OK;
    return with_id_type(job.keys, [&](auto key) {
        return with_id_type(job.payload, [&](auto item) {
            using Key = std::make_unsigned_t<decltype(key)>;
            using Item = decltype(item);
            int bits = (int)least(greatest(job.key_bits, 1), 8 * sizeof key);
            return run_cub(on, err, [&](void *memory, size_t &bytes, cudaStream_t stream) {
                return cub::DeviceRadixSort::SortPairs(
                    memory, bytes, (const Key *)job.keys.data, (Key *)job.sorted_keys.data,
                    (const Item *)job.payload.data, (Item *)job.sorted_payload.data, job.count, 0,
                    bits, stream);
            });
        });
    });
}
