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

/* Lines that are evenly spaced in two ways: `count` along the fastest loop, and `runs` of those
 * along the next. Arrays are by end, and distances in bytes. */
typedef struct {
    char *data[2];
    int64_t count, runs;
    int64_t step[2], run_step[2];
} sf_grid;

/* Returns the largest grid that starts at line `first`, ends by `end`, and has at most `most`
 * lines.
 */
static inline sf_grid sf_grid_at(const sf_arguments *arguments, int64_t first, int64_t end,
                                 int64_t most) {
    const sf_location at = sf_locate(arguments, (uint64_t)first);
    const sf_loop_arguments *loop = arguments->loop;
    sf_grid grid = {.count = sf_min(end - first, most), .runs = 1};
    if (arguments->loop_count > 1) {
        const int64_t run = first / loop->length;
        const int64_t left = (run + 1) * loop->length - first;
        if (left == loop->length && left <= grid.count) {
            grid.runs = sf_min(grid.count / left, loop[1].length - run % loop[1].length);
        }
        grid.count = sf_min(grid.count, left);
    }
    for (int side = SF_LOAD; side <= SF_STORE; side++) {
        grid.data[side] = arguments->port[side].data + at.offset[side];
        grid.step[side] = arguments->loop_count > 0 ? loop->stride[side] : 0;
        grid.run_step[side] = arguments->loop_count > 1 ? loop[1].stride[side] : 0;
    }
    return grid;
}

/* Returns the same lines with the two ways exchanged. */
static inline sf_grid sf_grid_transposed(sf_grid grid) {
    return (sf_grid){{grid.data[SF_LOAD], grid.data[SF_STORE]},
                     grid.runs,
                     grid.count,
                     {grid.run_step[SF_LOAD], grid.run_step[SF_STORE]},
                     {grid.step[SF_LOAD], grid.step[SF_STORE]}};
}

/* Returns the grid without the first `count` lines of each run. */
static inline sf_grid sf_grid_after(sf_grid grid, int64_t count) {
    grid.data[SF_LOAD] += count * grid.step[SF_LOAD];
    grid.data[SF_STORE] += count * grid.step[SF_STORE];
    grid.count -= count;
    return grid;
}

#endif
