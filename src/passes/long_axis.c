/* The routes of an axis that is too long for one tile. Each is a series of passes (see series.h),
 * or two of them, through scratch.
 *
 * A length that has digits takes one series. A length with a prime factor that no tile holds is
 * Bluestein's convolution: all digits forward, then all back, with no transposition. Some devices
 * do the last digit both ways in one pass, and can chain that pass with the digit before it. They
 * do the same for a convolution with the caller's spectrum, so two digits take three passes. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"
#include "passes/series.h"

/* The units of a chain find their filters one stride apart. Unless they share a filter, they must
 * lie along one axis, the longest. This returns the other axes, along which the chain repeats. */
static sf_axes axes_outside_chain(const sf_builder *builder, const sf_task *task) {
    const sf_layout *layout = &task->view[SF_STORE].layout;
    sf_axes axes = sf_all_axes(layout->rank) & ~(1U << task->axis);
    if (!task->product || sf_builder_shares_spectrum(builder, ~axes)) {
        return 0;
    }
    int longest = __builtin_ctz(axes);
    for (int axis = longest; axis < layout->rank; axis++) {
        longest = sf_has_axis(axes, axis) && layout->length[axis] > layout->length[longest]
                      ? axis
                      : longest;
    }
    return axes & ~(1U << longest);
}

/* Either a chain's ring bounds the scratch, or repeats over chunks do. A chunk has as many lines as
 * the budget allows, laid out like the lines of the output. */
static surefft_status open_scratch(sf_builder *builder, sf_task *task, sf_series *s,
                                   sf_medium medium) {
    const int64_t size = sf_series_place_digits(s);
    const int64_t lines = builder->line_budget / (size * 2 * builder->problem->scalar_bytes);
    const sf_axes own = 1U << task->axis;
    SF_TRY(medium == SF_MEMORY
               ? sf_builder_open_chunks(builder, task->view, ~own, lines)
               : sf_builder_open_chunks(builder, task->view, axes_outside_chain(builder, task), 1));
    s->scratch = (sf_view){.array = medium == SF_SHARED ? SF_BLOCK_MEMORY : SF_LINES,
                           .layout = task->view[SF_STORE].layout};
    s->scratch.layout.width = 2;
    s->scratch.layout.length[task->axis] = size;
    if (medium != SF_MEMORY) {
        return sf_builder_open_chain(builder, medium, own, task->view, &s->scratch, true);
    }
    sf_layout_pack_like(&s->scratch.layout, &task->view[SF_STORE].layout);
    sf_builder_reserve(builder, SF_LINES, 2 * sf_layout_count(&s->scratch.layout, ~0U));
    return SUREFFT_OK;
}

static sf_series_end caller_end(const sf_task *task, int end, sf_form spectrum_form,
                                int64_t factors) {
    const sf_form form = task->real_end < 0              ? SF_COMPLEX
                         : sf_task_is_real_at(task, end) ? SF_REAL
                                                         : spectrum_form;
    const int64_t count = form == SF_ONE_SIDED ? task->length / 2 + 1 : task->length;
    return (sf_series_end){&task->view[end], form, task->conjugate[end], count, factors};
}

static surefft_status build_transform(sf_builder *builder, sf_task *task, sf_series *s,
                                      sf_medium medium) {
    if (task->real_end == SF_STORE) {
        sf_series_reverse(s);
    }
    s->real_digit = task->real_end < 0 ? -1 : task->real_end == SF_LOAD ? 0 : s->digits.count - 1;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_MIRRORED, -1);
    s->end[SF_STORE] = caller_end(task, SF_STORE, SF_MIRRORED, -1);
    SF_TRY(open_scratch(builder, task, s, medium));
    return sf_series_add_passes(builder, s, 0, s->digits.count);
}

/* All digits but the last go forward. The way back starts with that one, and lies in scratch as the
 * inverse transform of a spectrum would. */
static surefft_status build_both_ways(sf_builder *builder, sf_task *task, sf_series *s,
                                      sf_medium medium) {
    const int count = s->digits.count;
    s->real_digit = task->real_end < 0 ? -1 : 0;
    SF_TRY(open_scratch(builder, task, s, medium));
    sf_series back = *s;
    sf_series_reverse(&back);
    back.real_digit = task->real_end < 0 ? -1 : count - 1;
    back.product = task->product;
    task->product = SF_NO_PRODUCT;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_COMPLEX, -1);
    back.end[SF_LOAD] = (sf_series_end){.factors = -1};
    back.end[SF_STORE] = caller_end(task, SF_STORE, SF_COMPLEX, -1);
    SF_TRY(sf_series_add_passes(builder, s, 0, count - 1));
    return sf_series_add_passes(builder, &back, 0, count);
}

/* Asks for the filter, and the first time, for the passes that transform it where it lies. */
static surefft_status add_filter(sf_builder *builder, const sf_series *model, sf_table *filter) {
    sf_tables *tables = &builder->program->tables;
    const int known = tables->count;
    /* The digits decide the order of its bins, so only an axis with the same ones may share it. */
    for (int d = 0; d < model->digits.count; d++) {
        filter->line.radix[d] = (int)model->digits.length[d];
    }
    SF_TRY(sf_tables_add(tables, *filter, &filter->offset));
    if (tables->count == known) {
        return SUREFFT_OK;
    }
    sf_series s = {
        .digits = model->digits,
        .real_digit = -1,
        .scratch = {.array = SF_TABLES,
                    .layout = {.rank = 1, .width = 2, .length = {filter->count}, .stride = {2}},
                    .offset = filter->offset / tables->scalar_bytes},
        .end = {{.factors = -1}, {.conjugate = true, .factors = -1}},
        .scale = 1 / (double)filter->count,
    };
    sf_series_place_digits(&s);
    sf_builder set_up = *builder;
    set_up.schedule = SF_SET_UP;
    return sf_series_add_passes(&set_up, &s, 0, s.digits.count);
}

/* The middle of a convolution: all digits but the first forward, the filter, and the same back. */
static surefft_status add_middle(sf_builder *builder, const sf_series *s, const sf_series *back,
                                 const sf_table *filter) {
    const int count = s->digits.count;
    const bool merged = builder->target->planner->filters_digits;
    SF_TRY(sf_series_add_passes(builder, s, 1, count - merged));
    if (merged) {
        SF_TRY(sf_series_add_pass(builder, back, 0, filter->offset));
    }
    return sf_series_add_passes(builder, back, merged, count - 1);
}

/* Each value of the first digit has its own piece of scratch, and there the other digits go forward
 * and back while it stays in the cache. */
static surefft_status add_chained_middle(sf_builder *builder, sf_series s, sf_series back,
                                         const sf_table *filter) {
    if (sf_layout_count(&s.scratch.layout, ~0U) != filter->count) {
        return SF_NOT_APPLICABLE;
    }
    SF_TRY(sf_builder_open_chain_within(builder, &s.scratch, s.digits.length[0]));
    back.scratch = s.scratch;
    back.unit_place = s.unit_place = s.place[0];
    SF_TRY(add_middle(builder, &s, &back, filter));
    return sf_builder_close_chain(builder);
}

static surefft_status add_convolution(sf_builder *builder, sf_series *s, sf_series_end last,
                                      const sf_table *filter, bool chains_middle) {
    sf_series back = *s;
    sf_series_reverse(&back);
    back.end[SF_LOAD] = (sf_series_end){.factors = -1};
    back.end[SF_STORE] = last;
    s->end[SF_STORE] = (sf_series_end){.count = filter->count, .factors = filter->offset};
    s->scale = 1;
    SF_TRY(sf_series_add_passes(builder, s, 0, 1));
    SF_TRY(chains_middle ? add_chained_middle(builder, *s, back, filter)
                         : add_middle(builder, s, &back, filter));
    return sf_series_add_passes(builder, &back, s->digits.count - 1, s->digits.count);
}

static surefft_status build_convolution(sf_builder *builder, sf_task *task, sf_series *s,
                                        sf_medium medium) {
    sf_table chirp = {.kind = SF_TABLE_CHIRP, .order = task->length, .count = task->length};
    SF_TRY(sf_tables_add(&builder->program->tables, chirp, &chirp.offset));
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_ONE_SIDED, chirp.offset);
    const sf_series_end last = caller_end(task, SF_STORE, SF_ONE_SIDED, chirp.offset);
    sf_table filter = {.kind = SF_TABLE_LONG_FILTER,
                       .order = task->length,
                       .count = sf_digits_product(&s->digits, 0, s->digits.count),
                       .inputs = s->end[SF_LOAD].count,
                       .outputs = last.count};
    SF_TRY(add_filter(builder, s, &filter));
    /* A chain holds three passes: all of two digits, or the inner ones of three. */
    const bool chains_middle =
        medium == SF_CACHE && builder->target->planner->filters_digits && s->digits.count == 3;
    SF_TRY(open_scratch(builder, task, s, chains_middle ? SF_MEMORY : medium));
    return add_convolution(builder, s, last, &filter, chains_middle);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *subject) {
    sf_task task = *(const sf_task *)subject;
    sf_series s = {
        .task = &task,
        .axis = task.axis,
        .digits = route->digits,
        .real_digit = -1,
        .real_length = task.length,
        .scale = task.scale,
    };
    sf_builder inner = *builder;
    const bool convolved = sf_digits_product(&s.digits, 0, s.digits.count) > task.length;
    SF_TRY((convolved        ? build_convolution
            : task.both_ways ? build_both_ways
                             : build_transform)(&inner, &task, &s, route->medium));
    SF_TRY(inner.chain.open ? sf_builder_close_chain(&inner) : SUREFFT_OK);
    sf_builder_close_chunks(&inner);
    return SUREFFT_OK;
}

static void offer(sf_decision *decision, sf_digits digits) {
    decision->route[decision->count++] = (sf_route){.medium = SF_MEMORY, .digits = digits};
    decision->route[decision->count++] = (sf_route){.medium = SF_CACHE, .digits = digits};
}

/* A digit with a prime factor that needs a convolution of its own is left to the other routes. */
bool sf_can_filter_long_axis(const sf_builder *builder, const sf_task *task) {
    const sf_planner *planner = builder->target->planner;
    if (!planner->filters_digits || !planner->is_long_axis(builder, task) ||
        sf_rough_part(task->length, SF_MAX_PRIME_RADIX) > 1) {
        return false;
    }
    const sf_digits digits =
        sf_digits_choose(builder->target, builder->problem->scalar_bytes, task->length);
    return digits.count > 0 &&
           planner->can_filter(
               builder, &(sf_task){.length = digits.length[digits.count - 1], .real_end = -1});
}

surefft_status sf_build_long_axis(sf_builder *builder, sf_task task) {
    const sf_target *target = builder->target;
    const int scalar_bytes = builder->problem->scalar_bytes;
    sf_decision decision = {.axis = task.axis};
    const sf_digits digits = sf_digits_choose(target, scalar_bytes, task.length);
    if (digits.count > 0) {
        offer(&decision, digits);
    }
    if (digits.count == 2) {
        decision.route[decision.count++] = (sf_route){.medium = SF_SHARED, .digits = digits};
    }
    /* A digit that nearly fills a tile can be slower than three passes that convolve the line. */
    const bool crowded = target->planner->filters_digits &&
                         sf_rough_part(task.length, SF_MAX_PRIME_RADIX) > 256 &&
                         task.length * 4 * scalar_bytes <= builder->line_budget;
    if (digits.count == 0 || crowded) {
        const sf_layout *output = &task.view[SF_STORE].layout;
        const int64_t least =
            sf_bluestein_least(task.length, task.real_end < 0 ? task.length : task.length / 2 + 1);
        sf_digits padded = sf_digits_choose(target, scalar_bytes, sf_smooth_length(least));
        if (target->planner->refine_digits && sf_abs(output->stride[task.axis]) == output->width) {
            target->planner->refine_digits(target, scalar_bytes, least, &padded);
        }
        offer(&decision, padded);
    }
    return sf_builder_decide(builder, decision, build_route, &task);
}
