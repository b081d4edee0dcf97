/* Giving shared memory back to its owner, once no queued work can touch it. */
#ifndef TOPS_EXCHANGE_HANDBACK_H
#define TOPS_EXCHANGE_HANDBACK_H

#include "processor.h"

/* Whose work must end first: the library's own for what it borrowed, and anyone's for what it lent,
 * since a consumer does not say on which streams it has used a tensor. */
typedef enum { AFTER_OUR_WORK, AFTER_ALL_WORK } handback_moment;

/* A counted value, made ahead so that letting go cannot fail. */
typedef struct handback handback;

tops_status handback_new(processor *on, handback_moment moment, int64_t bytes, handback **out,
                         tops_error *err);

/* Says what to call. Until then, there is nothing to give back. */
void handback_arm(handback *h, void (*give_back)(void *context), void *context);

/* A `give_back` for one of the library's own values. */
void handback_release(void *handle);

/* Takes over the reference, and makes the call now on the CPU, or from tops_exchange_settle for a
 * GPU. It never calls CUDA itself, and so is safe after a fork and at exit. Accepts NULL. */
void handback_start(handback *h);

#endif
