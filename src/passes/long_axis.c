/* An axis too long for one tile: a pass for each digit of its length, through scratch.
 *
 * With n = a b, the first pass transforms b columns of a points and multiplies bin k of column c by
 * w(k c, n); the second transforms a rows of b points, and stores them transposed. More digits
 * repeat the first step. A real line gives its first digit real columns, two to a line, and keeps
 * half of their bins; its inverse does the same from the other end. A length with a prime factor
 * that no tile holds is Bluestein's convolution: all digits forward, then all back, with no
 * transposition. Some devices do the last digit both ways in one pass, and can chain that pass with
 * the digit before it. They do the same for a convolution with the caller's spectrum, so two digits
 * take three passes. */
#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

/* Where a series of passes starts or ends. */
typedef struct {
    const sf_view *view; /* the caller's line in natural order; NULL to stay in scratch */
    sf_form form;
    bool conjugate;
    int64_t count;   /* of the line's points in the view */
    int64_t factors; /* the offset of their table, or -1 */
} series_end;

/* The passes of one long line, in one direction through its digits. */
typedef struct {
    const sf_task *task; /* for the maps of the ends that have a view */
    int axis;
    sf_digits digits;             /* in the order of their passes */
    int64_t place[SF_MAX_DIGITS]; /* each digit's weight in scratch */
    int real_digit;               /* the digit whose pass is real, or -1 */
    int64_t unit_place;           /* of the digit whose values are an open chain's units, or 0 */
    int64_t real_length;
    sf_view scratch;
    series_end end[2];
    double scale;
    sf_multiplier product; /* of the first pass, which then goes both ways */
} series;

/* A digit's weight in the index of the input, which has its first digit highest, or of the output,
 * which has it lowest. */
static int64_t natural_weight(const series *s, int end, int digit) {
    return end == SF_LOAD ? sf_digits_product(&s->digits, digit + 1, s->digits.count)
                          : sf_digits_product(&s->digits, 0, digit);
}

/* How many values of a digit are in scratch. */
static int64_t extent_of(const series *s, int digit) {
    const int64_t length = s->digits.length[digit];
    return digit == s->real_digit ? length / 2 + 1 : length;
}

/* Sets the digits' places in scratch, and returns how many points a line has there. */
static int64_t place_digits(series *s) {
    int64_t size = 1;
    for (int d = s->digits.count - 1; d >= 0; d--) {
        s->place[d] = size;
        size *= extent_of(s, d);
    }
    return size;
}

static bool is_outer(const series *s, int digit, int end) {
    return digit == (end == SF_LOAD ? 0 : s->digits.count - 1);
}

/* The caller's view if this end of this digit's pass is there, else NULL. */
static const sf_view *outside(const series *s, int digit, int end) {
    return is_outer(s, digit, end) ? s->end[end].view : NULL;
}

static int64_t stride_of(const series *s, int digit, int end, int along) {
    const sf_view *view = outside(s, digit, end);
    return view ? natural_weight(s, end, along) * view->layout.stride[s->axis]
                : s->place[along] * s->scratch.layout.stride[s->axis];
}

/* A line's coordinate is the index of its first point: in the input, counting only the digits that
 * are still to do, for the twiddles; in the last pass, wherever that pass stores. */
static int64_t weight_of(const series *s, int digit, int along) {
    if (!is_outer(s, digit, SF_STORE)) {
        return along >= digit ? natural_weight(s, SF_LOAD, along) : 0;
    }
    return s->end[SF_STORE].view ? natural_weight(s, SF_STORE, along) : s->place[along];
}

static surefft_status set_end(sf_builder *builder, const series *s, int digit, int end,
                              sf_pass *pass) {
    const sf_view *view = outside(s, digit, end);
    sf_port *port = &pass->port[end];
    sf_end *spec = &pass->recipe.pattern.end[end];
    port->stride = stride_of(s, digit, end, digit);
    if (!is_outer(s, digit, end)) {
        spec->points = (int)extent_of(s, digit);
        spec->plain = true;
        return SUREFFT_OK;
    }
    const series_end *t = &s->end[end];
    port->conjugate = t->conjugate;
    port->step = weight_of(s, digit, digit);
    port->count = t->count;
    port->mirror = view ? view->layout.stride[s->axis] : 0;
    spec->form = t->form;
    spec->plain = !view && !t->conjugate;
    if (view) {
        spec->points = (int)sf_min(spec->points, sf_divide_up(t->count, port->step));
        spec->clears =
            sf_task_clears_padding(builder, s->task, end) ? SF_CLEARS_AFTER_ROW : SF_CLEARS_NOTHING;
        SF_TRY(sf_builder_map_end(builder, s->task, end, pass));
        if (builder->target->planner->opens_maps && spec->map.on && t->form < SF_PACKED &&
            t->factors < 0 &&
            sf_rough_part(pass->recipe.pattern.length, SF_SMALLEST_CONVOLVED - 1) == 1) {
            sf_end_halve(spec,
                         sf_divide_up(sf_min(sf_map_reach(&spec->map), t->count), port->step));
        }
    }
    spec->factors = t->factors >= 0;
    spec->indexed = spec->factors || t->form == SF_MIRRORED || spec->map.on;
    pass->table[end == SF_LOAD ? SF_LOAD_FACTORS : SF_STORE_FACTORS] = sf_max(t->factors, 0);
    return SUREFFT_OK;
}

/* One for each of the other digits, and those of the views. */
static void add_loops(const sf_builder *builder, const series *s, int digit, sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const bool weighted =
        pattern->twiddled || pattern->end[SF_STORE].indexed || pattern->end[SF_STORE].clears;
    sf_loop units = {0};
    for (int along = 0; along < s->digits.count; along++) {
        const sf_loop loop = {
            .length = along == digit ? 1 : extent_of(s, along),
            .axis = -1,
            .stride = {stride_of(s, digit, SF_LOAD, along), stride_of(s, digit, SF_STORE, along)},
            .weight = weighted ? weight_of(s, digit, along) : 0,
            .filter = !pattern->filtered ? 0
                      : pattern->product ? weight_of(s, digit, along) * pass->bin_pitch
                                         : s->place[along],
            .pairable = true,
        };
        if (s->place[along] == s->unit_place) {
            units = loop;
        } else {
            sf_pass_add_loop(pass, loop);
        }
    }
    const sf_view *from = outside(s, digit, SF_LOAD);
    const sf_view *to = outside(s, digit, SF_STORE);
    sf_builder_connect(builder, pass, from ? from : &s->scratch, to ? to : &s->scratch, 0);
    if (units.length > 0) {
        pass->loop[pass->loop_count - 1].weight = units.weight;
        pass->loop[pass->loop_count - 1].filter = units.filter;
    }
}

/* Unless `filter` is -1, the digit's lines are convolved with the table at that offset. */
static surefft_status add_pass(sf_builder *builder, const series *s, int digit, int64_t filter) {
    const sf_digits *digits = &s->digits;
    const bool last = is_outer(s, digit, SF_STORE);
    sf_pass pass = sf_builder_start_pass(builder, s->axis, digits->length[digit]);
    pass.scale = last ? s->scale : 1;
    pass.real_length = s->real_length;
    pass.real_digit = s->real_digit >= 0 ? digits->length[s->real_digit] : 0;
    pass.recipe.pattern.twiddled = !last;
    pass.twiddle_order = sf_digits_product(digits, 0, digits->count);
    pass.twiddle_step = sf_digits_product(digits, 0, digit);
    pass.recipe.pattern.filtered = filter >= 0;
    pass.table[SF_FILTER] = sf_max(filter, 0);
    if (s->product && digit == 0) {
        sf_pattern *pattern = &pass.recipe.pattern;
        pass.bin_pitch = sf_builder_bin_stride(builder, s->axis);
        pass.table[SF_LOAD_WEIGHTS] = builder->multiplier_offset;
        pattern->filtered = true;
        pattern->product = s->product;
        pattern->mirrors = s->real_digit >= 0;
        pattern->bin_stride = natural_weight(s, SF_LOAD, 0) * pass.bin_pitch;
    }
    SF_TRY(set_end(builder, s, digit, SF_LOAD, &pass));
    SF_TRY(set_end(builder, s, digit, SF_STORE, &pass));
    add_loops(builder, s, digit, &pass);
    return sf_builder_add_pass(builder, &pass,
                               digit != s->real_digit ? -1
                               : last                 ? SF_STORE
                                                      : SF_LOAD);
}

static surefft_status add_passes(sf_builder *builder, const series *s, int first, int end) {
    for (int digit = first; digit < end; digit++) {
        SF_TRY(add_pass(builder, s, digit, -1));
    }
    return SUREFFT_OK;
}

/* Reverses the order of the passes, and leaves every digit in its place. */
static void reverse(series *s) {
    const series before = *s;
    for (int d = 0; d < s->digits.count; d++) {
        s->digits.length[d] = before.digits.length[s->digits.count - 1 - d];
        s->place[d] = before.place[s->digits.count - 1 - d];
    }
}

/* The units of a chain find their filters one stride apart. Unless they share a filter, they
 * therefore lie along one axis, the longest. This returns the others, along which it is repeated.
 */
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
static surefft_status open_scratch(sf_builder *builder, sf_task *task, series *s,
                                   sf_medium medium) {
    const int64_t size = place_digits(s);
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

static series_end caller_end(const sf_task *task, int end, sf_form spectrum_form, int64_t factors) {
    const sf_form form = task->real_end < 0              ? SF_COMPLEX
                         : sf_task_is_real_at(task, end) ? SF_REAL
                                                         : spectrum_form;
    const int64_t count = form == SF_ONE_SIDED ? task->length / 2 + 1 : task->length;
    return (series_end){&task->view[end], form, task->conjugate[end], count, factors};
}

static surefft_status build_product(sf_builder *builder, sf_task *task, series *s,
                                    sf_medium medium) {
    if (task->real_end == SF_STORE) {
        reverse(s);
    }
    s->real_digit = task->real_end < 0 ? -1 : task->real_end == SF_LOAD ? 0 : s->digits.count - 1;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_MIRRORED, -1);
    s->end[SF_STORE] = caller_end(task, SF_STORE, SF_MIRRORED, -1);
    SF_TRY(open_scratch(builder, task, s, medium));
    return add_passes(builder, s, 0, s->digits.count);
}

/* All digits but the last go forward. The way back starts with that one, and lies in scratch as the
 * inverse transform of a spectrum would. */
static surefft_status build_both_ways(sf_builder *builder, sf_task *task, series *s,
                                      sf_medium medium) {
    const int count = s->digits.count;
    s->real_digit = task->real_end < 0 ? -1 : 0;
    SF_TRY(open_scratch(builder, task, s, medium));
    series back = *s;
    reverse(&back);
    back.real_digit = task->real_end < 0 ? -1 : count - 1;
    back.product = task->product;
    task->product = SF_NO_PRODUCT;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_COMPLEX, -1);
    back.end[SF_LOAD] = (series_end){.factors = -1};
    back.end[SF_STORE] = caller_end(task, SF_STORE, SF_COMPLEX, -1);
    SF_TRY(add_passes(builder, s, 0, count - 1));
    return add_passes(builder, &back, 0, count);
}

/* Asks for the filter, and the first time, for the passes that transform it where it lies. */
static surefft_status add_filter(sf_builder *builder, const series *model, sf_table *filter) {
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
    series s = {
        .digits = model->digits,
        .real_digit = -1,
        .scratch = {.array = SF_TABLES,
                    .layout = {.rank = 1, .width = 2, .length = {filter->count}, .stride = {2}},
                    .offset = filter->offset / tables->scalar_bytes},
        .end = {{.factors = -1}, {.conjugate = true, .factors = -1}},
        .scale = 1 / (double)filter->count,
    };
    place_digits(&s);
    sf_builder set_up = *builder;
    set_up.schedule = SF_SET_UP;
    return add_passes(&set_up, &s, 0, s.digits.count);
}

/* The middle of a convolution: all digits but the first forward, the filter, and the same back. */
static surefft_status add_middle(sf_builder *builder, const series *s, const series *back,
                                 const sf_table *filter) {
    const int count = s->digits.count;
    const bool merged = builder->target->planner->filters_digits;
    SF_TRY(add_passes(builder, s, 1, count - merged));
    if (merged) {
        SF_TRY(add_pass(builder, back, 0, filter->offset));
    }
    return add_passes(builder, back, merged, count - 1);
}

/* Each value of the first digit has its own piece of scratch, and there the other digits go forward
 * and back while it stays in the cache. */
static surefft_status add_chained_middle(sf_builder *builder, series s, series back,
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

static surefft_status add_convolution(sf_builder *builder, series *s, series_end last,
                                      const sf_table *filter, bool chains_middle) {
    series back = *s;
    reverse(&back);
    back.end[SF_LOAD] = (series_end){.factors = -1};
    back.end[SF_STORE] = last;
    s->end[SF_STORE] = (series_end){.count = filter->count, .factors = filter->offset};
    s->scale = 1;
    SF_TRY(add_passes(builder, s, 0, 1));
    SF_TRY(chains_middle ? add_chained_middle(builder, *s, back, filter)
                         : add_middle(builder, s, &back, filter));
    return add_passes(builder, &back, s->digits.count - 1, s->digits.count);
}

static surefft_status build_convolution(sf_builder *builder, sf_task *task, series *s,
                                        sf_medium medium) {
    sf_table chirp = {.kind = SF_TABLE_CHIRP, .order = task->length, .count = task->length};
    SF_TRY(sf_tables_add(&builder->program->tables, chirp, &chirp.offset));
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_ONE_SIDED, chirp.offset);
    const series_end last = caller_end(task, SF_STORE, SF_ONE_SIDED, chirp.offset);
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
    series s = {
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
                             : build_product)(&inner, &task, &s, route->medium));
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
