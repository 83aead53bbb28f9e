/* Finds a run of a pass's lines. */
#ifndef SF_LOCATIONS_H
#define SF_LOCATIONS_H

#include "base/integers.h"
#include "passes/arguments.h"

/* Along the fastest loop each line is a fixed step from the last, which saves the divisions.
 * `start` is where the first one lies. */
static inline void sf_locate_lines(const sf_arguments *arguments, int64_t first, int count,
                                   sf_location start, sf_location *at) {
    const sf_loop_arguments *loop = &arguments->loop[0];
    const bool stepping = arguments->loop_count > 0 && arguments->real_digit == 0;
    for (int i = 0; i < count;) {
        /* The last line of a paired loop starts afresh, since it may lack a partner. */
        const int64_t line = first + i;
        const int64_t left =
            stepping ? loop->length - line % loop->length - (arguments->paired_loop == 0) : 1;
        const int end = (int)sf_min(count, i + sf_max(left, 1));
        sf_location next = i == 0 ? start : sf_locate(arguments, (uint64_t)line);
        for (; i < end; i++) {
            at[i] = next;
            sf_advance(&next, loop, 1);
        }
    }
}

#endif
