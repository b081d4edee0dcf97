/* How long work tells the calling thread's watcher how far it has come.
 *
 * A watcher may throw: LuaJIT does so at Ctrl-C. So report only from the calling thread, outside
 * run_tiles and the callbacks of other libraries, with all that you hold in OWNED variables. */
#ifndef TOPS_PROGRESS_H
#define TOPS_PROGRESS_H

#include "tensorops.h"

/* For work whose progress costs something to find out. */
bool progress_is_due(void);

/* Does nothing unless a report is due. `total` is NONE if it is not known. */
void progress_report(int64_t done, int64_t total);

#endif
