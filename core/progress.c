#include "progress.h"

#include <time.h>

enum { FIRST_REPORT_MS = 500, BETWEEN_REPORTS_MS = 100 };

static _Thread_local struct {
    tops_progress_watcher watcher;
    void *context;
    int64_t due_ms;
} watch;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void tops_watch_progress(tops_progress_watcher watcher, void *context)
{
    watch.watcher = watcher;
    watch.context = context;
    watch.due_ms = now_ms() + FIRST_REPORT_MS;
}

bool progress_is_due(void)
{
    return watch.watcher && now_ms() >= watch.due_ms;
}

void progress_report(int64_t done, int64_t total)
{
    if (!progress_is_due())
        return;
    watch.due_ms = now_ms() + BETWEEN_REPORTS_MS;
    watch.watcher(watch.context, done, total);
}
