/* scan_lengths, on CUB. Integer sums are the same in any order. */
#include "cuda/runtime.cuh"

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace
{

/* The lengths, and a 0 after them so that the scan ends with their total. */
template <typename Bound>
struct length_at {
    id_array lengths;
    int64_t count;

    __host__ __device__ Bound operator()(int64_t i) const
    {
        return i < count ? (Bound)id_at(lengths, i) : 0;
    }
};

} // namespace

tops_status cuda_scan_lengths(processor *on, const scan_lengths_job &job, tops_error *err)
{
    return with_id_type(job.bounds, [&](auto bound) {
        using Bound = decltype(bound);
        auto lengths = thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0),
                                                       length_at<Bound>{job.lengths, job.count});
        return run_cub(on, err, [&](void *memory, size_t &bytes, cudaStream_t stream) {
            return cub::DeviceScan::ExclusiveSum(memory, bytes, lengths, (Bound *)job.bounds.data,
                                                 job.count + 1, stream);
        });
    });
}
