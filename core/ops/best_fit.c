/* A bin too full for the present size waits in a heap, roomiest on top, until the sizes fall to its
 * room. It is then fuller than every bin that has room already, so those form a stack whose top is
 * always the best fit, and nothing is ever searched. */
#include "ops/best_fit.h"

typedef struct {
    int64_t room, id;
} bin;

typedef struct {
    bin *at;
    int64_t count;
} bin_list;

static bool fits_worse(bin a, bin b)
{
    return a.room != b.room ? a.room > b.room : a.id > b.id;
}

/* Puts a bin into the hole at `place`, or above it. */
static void heap_raise(bin_list *heap, int64_t place, bin added)
{
    for (; place > 0 && fits_worse(added, heap->at[(place - 1) / 2]); place = (place - 1) / 2)
        heap->at[place] = heap->at[(place - 1) / 2];
    heap->at[place] = added;
}

static bin heap_pop(bin_list *heap)
{
    bin top = heap->at[0], last = heap->at[--heap->count];
    int64_t place = 0;
    for (int64_t child = 1; child < heap->count; place = child, child = 2 * place + 1) {
        child += child + 1 < heap->count && fits_worse(heap->at[child + 1], heap->at[child]);
        heap->at[place] = heap->at[child];
    }
    heap_raise(heap, place, last);
    return top;
}

tops_status best_fit(id_array sizes, int64_t count, int64_t capacity, id_array item_bins,
                     int64_t *bins, tops_error *err)
{
    /* The heap grows from the front of one array and the stack from its back. */
    OWNED tops_tensor *holder = NULL;
    bin_list waiting = {0};
    TRY(tensor_host_array(count, sizeof(bin), &holder, &waiting.at, err));
    bin *stack = waiting.at;
    int64_t top = count, opened = 0;

    for (int64_t i = 0; i < count; i++) {
        int64_t size = id_at(sizes, i);
        while (waiting.count > 0 && waiting.at[0].room >= size)
            stack[--top] = heap_pop(&waiting);
        bin chosen = top < count ? stack[top++] : (bin){capacity, opened++};
        id_store(item_bins, i, chosen.id);
        chosen.room -= size;
        if (chosen.room >= size)
            stack[--top] = chosen;
        else if (chosen.room >= id_at(sizes, count - 1))
            heap_raise(&waiting, waiting.count++, chosen);
    }
    *bins = opened;
    return TOPS_OK;
}
