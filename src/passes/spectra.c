/* A convolution that is given its filter, or that sums its members, holds spectra in scratch. To
 * bound that scratch it takes a chunk of members at a time, and does this for each:
 *
 *     with the filter given   filter -> SF_FILTER_SPECTRA, which then serve as the spectrum
 *     without a sum           an ordinary convolution
 *     with a sum              signal -> SF_SIGNAL_SPECTRA; their products' sum -> SF_SUMS
 *
 * After the last chunk of a sum, SF_SUMS is transformed back to the result. So each member costs
 * two transforms, and each sum one.
 *
 * A sum is bin 0 of a transform along the summed axis, so it needs no kernel of its own, and its
 * order is fixed. A later chunk's sum goes beside the total, and a transform of length 2 adds it.
 */
#include "base/integers.h"
#include "base/status.h"
#include "passes/tasks.h"

#include <string.h>

/* One chunk's problem, and the arrays of spectra. Their strides suit the largest chunk. */
typedef struct {
    const sf_problem *whole;
    sf_problem chunk;
    int64_t most[SUREFFT_MAX_RANK]; /* the largest chunk's lengths */
    sf_layout signals, sums;
    bool adds; /* earlier chunks have made a total already */
} chunking;

typedef surefft_status chunk_builder(sf_builder *builder, const chunking *c);

/* A member's bins lie together, and follow the signal's order of axes. */
static sf_layout packed_spectra(const sf_problem *problem, const int64_t *members) {
    sf_layout spectra = problem->side[SUREFFT_SPECTRUM];
    sf_layout order = problem->side[SUREFFT_SIGNAL];
    for (int axis = 0; axis < problem->rank; axis++) {
        if (!sf_has_axis(problem->transformed, axis)) {
            spectra.length[axis] = members[axis];
            order.stride[axis] = INT64_MAX - !sf_has_axis(problem->summed, axis);
        }
    }
    sf_layout_pack_like(&spectra, &order);
    return spectra;
}

static int64_t scalars_of(const sf_layout *layout) {
    return layout->width * sf_layout_count(layout, ~0U);
}

/* The batch axes along which a smaller chunk needs less scratch, and harms no other chunk. */
static sf_axes axes_to_cut(const sf_builder *builder) {
    const sf_problem *problem = builder->problem;
    const sf_view ends[2] = {sf_builder_view(builder, SF_CONVOLVE, SF_LOAD),
                             sf_builder_view(builder, SF_CONVOLVE, SF_STORE)};
    const bool tangled = problem->in_place && sf_builder_is_repacked(builder);
    sf_axes axes =
        (tangled ? 0 : sf_separable_axes(problem, ends, problem->in_place)) | problem->summed;
    for (int axis = 0; axis < problem->rank && !problem->summed; axis++) {
        axes &= ~((sf_axes)(problem->side[SUREFFT_FILTER].length[axis] == 1) << axis);
    }
    return axes & ~problem->reversed;
}

/* The summed axes are taken whole first, since cutting them costs passes. */
static void choose_chunk(const sf_builder *builder, int64_t most[SUREFFT_MAX_RANK]) {
    const sf_problem *problem = builder->problem;
    const sf_axes cut = axes_to_cut(builder);
    const sf_layout members = packed_spectra(
        problem, problem->summed ? problem->length : problem->side[SUREFFT_FILTER].length);
    const int arrays = problem->takes_filter + (problem->summed != 0);
    int64_t room = builder->spectra_budget / (2 * arrays * problem->scalar_bytes) /
                   sf_layout_count(&members, ~cut);
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(&problem->side[SUREFFT_SIGNAL], order);
    memcpy(most, problem->length, sizeof problem->length);
    for (int i = 0; i < 2 * problem->rank; i++) {
        const int axis = order[i % problem->rank];
        if (sf_has_axis(cut & (i < problem->rank ? problem->summed : ~problem->summed), axis)) {
            most[axis] = sf_even_piece(problem->length[axis], room);
            room = most[axis] < problem->length[axis] ? 1 : room / most[axis];
        }
    }
}

/* Transforms one of the chunk's sides into spectra, or the result back from them. */
static surefft_status build_transform(sf_builder builder, const sf_problem *chunk,
                                      surefft_side side, sf_array array, const sf_layout *spectra) {
    const bool back = side == SUREFFT_RESULT;
    sf_problem own =
        sf_problem_select(chunk, side, (sf_axis_group){chunk->transformed, 0, true, true});
    own.side[SUREFFT_SIGNAL] = chunk->side[side];
    own.side[SUREFFT_BEFORE] = chunk->side[SUREFFT_BEFORE];
    own.side[SUREFFT_AFTER] = chunk->side[SUREFFT_AFTER];
    memcpy(own.side[SUREFFT_SPECTRUM].stride, spectra->stride, sizeof spectra->stride);
    own.overwrites = back;
    builder.problem = &own;
    builder.ends[!back] = array;
    builder.ends[back] = side == SUREFFT_FILTER ? SF_TAPS : builder.ends[back];
    builder.offset[SUREFFT_SIGNAL] = builder.offset[side];
    return sf_build_direction(&builder, back ? SF_INVERSE : SF_FORWARD);
}

static surefft_status build_sum(sf_builder *builder, int axis, sf_multiplier product,
                                const sf_view *from, const sf_view *to) {
    const int64_t length = from->layout.length[axis];
    sf_task task = {.axis = axis,
                    .length = length,
                    .real_end = -1,
                    .scale = 1,
                    .view = {*from, *to},
                    .map = {sf_map_stretch(length, length, 0), sf_map_stretch(length, 1, 0)},
                    .product = product};
    task.map[SF_LOAD].on = product != SF_NO_PRODUCT;
    task.map[SF_LOAD].weighting = product ? SF_BY_SPECTRUM : SF_UNWEIGHTED;
    builder->whole = from->layout;
    return sf_build_axis(builder, &task);
}

/* Sums the products along one axis after another, in place but for the last. */
static surefft_status build_terms(sf_builder *builder, const chunking *c) {
    const sf_problem *chunk = &c->chunk;
    if (chunk->takes_filter) {
        SF_TRY(build_transform(*builder, chunk, SUREFFT_FILTER, SF_FILTER_SPECTRA,
                               &chunk->side[SUREFFT_SPECTRUM]));
    }
    sf_builder own = *builder;
    own.problem = chunk;
    if (chunk->takes_filter) {
        sf_builder_skip_filters(&own);
    }
    if (!chunk->summed) {
        return sf_build_direction(&own, SF_CONVOLVE);
    }
    SF_TRY(build_transform(*builder, chunk, SUREFFT_SIGNAL, SF_SIGNAL_SPECTRA, &c->signals));
    sf_view from = {.array = SF_SIGNAL_SPECTRA, .layout = packed_spectra(chunk, chunk->length)};
    memcpy(from.layout.stride, c->signals.stride, sizeof c->signals.stride);
    sf_multiplier product = chunk->correlates ? SF_TIMES_CONJUGATE : SF_TIMES_SPECTRUM;
    const int last = 31 - __builtin_clz(chunk->summed);
    /* The passes of a sum have no gates. */
    own.direction = SF_FORWARD;
    for (int axis = 0; axis <= last; axis++) {
        if (!sf_has_axis(chunk->summed, axis)) {
            continue;
        }
        sf_view to = from;
        to.layout.length[axis] = 1;
        if (axis == last) {
            to.array = SF_SUMS;
            to.offset = c->adds ? scalars_of(&c->sums) : 0;
            memcpy(to.layout.stride, c->sums.stride, sizeof c->sums.stride);
            sf_builder_reserve(builder, SF_SUMS, to.offset + scalars_of(&c->sums));
        }
        SF_TRY(build_sum(&own, axis, product, &from, &to));
        product = SF_NO_PRODUCT;
        from = to;
    }
    if (!c->adds) {
        return SUREFFT_OK;
    }
    sf_view total = from;
    total.offset = 0;
    total.layout.stride[last] = from.offset;
    sf_view both = total;
    both.layout.length[last] = 2;
    return build_sum(&own, last, SF_NO_PRODUCT, &both, &total);
}

static sf_repeat repeat_along(const sf_builder *builder, const sf_problem *whole, int axis) {
    const struct {
        sf_array array;
        surefft_side side;
    } arrays[] = {{builder->ends[SF_LOAD], SUREFFT_SIGNAL},
                  {builder->ends[SF_STORE], SUREFFT_RESULT},
                  {whole->takes_filter ? SF_TAPS : SF_MULTIPLIERS, sf_problem_factor(whole)},
                  {SF_LOAD_GATE, SUREFFT_BEFORE},
                  {SF_STORE_GATE, SUREFFT_AFTER}};
    sf_repeat repeat = {.axis = axis};
    for (int i = 0; i < SF_COUNT(arrays); i++) {
        const sf_layout *layout = &whole->side[arrays[i].side];
        repeat.stride[arrays[i].array] =
            layout->length[axis] > 1
                ? layout->stride[axis] * sf_side_scalar_bytes(whole, arrays[i].side)
                : 0;
    }
    return repeat;
}

/* Repeats some steps for every chunk along `axes`. They are built again for a shorter last chunk,
 * and for the first chunk of a sum. */
static surefft_status over_chunks(const sf_builder *builder, const chunking *c, sf_axes axes,
                                  chunk_builder *build) {
    sf_builder inner = *builder;
    if (axes == 0) {
        return build(&inner, c);
    }
    const int axis = __builtin_ctz(axes);
    const int64_t length = c->whole->length[axis];
    const int64_t most = c->most[axis];
    const bool summed = sf_has_axis(c->whole->summed, axis);
    const int64_t bounds[] = {0, summed && !c->adds ? most : 0, length / most * most, length};
    for (int i = 0; i + 1 < SF_COUNT(bounds); i++) {
        sf_repeat repeat = repeat_along(builder, c->whole, axis);
        repeat.first = bounds[i];
        repeat.length = bounds[i + 1];
        repeat.chunk = sf_min(most, repeat.length - repeat.first);
        if (repeat.chunk == 0) {
            continue;
        }
        chunking own = *c;
        sf_box members = sf_box_of(own.chunk.rank, own.chunk.length);
        members.length[axis] = repeat.chunk;
        sf_problem_cut(&own.chunk, &members);
        own.adds |= summed && i > 0;
        const int step = sf_builder_schedule(builder)->count;
        SF_TRY(sf_builder_add_step(&inner, &(sf_step){.kind = SF_REPEAT, .repeat = repeat}));
        inner.repetitions = builder->repetitions * ((repeat.length - repeat.first) / repeat.chunk);
        SF_TRY(over_chunks(&inner, &own, axes & (axes - 1), build));
        sf_builder_schedule(builder)->step[step].repeat.end = sf_builder_schedule(builder)->count;
    }
    return SUREFFT_OK;
}

static sf_axes chunked_axes(const chunking *c) {
    sf_axes axes = 0;
    for (int axis = 0; axis < c->whole->rank; axis++) {
        axes |= (sf_axes)(c->most[axis] < c->whole->length[axis]) << axis;
    }
    return axes;
}

static surefft_status build_results(sf_builder *builder, const chunking *c) {
    SF_TRY(over_chunks(builder, c, chunked_axes(c) & c->whole->summed, build_terms));
    return c->whole->summed
               ? build_transform(*builder, &c->chunk, SUREFFT_RESULT, SF_SUMS, &c->sums)
               : SUREFFT_OK;
}

surefft_status sf_build_convolution(sf_builder *builder) {
    const sf_problem *problem = builder->problem;
    if (!sf_problem_holds_spectra(problem)) {
        return sf_build_direction(builder, SF_CONVOLVE);
    }
    /* Every chunk must have the strides by which callbacks number the whole array. */
    sf_problem whole = *problem;
    whole.side[SUREFFT_SIGNAL] = sf_numbering_layout(problem, SUREFFT_SIGNAL, SF_LOAD);
    whole.side[SUREFFT_RESULT] = sf_numbering_layout(problem, SUREFFT_RESULT, SF_STORE);
    chunking c = {.whole = &whole, .chunk = whole};
    choose_chunk(builder, c.most);
    const sf_box members = sf_box_of(problem->rank, c.most);
    if (problem->takes_filter) {
        const sf_layout filters =
            packed_spectra(problem, sf_problem_box(problem, SUREFFT_FILTER, &members).length);
        memcpy(c.chunk.side[SUREFFT_SPECTRUM].stride, filters.stride, sizeof filters.stride);
        sf_builder_reserve(builder, SF_FILTER_SPECTRA, scalars_of(&filters));
    }
    if (problem->summed) {
        c.signals = packed_spectra(problem, c.most);
        c.sums = packed_spectra(problem, sf_problem_box(problem, SUREFFT_RESULT, &members).length);
        sf_builder_reserve(builder, SF_SIGNAL_SPECTRA, scalars_of(&c.signals));
    }
    return over_chunks(builder, &c, chunked_axes(&c) & ~problem->summed, build_results);
}
