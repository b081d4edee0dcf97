/* trace_roots and list_ancestors. */
#include "cuda/runtime.cuh"

#include <utility>

namespace
{

/* The furthest ancestor known so far, which for a root is itself. */
struct alignas(16) jump {
    int64_t ancestor, distance;
};

/* Doubles the length of every jump, and notes the least ancestor that is still no root. */
tops_status double_jumps(processor *on, const trace_roots_job &job, const jump *from, jump *to,
                         first_noted *unfinished, tops_error *err)
{
    return for_each(on, job.nodes, err, [=] __device__(int64_t node) {
        jump first = from[node], second = from[first.ancestor];
        to[node] = {second.ancestor, first.distance + second.distance};
        if (id_at(job.parents, second.ancestor) != NONE)
            unfinished->note(second.ancestor);
    });
}

} // namespace

/* A jump as long as the node count that reaches no root ends on a cycle, and every node of a cycle
 * is the end of one. */
tops_status cuda_trace_roots(processor *on, const trace_roots_job &job, tops_error *err)
{
    scratch<jump> memory(on);
    TRY(memory.allocate(2 * job.nodes, err));
    jump *jumps = memory.data(), *spare = jumps + job.nodes;
    TRY(for_each(on, job.nodes, err, [=] __device__(int64_t node) {
        int64_t parent = id_at(job.parents, node);
        jumps[node] = parent == NONE ? jump{node, 0} : jump{parent, 1};
    }));
    int64_t length = 1;
    do {
        TRY(with_note(on, job.on_cycle, err, [&](first_noted *unfinished) {
            return double_jumps(on, job, jumps, spare, unfinished, err);
        }));
        std::swap(jumps, spare);
        length *= 2;
    } while (*job.on_cycle != NONE && length < job.nodes);
    return for_each(on, job.nodes, err, [=] __device__(int64_t node) {
        id_store(job.roots, node, jumps[node].ancestor);
        id_store(job.depths, node, jumps[node].distance);
    });
}

tops_status cuda_list_ancestors(processor *on, const list_ancestors_job &job, tops_error *err)
{
    return for_each(on, job.into.count, err,
                    [=] __device__(int64_t node) { list_ancestors_of(&job, node); });
}
