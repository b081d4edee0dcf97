/* Moving an index. Its table and vectors cross, and the rest is worked out again on arrival. */
#include "ops/tree_index.h"

tops_status tops_tree_index_to(const tops_tree_index *index, tops_device device,
                               tops_tree_index **out, tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    if (on == index->info->on)
        return SHARE(out, index);
    OWNED tops_tensor *info = NULL, *vectors = NULL;
    TRY(elements_on(index->info, on, &info, err));
    TRY(elements_on(index->vectors, on, &vectors, err));
    return tops_tdm_from_info(info, vectors, out, err);
}
