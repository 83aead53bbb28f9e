/* Each pass's tiles of a group are cut into the same number of *slices*. Tickets are dealt in
 * steps: step s has slice s of the first pass, slice s - lag of the second, and s - 2 lag of the
 * third. Two conditions make every tile wait only for earlier tickets:
 *
 *     lag >= slices                                a pass follows the one before it in its group
 *     slots * slices >= (passes - 1) lag + slices  a group follows the last one in its slot
 *
 * Each is met with a *delay* to spare, of about the steps that are running at any time, so that
 * tiles seldom have to wait at all. A longer one would push points out of the cache. */
#include "device/gpu/plan.h"

#include "base/integers.h"

#include <math.h>

enum {
    /* The last tile of a group is short, and the last slice has blank tickets. With this many
     * tiles in each, that wastes a few percent. */
    LEAST_TILES = 16
};

static int64_t choose_group(const sf_design *design, int64_t units, int64_t room) {
    int64_t group = 1;
    for (int i = 0; i < design->count; i++) {
        const int64_t lines = (int64_t)LEAST_TILES * design->recipe[i].tile.lines;
        group = sf_max(group, sf_divide_up(lines, design->unit_lines[i]));
    }
    return sf_max(1, sf_min(sf_min(group, units), room / 4 / design->count));
}

static void cut_slices(const sf_design *design, sf_chain_arguments *arguments) {
    int64_t fewest = INT64_MAX;
    for (int i = 0; i < design->count; i++) {
        const int64_t lines = (int64_t)arguments->group_units * design->unit_lines[i];
        arguments->link[i].tiles = (unsigned)sf_divide_up(lines, design->recipe[i].tile.lines);
        fewest = sf_min(fewest, arguments->link[i].tiles);
    }
    arguments->slices = (unsigned)sf_max(1, fewest / 2 / LEAST_TILES);
    arguments->step_tiles = 0;
    sf_link_arguments *link = arguments->link;
    do {
        link->slice_tiles = (unsigned)sf_divide_up(link->tiles, arguments->slices);
        arguments->step_tiles += link->slice_tiles;
    } while (++link < arguments->link + design->count);
}

double sf_tickets_plan(const sf_target *target, const sf_design *design, int64_t units,
                       int64_t room, bool ring, sf_chain_arguments *arguments) {
    const int64_t passes = design->count;
    arguments->group_units = (unsigned)choose_group(design, units, room);
    cut_slices(design, arguments);
    const int64_t slices = arguments->slices;
    const int64_t groups = sf_divide_up(units, arguments->group_units);
    const int64_t most_slots = sf_min(room / arguments->group_units, SF_MOST_SLOTS);
    /* Without a ring only later passes wait, and room in the cache outweighs their time. */
    const int64_t running =
        (int64_t)target->processors * design->recipe[0].tile.blocks * (ring ? 4 : 3) / 4;
    const int64_t wanted = sf_divide_up(running, arguments->step_tiles);
    const int64_t delay =
        groups <= most_slots ? wanted : sf_min(wanted, (most_slots - passes) * slices / passes);
    if (groups > most_slots && most_slots < passes) {
        return INFINITY;
    }
    arguments->lag = (unsigned)(slices + delay);
    const int64_t most_steps = INT32_MAX / arguments->step_tiles - (passes - 1) * arguments->lag;
    arguments->groups = (unsigned)sf_min(arguments->groups, most_steps / slices);
    /* A ring is kept small, to stay in the cache. Without one, slots are only counters. */
    const int64_t slots = ring ? sf_divide_up(passes * (slices + delay), slices) : most_slots;
    arguments->slots = (unsigned)sf_min(slots, groups);
    return (double)(wanted + slices) / (double)(delay + slices);
}

int64_t sf_tickets_count(const sf_chain_arguments *arguments, int passes) {
    return ((int64_t)arguments->groups * arguments->slices +
            (int64_t)(passes - 1) * arguments->lag) *
           arguments->step_tiles;
}
