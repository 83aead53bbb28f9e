/* Finds a run of a pass's lines. */
#ifndef SF_LOCATIONS_H
#define SF_LOCATIONS_H

#include "base/integers.h"
#include "passes/arguments.h"

/* Finds `count` lines from line `first` on, which lies at `start`. It counts through the loops,
 * since dividing for each line would take longer than a short line's transform. */
static inline void sf_locate_lines(const sf_arguments *arguments, int64_t first, int count,
                                   sf_location start, sf_location *at) {
    const sf_loop_arguments *loop = arguments->loop;
    const int last = arguments->loop_count - 1;
    int64_t index[SF_MAX_LOOPS];
    for (int d = 0; d < last; d++) {
        index[d] = first % loop[d].length;
        first /= loop[d].length;
    }
    index[sf_max(last, 0)] = first;
    for (int i = 0;;) {
        /* The last line of a paired loop takes the long way, since it may lack a partner. */
        const int64_t left = loop->length - 1 - index[0] - (arguments->paired_loop == 0);
        const int end =
            i + (arguments->real_digit ? 0 : (int)sf_max(0, sf_min(left, count - 1 - i)));
        index[0] += end - i;
        for (; i < end; i++) {
            at[i] = start;
            sf_advance(&start, loop, 1);
        }
        at[i] = start;
        if (++i >= count) {
            return;
        }
        int d = 0;
        for (; ++index[d] == loop[d].length && d < last; d++) {
            sf_advance(&start, &loop[d], 1 - index[d]);
            index[d] = 0;
        }
        sf_advance(&start, &loop[d], 1);
        if (arguments->paired_loop >= 0) {
            start.has_partner = 2 * index[arguments->paired_loop] + 1 < arguments->rows;
        }
        if (arguments->real_digit != 0) {
            start.own_mirror = 2 * start.coordinate % arguments->real_digit == 0;
        }
    }
}

/* Lines that are evenly spaced in two ways: `count` along the fastest loop, and `runs` of those
 * along a slower one. Arrays are by end, and distances in bytes. */
typedef struct {
    char *data[2];
    int64_t count, runs;
    int64_t step[2], run_step[2];
} sf_grid;

/* Cuts the lines from `first` up to `end` into grids of at most `most` lines. */
typedef struct {
    const sf_arguments *arguments;
    int64_t first, end, most;
    int64_t done; /* the grids that sf_next_grid has returned of its present block */
} sf_grids;

enum {
    SF_FEW_LINES = 32,    /* a grid of fewer lines takes longer to find than to transform */
    SF_BLOCK_LINES = 1024 /* the grids of a block share cache lines, which should stay near */
};

/* Returns false when no lines are left. The runs of a grid usually follow the second loop. If the
 * faster loops are all short they follow a slower one, and a *block* of several grids then covers
 * the lines of a few of its steps. */
static inline bool sf_next_grid(sf_grids *grids, sf_grid *grid) {
    const sf_arguments *arguments = grids->arguments;
    const sf_loop_arguments *loop = arguments->loop;
    const int64_t first = grids->first;
    const int64_t room = sf_min(grids->end - first, grids->most);
    if (room <= 0) {
        return false;
    }
    *grid = (sf_grid){.count = room, .runs = 1};
    int slower = 1;
    int64_t inner = 0; /* the lines in each step of that loop, if the grid has whole runs */
    if (arguments->loop_count > 1) {
        const int64_t left = loop->length - first % loop->length;
        grid->count = sf_min(room, left);
        inner = grid->count == loop->length ? loop->length : 0;
    }
    for (; inner > 0 && slower + 1 < arguments->loop_count; slower++) {
        const int64_t wider = inner * loop[slower].length;
        if (wider >= SF_FEW_LINES || wider > room || first % wider != 0) {
            break;
        }
        inner = wider;
    }
    if (inner > 0) {
        const int64_t steps = loop[slower].length - first / inner % loop[slower].length;
        grid->runs = sf_min(sf_min(room, slower > 1 ? SF_BLOCK_LINES : room) / inner, steps);
    }
    const sf_location at = sf_locate(arguments, (uint64_t)(first + grids->done * grid->count));
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        grid->data[end] = arguments->port[end].data + at.offset[end];
        grid->step[end] = arguments->loop_count > 0 ? loop->stride[end] : 0;
        grid->run_step[end] = inner > 0 ? loop[slower].stride[end] : 0;
    }
    if (++grids->done * grid->count >= inner) {
        grids->first += grids->done * grid->count * grid->runs;
        grids->done = 0;
    }
    return true;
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
