/* An axis too long for one tile: a pass for each digit of its length, through scratch.
 *
 * With n = a b, the first pass transforms b columns of a points and multiplies bin k of column c by
 * w(k c, n); the second transforms a rows of b points, and stores them transposed. More digits
 * repeat the first step. A real line gives its first digit real columns, two to a line, and keeps
 * half of their bins; its inverse does the same from the other end. A length with a prime factor
 * that no tile holds is Bluestein's convolution: all digits forward, then all back, with no
 * transposition. Some devices do the last digit both ways in one pass, and can chain that pass with
 * the digit before it. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"
#include "passes/series.h"

/* Either a chain's ring bounds the scratch, or repeats over chunks do. A chunk has as many lines as
 * the budget allows, laid out like the lines of the output. */
static surefft_status open_scratch(sf_builder *builder, sf_task *task, sf_series *s,
                                   sf_medium medium) {
    const int64_t size = sf_series_place(s);
    const int64_t lines = builder->line_budget / (size * 2 * builder->problem->scalar_bytes);
    const sf_axes own = 1U << task->axis;
    SF_TRY(medium == SF_MEMORY ? sf_builder_open_chunks(builder, task->view, ~own, lines)
                               : SUREFFT_OK);
    s->scratch = (sf_view){.array = SF_LINES, .layout = task->view[SF_STORE].layout};
    s->scratch.layout.width = 2;
    s->scratch.layout.length[task->axis] = size;
    if (medium != SF_MEMORY) {
        return task->product && !sf_builder_shares_spectrum(builder, own)
                   ? SF_NOT_APPLICABLE
                   : sf_builder_open_chain(builder, medium, own, task->view, &s->scratch, true);
    }
    sf_layout_pack_like(&s->scratch.layout, &task->view[SF_STORE].layout);
    sf_builder_reserve(builder, SF_LINES, 2 * sf_layout_count(&s->scratch.layout, ~0U));
    return SUREFFT_OK;
}

static sf_terminal caller_end(const sf_task *task, int end, sf_form spectrum_form,
                              int64_t factors) {
    const sf_form form = task->real_end < 0      ? SF_COMPLEX
                         : end == task->real_end ? SF_REAL
                                                 : spectrum_form;
    const int64_t count = form == SF_ONE_SIDED ? task->length / 2 + 1 : task->length;
    return (sf_terminal){&task->view[end], form, task->conjugate[end], count, factors};
}

static surefft_status build_product(sf_builder *builder, sf_task *task, sf_series *s,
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
    sf_series_place(&s);
    sf_builder set_up = *builder;
    set_up.schedule = SF_SET_UP;
    return sf_series_add_passes(&set_up, &s, 0, s.digits.count);
}

/* The turn of a convolution: all digits but the first forward, the filter, and the same back. */
static surefft_status add_turn(sf_builder *builder, const sf_series *s, const sf_series *back,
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
static surefft_status add_chained_turn(sf_builder *builder, sf_series s, sf_series back,
                                       const sf_table *filter) {
    if (sf_layout_count(&s.scratch.layout, ~0U) != filter->count) {
        return SF_NOT_APPLICABLE;
    }
    SF_TRY(sf_builder_open_chain_within(builder, &s.scratch, s.digits.length[0]));
    back.scratch = s.scratch;
    back.unit_place = s.unit_place = s.place[0];
    SF_TRY(add_turn(builder, &s, &back, filter));
    return sf_builder_close_chain(builder);
}

static surefft_status add_convolution(sf_builder *builder, sf_series *s, sf_terminal last,
                                      const sf_table *filter, bool chains_turn) {
    sf_series back = *s;
    sf_series_reverse(&back);
    back.end[SF_LOAD] = (sf_terminal){.factors = -1};
    back.end[SF_STORE] = last;
    s->end[SF_STORE] = (sf_terminal){.count = filter->count, .factors = filter->offset};
    s->scale = 1;
    SF_TRY(sf_series_add_passes(builder, s, 0, 1));
    SF_TRY(chains_turn ? add_chained_turn(builder, *s, back, filter)
                       : add_turn(builder, s, &back, filter));
    return sf_series_add_passes(builder, &back, s->digits.count - 1, s->digits.count);
}

static surefft_status build_convolution(sf_builder *builder, sf_task *task, sf_series *s,
                                        sf_medium medium) {
    sf_table chirp = {.kind = SF_TABLE_CHIRP, .order = task->length, .count = task->length};
    SF_TRY(sf_tables_add(&builder->program->tables, chirp, &chirp.offset));
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_ONE_SIDED, chirp.offset);
    const sf_terminal last = caller_end(task, SF_STORE, SF_ONE_SIDED, chirp.offset);
    sf_table filter = {.kind = SF_TABLE_LONG_FILTER,
                       .order = task->length,
                       .count = sf_digits_product(&s->digits, 0, s->digits.count),
                       .inputs = s->end[SF_LOAD].count,
                       .outputs = last.count};
    SF_TRY(add_filter(builder, s, &filter));
    /* A chain holds three passes: all of two digits, or the inner ones of three. */
    const bool chains_turn =
        medium == SF_CACHE && builder->target->planner->filters_digits && s->digits.count == 3;
    SF_TRY(open_scratch(builder, task, s, chains_turn ? SF_MEMORY : medium));
    return add_convolution(builder, s, last, &filter, chains_turn);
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
    SF_TRY((convolved ? build_convolution : build_product)(&inner, &task, &s, route->medium));
    if (inner.chain.open) {
        return sf_builder_close_chain(&inner);
    }
    sf_builder_close_chunks(&inner);
    return SUREFFT_OK;
}

static void offer(sf_decision *decision, sf_digits digits) {
    decision->route[decision->count++] = (sf_route){.medium = SF_MEMORY, .digits = digits};
    decision->route[decision->count++] = (sf_route){.medium = SF_CACHE, .digits = digits};
}

surefft_status sf_build_long_axis(sf_builder *builder, sf_task task) {
    const sf_target *target = builder->target;
    const int scalar_bytes = builder->problem->scalar_bytes;
    sf_decision decision = {.axis = task.axis};
    const sf_digits digits = sf_digits_choose(target, scalar_bytes, task.length);
    if (digits.count > 0) {
        offer(&decision, digits);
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
