/* Reading a cached file is a copy that one thread does slowly, so threads share a large read. */
#include "cpu/work.h"
#include "io/stream.h"

#include <unistd.h>

enum { SHARE_BYTES = 256 << 10 };

typedef struct {
    int descriptor;
    int64_t offset;
    char *dst;
    int64_t *first_unread;
} shared_read;

static void read_tile(const void *context, tile part)
{
    const shared_read *job = context;
    int64_t at = part.rows.begin, bytes = range_size(part.rows);
    int64_t got = pread(job->descriptor, job->dst + at, bytes, job->offset + at);
    if (got < bytes)
        note_fault(job->first_unread, at + greatest(got, 0));
}

tops_status regular_file_read(void *self, char *dst, int64_t bytes, int64_t *got, tops_error *err)
{
    tiling grid = tile_every(bytes, SHARE_BYTES, 1);
    if (bytes <= SHARE_BYTES || grid.threads == 1)
        return descriptor_read(self, dst, bytes, got, err);

    int64_t first_unread = NONE;
    shared_read job = {*(int *)self, lseek(*(int *)self, 0, SEEK_CUR), dst, &first_unread};
    run_tiles(grid, read_tile, &job);
    /* A plain read tells the end of the file from a failure. */
    if (first_unread == 0)
        return descriptor_read(self, dst, bytes, got, err);
    *got = first_unread == NONE ? bytes : first_unread;
    return lseek(job.descriptor, *got, SEEK_CUR) < 0 ? fail_system("read", err) : TOPS_OK;
}
