/* Shares a unit of a chain among the blocks of a cluster, which can reach one another's shared
 * memory. The unit is cut along its slowest axis into a *slab* for each block. A pass along another
 * axis finds all of a block's lines in that block's own slab. The pass along the slowest axis gives
 * each block an equal share of its lines, and each of those lines is *spread* over all the slabs.
 *
 * For example, four blocks share a plane of 200 rows and 120 columns. Each transforms 50 rows into
 * its slab, and then 30 columns, for which it reads 50 points from every slab. */
#include "base/integers.h"
#include "device/gpu/design.h"

enum {
    SECTOR_BYTES = 32
};

/* Returns the scalars from one index of the slowest axis to the next. */
static int64_t slowest_stride(const sf_design *design) {
    int64_t slowest = 0;
    for (const sf_recipe *recipe = design->recipe; recipe < design->recipe + design->count;
         recipe++) {
        for (const sf_end *end = recipe->pattern.end; end < recipe->pattern.end + 2; end++) {
            slowest = end->medium == SF_SHARED ? sf_max(slowest, end->stride) : slowest;
        }
    }
    return slowest;
}

/* The outermost loop of a pass within a unit, at one end. */
typedef struct {
    int64_t stride;
    int64_t lines; /* in each of its steps */
    int64_t reach; /* of the loops inside it, in scalars */
} outer_loop;

static outer_loop find_outer_loop(const sf_pattern *pattern, int end, int64_t unit_scalars) {
    const sf_fixed_loop *last = &pattern->loop[pattern->fixed_loops];
    last -= last > pattern->loop && last->stride[end] >= unit_scalars;
    outer_loop outer = {last->stride[end], 1, 0};
    for (const sf_fixed_loop *loop = pattern->loop; loop < last; loop++) {
        outer.lines *= loop->length;
        outer.reach += (int64_t)(loop->length - 1) * loop->stride[end];
    }
    return outer;
}

/* Neighbouring blocks start their lines on a sector, unless that would leave one with none. */
static int64_t spread_lines(int64_t lines, int blocks, int scalar_bytes) {
    const int64_t even = sf_divide_up(lines, blocks);
    const int64_t aligned = sf_round_up(even, SECTOR_BYTES / 2 / scalar_bytes);
    return aligned * (blocks - 1) < lines && 8 * aligned <= 9 * even ? aligned : even;
}

/* Sets a tile's lines and its spread ends. A slab has `indices` steps of `stride` scalars. */
static bool split_pass(const sf_design *design, int pass, int64_t stride, int64_t indices,
                       sf_tile *tile) {
    const sf_pattern *pattern = &design->recipe[pass].pattern;
    const int64_t lines = design->unit_lines[pass];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_end *spec = &pattern->end[end];
        if (spec->medium != SF_SHARED) {
            continue;
        }
        const outer_loop outer =
            find_outer_loop(pattern, end, design->unit_bytes / pattern->scalar_bytes);
        if (spec->stride == stride && spec->interleaved && !spec->map.on) {
            tile->slab_points[end] = (int)indices;
            tile->lines = (int)spread_lines(lines, tile->cluster, pattern->scalar_bytes);
        } else if (spec->stride > 0 && spec->stride < stride && outer.reach < stride &&
                   outer.stride > 0 && indices * stride % outer.stride == 0) {
            tile->lines = (int)sf_min(outer.lines * (indices * stride / outer.stride), lines);
        } else {
            return false;
        }
    }
    return (int64_t)tile->lines * (tile->cluster - 1) < lines &&
           (int64_t)tile->lines * tile->cluster >= lines;
}

/* Gives each slab that many indices of the slowest axis. */
static bool split_at(const sf_design *design, int blocks, int64_t stride, int64_t indices,
                     sf_tile tiles[SF_MAX_CHAIN]) {
    const int scalar_bytes = design->recipe->pattern.scalar_bytes;
    bool works = true;
    for (int pass = 0; works && pass < design->count; pass++) {
        tiles[pass] =
            (sf_tile){.cluster = blocks, .slab_bytes = (int)(indices * stride * scalar_bytes)};
        works = split_pass(design, pass, stride, indices, &tiles[pass]);
    }
    return works;
}

bool sf_cluster_split(const sf_design *signature, int blocks, sf_tile tiles[SF_MAX_CHAIN]) {
    if (blocks == 1) {
        for (int pass = 0; pass < signature->count; pass++) {
            tiles[pass] = (sf_tile){.lines = signature->unit_lines[pass],
                                    .cluster = 1,
                                    .slab_bytes = signature->unit_bytes};
        }
        return true;
    }
    const int64_t stride = slowest_stride(signature);
    if (stride == 0) {
        return false;
    }
    const int64_t unit_scalars = signature->unit_bytes / signature->recipe->pattern.scalar_bytes;
    const int64_t indices = sf_divide_up(sf_divide_up(unit_scalars, stride), blocks);
    /* Two real rows that share a line must lie in one slab. */
    return split_at(signature, blocks, stride, indices, tiles) ||
           split_at(signature, blocks, stride, indices + 1, tiles);
}
