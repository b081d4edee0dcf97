/* Finding the ends of lines in bulk, so that threads can share a text. LF, CRLF and CR all count.
 */
#ifndef TOPS_IO_LINE_ENDS_H
#define TOPS_IO_LINE_ENDS_H

#include "text/text.h"

/* Looks at the byte after, too. */
static inline bool ends_line(const char *at)
{
    return (at[0] == '\n') | ((at[0] == '\r') & (at[1] != '\n'));
}

static inline int64_t count_lines(tops_text text)
{
    enum { RUN_BYTES = 128 }; /* few enough to count in bytes, which vectorises well */
    int64_t lines = text.size > 0, at = 0;
    for (; at + RUN_BYTES < text.size; at += RUN_BYTES) {
        uint8_t in_run = 0;
        for (int i = 0; i < RUN_BYTES; i++)
            in_run += ends_line(text.bytes + at + i);
        lines += in_run;
    }
    for (; at + 1 < text.size; at++)
        lines += ends_line(text.bytes + at);
    return lines;
}

#endif
