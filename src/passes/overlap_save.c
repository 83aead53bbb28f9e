/* Builds a convolution in blocks: see problem/blocks.c.
 *
 * Along each blocked axis the result is covered by *regions*, each of blocks that lie alike in the
 * signal. A region is an ordinary convolution, whose blocks are one more batch axis. The first and
 * the last block reach beyond the signal, so each is a region by itself:
 *
 *     signal      |-----------------------------|
 *     blocks   [--+-----]
 *                     [--------]
 *                           [--------]
 *                                 [--------]
 *                                        [------+-]
 *
 * The last block ends where the result does, and so repeats some samples of the one before it. Its
 * kernels are then the same for a signal of any length. */
#include "base/status.h"
#include "passes/tasks.h"

enum {
    MOST_REGIONS = 4 /* along one axis */
};

/* Blocks that each give `samples` of the result, one after another from `start` on. */
typedef struct {
    int64_t start, samples, blocks;
} region;

/* How many samples before its part of the result a block starts. A packed real row is stored in
 * pairs, so the result should start at an even place of the block. */
static int64_t lead_of(const sf_problem *problem, int axis) {
    const int64_t lead = problem->length[axis] - sf_problem_hop(problem, axis);
    const bool has_room = lead >= problem->side[SUREFFT_FILTER].length[axis];
    return lead - (has_room ? sf_problem_place(problem, axis, lead) % 2 : 0);
}

static int list_regions(const sf_problem *problem, int axis, region regions[MOST_REGIONS]) {
    const int64_t hop = sf_problem_hop(problem, axis);
    const int64_t last = problem->side[SUREFFT_RESULT].length[axis] - hop;
    if (last <= 0) {
        regions[0] = (region){0, hop + last, 1};
        return 1;
    }
    /* A block lies within the signal if its result starts from `least` to `most`. */
    const int64_t least = lead_of(problem, axis) - problem->first[axis];
    const int64_t most = least + problem->side[SUREFFT_SIGNAL].length[axis] - problem->length[axis];
    int count = 0;
    if (least > 0) {
        regions[count++] = (region){0, hop, 1};
    }
    const int64_t done = count * hop;
    const int64_t blocks = sf_divide_up(sf_max(0, last - done), hop);
    /* If the middle blocks would leave the signal, they start earlier. Failing that, one of them
     * becomes a region of its own. */
    const int64_t start = sf_min(done, (most - (blocks - 1) * hop) & ~(int64_t)1);
    if (blocks > 0 && start >= sf_max(least, 0)) {
        regions[count++] = (region){start, hop, blocks};
    } else if (blocks > 0) {
        if (blocks > 1) {
            regions[count++] = (region){done, hop, blocks - 1};
        }
        regions[count++] = (region){sf_max(0, last - hop), hop, 1};
    }
    regions[count++] = (region){last, hop, 1};
    return count;
}

static void add_block_axis(sf_problem *problem, int axis, const region *own) {
    const int added = problem->rank++;
    problem->length[added] = own->blocks;
    SF_FOR_SIDES(side, problem) {
        const bool shared = side == SUREFFT_FILTER || side == SUREFFT_SPECTRUM;
        sf_layout *layout = &problem->side[side];
        layout->rank++;
        layout->length[added] = shared ? 1 : own->blocks;
        layout->stride[added] = shared ? 0 : own->samples * layout->stride[axis];
    }
}

/* Keeps one region of a blocked axis, which is then no longer blocked. */
static void keep_region(sf_builder *builder, sf_problem *problem, int axis, const region *own) {
    const int64_t start = problem->first[axis] + own->start;
    const int64_t block = start - lead_of(problem, axis);
    const int64_t skipped = sf_max(block, 0);
    SF_FOR_SIDES(side, problem) {
        sf_layout *layout = &problem->side[side];
        if (sf_gated_side(side) == SUREFFT_SIGNAL) {
            builder->offset[side] += skipped * layout->stride[axis];
            layout->length[axis] =
                sf_min(layout->length[axis], block + problem->length[axis]) - skipped;
        } else if (sf_gated_side(side) == SUREFFT_RESULT) {
            builder->offset[side] += own->start * layout->stride[axis];
            layout->length[axis] = own->samples;
        }
    }
    problem->first[axis] = sf_problem_place(problem, axis, start - skipped);
    problem->blocked &= ~(1U << axis);
    if (own->blocks > 1) {
        add_block_axis(problem, axis, own);
    } else {
        /* The stride between members changes with the signal's length. */
        problem->laddered |= 1U << axis;
    }
}

static surefft_status build_regions(sf_builder *builder) {
    const sf_problem *problem = builder->problem;
    if (!problem->blocked) {
        return sf_build_convolution(builder);
    }
    const int axis = __builtin_ctz(problem->blocked);
    region regions[MOST_REGIONS];
    const int count = list_regions(problem, axis, regions);
    for (int i = 0; i < count; i++) {
        sf_problem part = *problem;
        sf_builder inner = *builder;
        inner.problem = &part;
        keep_region(&inner, &part, axis, &regions[i]);
        SF_TRY(build_regions(&inner));
    }
    return SUREFFT_OK;
}

/* Copies the signal of the builder's problem to scratch, and makes the problem read it there. */
static surefft_status copy_signal(sf_builder *builder, sf_problem *problem) {
    sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    sf_problem copy = sf_problem_select_copy(problem, SUREFFT_SIGNAL);
    sf_layout *packed = &copy.side[copy.writes[SF_CONVOLVE]];
    sf_layout_pack_like(packed, signal);
    const int64_t scalars = sf_layout_count(packed, ~0U) * packed->width;
    builder->program->copy_bytes =
        sf_round_up(scalars * sf_side_scalar_bytes(problem, SUREFFT_SIGNAL), SF_ALIGNMENT);
    *signal = *packed;
    sf_builder copier = *builder;
    copier.problem = &copy;
    copier.ends[SF_STORE] = builder->ends[SF_LOAD] = SF_INPUT_COPY;
    return sf_build_direction(&copier, SF_CONVOLVE);
}

/* In place, a block's result would overwrite what its neighbours read. So a few members at a time
 * are copied first. */
surefft_status sf_build_blocks(sf_builder *builder) {
    const sf_problem *whole = builder->problem;
    sf_problem problem = *whole;
    problem.in_place = problem.overwrites = false;
    sf_builder inner = *builder;
    if (!whole->in_place) {
        inner.problem = &problem;
        return build_regions(&inner);
    }
    sf_view ends[2] = {sf_builder_view(builder, SF_CONVOLVE, SF_LOAD),
                       sf_builder_view(builder, SF_CONVOLVE, SF_STORE)};
    /* A convolution that holds spectra makes chunks of its own. */
    const sf_axes separable =
        sf_problem_holds_spectra(whole) ? 0 : sf_separable_axes(whole, ends, true);
    const sf_layout *signal = &ends[SF_LOAD].layout;
    const int64_t member_bytes = sf_product(sf_layout_count(signal, ~separable),
                                            (int64_t)signal->width * whole->scalar_bytes);
    SF_TRY(sf_builder_open_chunks(&inner, ends, separable,
                                  1 + builder->staging_budget / member_bytes));
    const sf_box chunk = sf_box_of(whole->rank, ends[SF_STORE].layout.length);
    if (separable) {
        sf_problem_cut(&problem, &chunk);
    }
    inner.problem = &problem;
    SF_TRY(copy_signal(&inner, &problem));
    sf_builder regions = inner;
    SF_TRY(build_regions(&regions));
    sf_builder_close_chunks(&inner);
    return SUREFFT_OK;
}
