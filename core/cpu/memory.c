/* Small blocks come from malloc. Large ones are mapped and then reused, since faulting a page in
 * costs more than copying it. */
#include "cpu/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>

enum {
    LARGE_BYTES = 64 << 10, /* malloc would give a few such blocks back to the system at once */
    HUGE_PAGE = 2 << 20,
    MAX_SIZE_STEP = 64 << 20,
    RECLAIMABLE_BYTES = 32 << 20,
    CACHE_SLOTS = 256,
    CACHE_SLACK = 8 << 20,
    CACHE_SECONDS = 10,
};

/* AddressSanitizer sees overruns only in what malloc gave. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define MALLOC_ONLY true
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(MALLOC_ONLY)
#define MALLOC_ONLY true
#endif
#ifndef MALLOC_ONLY
#define MALLOC_ONLY false
#endif

typedef struct {
    void *memory;
    int64_t bytes;
    time_t released;
} idle_block;

static struct {
    pthread_mutex_t lock;
    idle_block idle[CACHE_SLOTS]; /* oldest first */
    int idle_count;
    int64_t idle_bytes, live_bytes, peak_bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int64_t machine_bytes;

static void lock_cache(void)
{
    pthread_mutex_lock(&cache.lock);
}

static void unlock_cache(void)
{
    pthread_mutex_unlock(&cache.lock);
}

int64_t memory_start(void)
{
    struct sysinfo machine;
    machine_bytes = sysinfo(&machine) == 0
                        ? (int64_t)((machine.totalram + machine.totalswap) * machine.mem_unit)
                        : INT64_MAX / 4;
    (void)pthread_atfork(lock_cache, unlock_cache, unlock_cache);
    return machine_bytes;
}

static bool is_mapped(int64_t bytes)
{
    return !MALLOC_ONLY && bytes >= LARGE_BYTES;
}

/* Four sizes to each doubling let near sizes share blocks. Pages never touched cost nothing. */
static int64_t block_size(int64_t bytes)
{
    int64_t step = least((int64_t)1 << (61 - __builtin_clzll((uint64_t)bytes)), MAX_SIZE_STEP);
    return divide_up(bytes, step) * step;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec;
}

static void *take_idle(int slot)
{
    idle_block taken = cache.idle[slot];
    cache.idle_count--;
    cache.idle_bytes -= taken.bytes;
    memmove(&cache.idle[slot], &cache.idle[slot + 1],
            (size_t)(cache.idle_count - slot) * sizeof taken);
    return taken.memory;
}

static void unmap_oldest(void)
{
    size_t bytes = (size_t)cache.idle[0].bytes;
    munmap(take_idle(0), bytes);
}

static void shrink_cache(int64_t limit)
{
    while (cache.idle_count > 0 && cache.idle_bytes > limit)
        unmap_oldest();
}

static void *map_block(int64_t bytes)
{
    size_t size = (size_t)bytes, slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *mapped =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    if (!slack)
        return mapped;
    size_t skipped = -(uintptr_t)mapped % HUGE_PAGE;
    if (skipped)
        munmap(mapped, skipped);
    munmap(mapped + skipped + size, slack - skipped);
    madvise(mapped + skipped, size, MADV_HUGEPAGE);
    return mapped + skipped;
}

static void *find_block(int64_t bytes)
{
    for (int slot = cache.idle_count - 1; slot >= 0; slot--)
        if (cache.idle[slot].bytes == bytes)
            return take_idle(slot);

    /* Idle blocks may fill the room under the most that was ever in use, and half as much again. */
    int64_t live = cache.live_bytes + bytes;
    shrink_cache(greatest(cache.peak_bytes + cache.peak_bytes / 2 - live, CACHE_SLACK));
    void *memory = map_block(bytes);
    if (memory)
        return memory;
    shrink_cache(0);
    return map_block(bytes);
}

void *memory_allocate(processor *on, int64_t bytes)
{
    (void)on;
    if (bytes > machine_bytes)
        return NULL;
    void *memory = is_mapped(bytes) ? NULL : malloc((size_t)bytes);
    if (memory)
        return memory;

    lock_cache();
    if (is_mapped(bytes)) {
        memory = find_block(block_size(bytes));
        cache.live_bytes += memory ? block_size(bytes) : 0;
        cache.peak_bytes = greatest(cache.peak_bytes, cache.live_bytes);
    } else {
        shrink_cache(0);
        memory = malloc((size_t)bytes);
    }
    unlock_cache();
    return memory;
}

void memory_release(processor *on, void *memory, int64_t bytes)
{
    (void)on;
    if (!is_mapped(bytes)) {
        free(memory);
        return;
    }
    idle_block released = {memory, block_size(bytes), seconds_now()};
    /* The pages stay in place unless the system runs short, whoever it is that needs them. */
    if (released.bytes >= RECLAIMABLE_BYTES)
        madvise(memory, (size_t)released.bytes, MADV_FREE);
    lock_cache();
    while (cache.idle_count == CACHE_SLOTS ||
           (cache.idle_count > 0 && released.released - cache.idle[0].released > CACHE_SECONDS))
        unmap_oldest();
    cache.idle[cache.idle_count++] = released;
    cache.idle_bytes += released.bytes;
    cache.live_bytes -= released.bytes;
    shrink_cache(machine_bytes / 4);
    unlock_cache();
}

int64_t memory_cached_bytes(processor *on)
{
    (void)on;
    lock_cache();
    int64_t bytes = cache.idle_bytes;
    unlock_cache();
    return bytes;
}
