#include "exchange/handback.h"

#include "object.h"

#include <pthread.h>

/* A queue is full at this part of its device's memory, or at this many entries. */
enum { WAITING_PART = 64, MOST_WAITING = 1024 };

struct handback {
    object header;
    handback *next;
    processor *on;
    handback_moment moment;
    int64_t weight;
    void (*give_back)(void *context);
    void *context;
};

typedef struct {
    handback *_Atomic first;
    _Atomic int64_t weight;
} queue;

static queue queues[MAX_CUDA_DEVICES][AFTER_ALL_WORK + 1];
static _Atomic uint64_t devices_in_use; /* a bit a device */

/* A forked child cannot use its parent's GPU. */
static void forget_queues(void)
{
    atomic_store(&devices_in_use, 0);
}

__attribute__((constructor)) static void start(void)
{
    (void)pthread_atfork(NULL, NULL, forget_queues);
}

static int64_t full_weight(const processor *on)
{
    return on->capacity / WAITING_PART;
}

tops_status handback_new(processor *on, handback_moment moment, int64_t bytes, handback **out,
                         tops_error *err)
{
    TRY(object_new(sizeof **out, NULL, out, err));
    (*out)->on = on;
    (*out)->moment = moment;
    (*out)->weight = greatest(least(bytes, full_weight(on)), full_weight(on) / MOST_WAITING + 1);
    if (on->id != TOPS_CPU)
        atomic_fetch_or(&devices_in_use, (uint64_t)1 << on->id);
    return TOPS_OK;
}

void handback_arm(handback *h, void (*give_back)(void *context), void *context)
{
    h->give_back = give_back;
    h->context = context;
}

void handback_release(void *handle)
{
    tops_release(handle);
}

/* Memory that has gone back and forth has a chain of owners, each of which lets go of the next. A
 * loop unwinds it, where recursion would overflow the stack. */
static void finish(handback *h)
{
    static _Thread_local handback *due;
    static _Thread_local bool unwinding;
    h->next = due;
    due = h;
    if (unwinding)
        return;
    unwinding = true;
    while ((h = due)) {
        due = h->next;
        h->give_back(h->context);
        tops_release(h);
    }
    unwinding = false;
}

void handback_start(handback *h)
{
    if (!h || !h->give_back) {
        tops_release(h);
    } else if (h->on->id == TOPS_CPU) {
        finish(h);
    } else {
        queue *waiting = &queues[h->on->id][h->moment];
        atomic_fetch_add(&waiting->weight, h->weight);
        h->next = atomic_load(&waiting->first);
        while (!atomic_compare_exchange_weak(&waiting->first, &h->next, h)) {
        }
    }
}

static tops_status settle(processor *on, handback_moment moment, bool wait, tops_error *err)
{
    queue *waiting = &queues[on->id][moment];
    if (!atomic_load(&waiting->first))
        return TOPS_OK;
    bool is_full = atomic_load(&waiting->weight) >= full_weight(on);
    if (!wait && !is_full && !(moment == AFTER_OUR_WORK && on->backend->is_idle(on)))
        return TOPS_OK;

    /* Taken first, so that the wait covers every one of them. */
    handback *h = atomic_exchange(&waiting->first, NULL);
    tops_status status = moment == AFTER_OUR_WORK ? on->backend->synchronize(on, err)
                                                  : on->backend->synchronize_all(on, err);
    for (handback *next; h; h = next) {
        next = h->next;
        atomic_fetch_sub(&waiting->weight, h->weight);
        if (status == TOPS_OK)
            finish(h);
        else
            handback_start(h);
    }
    return status;
}

tops_status tops_exchange_settle(bool wait, tops_error *err)
{
    for (uint64_t left = atomic_load(&devices_in_use); left; left &= left - 1) {
        processor *on;
        TRY(processor_get(__builtin_ctzll(left), &on, err));
        TRY(settle(on, AFTER_OUR_WORK, wait, err));
        TRY(settle(on, AFTER_ALL_WORK, wait, err));
    }
    return TOPS_OK;
}
