/* An axis too long for one tile: a pass for each digit of its length, through scratch.
 *
 * With n = a b, the first pass transforms b columns of a points and multiplies bin k of column c by
 * w(k c, n); the second transforms a rows of b points, and stores them transposed. More digits
 * repeat the first step. A real line gives its first digit real columns, two to a line, and keeps
 * half of their bins; its inverse does the same from the other end. A length with a prime factor
 * that no tile holds is Bluestein's convolution: all digits forward, then all back, with no
 * transposition. A GPU does the last digit both ways in one pass. */
#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"
#include "plan/cpu_plan.h"
#include "plan/digits.h"
#include "plan/recipe.h"

/* Where a series of passes starts or ends. */
typedef struct {
    const sf_view *view; /* the caller's line in natural order; NULL to stay in scratch */
    sf_form form;
    bool conjugate;
    int64_t count;   /* of the line's points in the view */
    int64_t factors; /* the offset of their table, or -1 */
} terminal;

typedef struct {
    int axis;
    sf_digits digits;             /* in the order of their passes */
    int64_t place[SF_MAX_DIGITS]; /* each digit's weight in scratch */
    int real_digit;               /* the one whose pass is real, or -1 */
    int64_t real_length;
    sf_view scratch;
    terminal end[2];
    double scale;
} series;

static int64_t product_of(const sf_digits *digits, int first, int end) {
    int64_t product = 1;
    for (int d = first; d < end; d++) {
        product *= digits->length[d];
    }
    return product;
}

/* A digit's weight in the index of the input, which has its first digit highest, or of the output,
 * which has it lowest. */
static int64_t natural_weight(const series *s, int end, int digit) {
    return end == SF_LOAD ? product_of(&s->digits, digit + 1, s->digits.count)
                          : product_of(&s->digits, 0, digit);
}

/* How many values of a digit are in scratch. */
static int64_t extent_of(const series *s, int digit) {
    const int64_t length = s->digits.length[digit];
    return digit == s->real_digit ? length / 2 + 1 : length;
}

static int64_t place_digits(series *s) {
    int64_t size = 1;
    for (int d = s->digits.count - 1; d >= 0; d--) {
        s->place[d] = size;
        size *= extent_of(s, d);
    }
    return size;
}

static bool is_terminal(const series *s, int digit, int end) {
    return digit == (end == SF_LOAD ? 0 : s->digits.count - 1);
}

/* The caller's view if this end of this digit's pass is there, else NULL. */
static const sf_view *outside(const series *s, int digit, int end) {
    return is_terminal(s, digit, end) ? s->end[end].view : NULL;
}

static int64_t stride_of(const series *s, int digit, int end, int along) {
    const sf_view *view = outside(s, digit, end);
    return view ? natural_weight(s, end, along) * view->layout.stride[s->axis]
                : s->place[along] * s->scratch.layout.stride[s->axis];
}

/* A line's coordinate is the index of its first point: in the input, counting only the digits that
 * are still to do, for the twiddles; in the last pass, wherever that pass stores. */
static int64_t weight_of(const series *s, int digit, int along) {
    if (!is_terminal(s, digit, SF_STORE)) {
        return along >= digit ? natural_weight(s, SF_LOAD, along) : 0;
    }
    return s->end[SF_STORE].view ? natural_weight(s, SF_STORE, along) : s->place[along];
}

static void set_end(const series *s, int digit, int end, sf_pass *pass) {
    const sf_view *view = outside(s, digit, end);
    sf_port *port = &pass->port[end];
    sf_end *shape = &pass->recipe.pattern.end[end];
    port->stride = stride_of(s, digit, end, digit);
    if (!is_terminal(s, digit, end)) {
        shape->points = (int)extent_of(s, digit);
        shape->plain = true;
        return;
    }
    const terminal *t = &s->end[end];
    port->conjugate = t->conjugate;
    port->step = weight_of(s, digit, digit);
    port->count = t->count;
    port->mirror = view ? view->layout.stride[s->axis] : 0;
    shape->form = t->form;
    shape->plain = !view && !t->conjugate;
    if (view) {
        shape->points = (int)sf_min(shape->points, sf_divide_up(t->count, port->step));
    }
    shape->factors = t->factors >= 0;
    shape->indexed = shape->factors || t->form == SF_MIRRORED;
    pass->table[end == SF_LOAD ? SF_LOAD_FACTORS : SF_STORE_FACTORS] = sf_max(t->factors, 0);
}

/* If `filter` is not -1, the digit's lines are convolved with their parts of the table there. */
static surefft_status add_digit_pass(sf_builder *builder, const series *s, int digit,
                                     int64_t filter) {
    const sf_digits *digits = &s->digits;
    const bool last = is_terminal(s, digit, SF_STORE);
    sf_pass pass = sf_builder_start_pass(builder, s->axis, digits->length[digit]);
    pass.scale = last ? s->scale : 1;
    pass.real_length = s->real_length;
    pass.real_digit = s->real_digit >= 0 ? digits->length[s->real_digit] : 0;
    pass.recipe.pattern.twiddled = !last;
    pass.twiddle_order = product_of(digits, 0, digits->count);
    pass.twiddle_step = product_of(digits, 0, digit);
    pass.recipe.pattern.filtered = filter >= 0;
    pass.table[SF_FILTER] = sf_max(filter, 0);
    set_end(s, digit, SF_LOAD, &pass);
    set_end(s, digit, SF_STORE, &pass);

    const bool weighted = !last || pass.recipe.pattern.end[SF_STORE].indexed;
    for (int along = 0; along < digits->count; along++) {
        const sf_loop loop = {
            .length = along == digit ? 1 : extent_of(s, along),
            .axis = -1,
            .stride = {stride_of(s, digit, SF_LOAD, along), stride_of(s, digit, SF_STORE, along)},
            .weight = weighted ? weight_of(s, digit, along) : 0,
            .filter = filter >= 0 ? s->place[along] : 0,
            .pairable = true,
        };
        sf_pass_add_loop(&pass, loop);
    }
    const sf_view *from = outside(s, digit, SF_LOAD);
    const sf_view *to = outside(s, digit, SF_STORE);
    sf_builder_connect(builder, &pass, from ? from : &s->scratch, to ? to : &s->scratch, 0);
    sf_pass_arrange(&pass, digit != s->real_digit ? -1 : last ? SF_STORE : SF_LOAD);
    return sf_builder_add_pass(builder, &pass);
}

static surefft_status add_digits(sf_builder *builder, const series *s, int first, int end) {
    for (int digit = first; digit < end && !sf_builder_is_stuck(builder); digit++) {
        SF_TRY(add_digit_pass(builder, s, digit, -1));
    }
    return SUREFFT_OK;
}

static void reverse_digits(series *s) {
    const series before = *s;
    for (int d = 0; d < s->digits.count; d++) {
        s->digits.length[d] = before.digits.length[s->digits.count - 1 - d];
        s->place[d] = before.place[s->digits.count - 1 - d];
    }
}

/* What bounds the scratch: a chain's ring, or repeats over chunks of lines. */
typedef struct {
    sf_medium medium;
    sf_chunking chunking;
    sf_chaining chaining;
} bound;

/* Chunks are as many lines as the budget allows, laid out like the lines of the output. */
static surefft_status open_scratch(sf_builder *builder, sf_task *task, series *s, bound *by) {
    const int64_t size = place_digits(s);
    const int64_t lines = builder->line_budget / (size * 2 * builder->problem->scalar_bytes);
    if (by->medium == SF_MEMORY) {
        SF_TRY(
            sf_builder_open_chunks(builder, task->view, ~(1U << task->axis), lines, &by->chunking));
    }
    s->scratch = (sf_view){.array = SF_LINES, .layout = task->view[SF_STORE].layout};
    s->scratch.layout.width = 2;
    s->scratch.layout.length[task->axis] = size;
    if (by->medium != SF_MEMORY) {
        return sf_builder_open_chain(builder, by->medium, 1U << task->axis, task->view, &s->scratch,
                                     true, &by->chaining);
    }
    sf_layout_pack_like(&s->scratch.layout, &task->view[SF_STORE].layout);
    sf_builder_reserve(builder, SF_LINES, sf_layout_count(&s->scratch.layout, ~0U));
    return SUREFFT_OK;
}

static surefft_status close_scratch(sf_builder *builder, const bound *by) {
    if (by->medium != SF_MEMORY) {
        return sf_builder_close_chain(builder, &by->chaining);
    }
    sf_builder_close_chunks(builder, &by->chunking);
    return SUREFFT_OK;
}

static terminal caller_end(const sf_task *task, int end, sf_form spectrum_form, int64_t factors) {
    const sf_form form = task->real_end < 0      ? SF_COMPLEX
                         : end == task->real_end ? SF_REAL
                                                 : spectrum_form;
    const int64_t count = form == SF_ONE_SIDED ? task->length / 2 + 1 : task->length;
    return (terminal){&task->view[end], form, task->inverse, count, factors};
}

static surefft_status build_product(sf_builder *builder, sf_task *task, series *s, bound *by) {
    if (task->real_end == SF_STORE) {
        reverse_digits(s);
    }
    s->real_digit = task->real_end < 0 ? -1 : task->real_end == SF_LOAD ? 0 : s->digits.count - 1;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_MIRRORED, -1);
    s->end[SF_STORE] = caller_end(task, SF_STORE, SF_MIRRORED, -1);
    SF_TRY(open_scratch(builder, task, s, by));
    return add_digits(builder, s, 0, s->digits.count);
}

/* Asks for the filter, and the first time, for the passes that transform it where it lies. */
static surefft_status add_filter(sf_builder *builder, const series *model, sf_table *filter) {
    sf_tables *tables = &builder->program->tables;
    const int known = tables->count;
    SF_TRY(sf_tables_add(tables, filter));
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
    return add_digits(&set_up, &s, 0, s.digits.count);
}

/* The forward digits, the filter, and the digits back. */
static surefft_status add_convolution(sf_builder *builder, series *s, terminal last,
                                      const sf_table *filter) {
    const int count = s->digits.count;
    const bool merged = builder->target->gpu;
    const double scale = s->scale;
    s->end[SF_STORE] = (terminal){.count = filter->count, .factors = filter->offset};
    s->scale = 1;
    SF_TRY(add_digits(builder, s, 0, count - merged));
    reverse_digits(s);
    s->end[SF_LOAD] = (terminal){.factors = -1};
    s->end[SF_STORE] = last;
    s->scale = scale;
    if (merged && !sf_builder_is_stuck(builder)) {
        SF_TRY(add_digit_pass(builder, s, 0, filter->offset));
    }
    return add_digits(builder, s, merged, count);
}

static surefft_status build_convolution(sf_builder *builder, sf_task *task, series *s, bound *by) {
    sf_table chirp = {.kind = SF_TABLE_CHIRP, .order = task->length, .count = task->length};
    SF_TRY(sf_tables_add(&builder->program->tables, &chirp));
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_ONE_SIDED, chirp.offset);
    const terminal last = caller_end(task, SF_STORE, SF_ONE_SIDED, chirp.offset);
    sf_table filter = {.kind = SF_TABLE_LONG_FILTER,
                       .order = task->length,
                       .count = product_of(&s->digits, 0, s->digits.count),
                       .inputs = s->end[SF_LOAD].count,
                       .outputs = last.count};
    SF_TRY(add_filter(builder, s, &filter));
    SF_TRY(open_scratch(builder, task, s, by));
    return add_convolution(builder, s, last, &filter);
}

static surefft_status build_route(sf_builder *builder, const sf_route *route, const void *subject) {
    sf_task task = *(const sf_task *)subject;
    series s = {
        .axis = task.axis,
        .digits = route->digits,
        .real_digit = -1,
        .real_length = task.length,
        .scale = task.scale,
    };
    bound by = {.medium = route->medium};
    const bool convolved = product_of(&s.digits, 0, s.digits.count) > task.length;
    SF_TRY((convolved ? build_convolution : build_product)(builder, &task, &s, &by));
    return close_scratch(builder, &by);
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
    /* On a GPU, a digit that nearly fills a tile can be slower than convolving the whole line. */
    const bool crowded = target->gpu && sf_rough_part(task.length, SF_MAX_PRIME_RADIX) > 256 &&
                         task.length * 4 * scalar_bytes <= builder->line_budget;
    if (digits.count == 0 || crowded) {
        const sf_layout *output = &task.view[SF_STORE].layout;
        const int64_t least =
            sf_bluestein_least(task.length, task.real_end < 0 ? task.length : task.length / 2 + 1);
        const bool rows = sf_abs(output->stride[task.axis]) == output->width;
        offer(&decision, sf_digits_for_convolution(target, scalar_bytes, least, rows));
    }
    return sf_builder_decide(builder, decision, build_route, &task);
}

bool sf_is_long_axis(const sf_builder *builder, const sf_task *task) {
    const sf_target *target = builder->target;
    const int scalar_bytes = builder->problem->scalar_bytes;
    const bool packed = task->real_end >= 0 && task->length % 2 == 0;
    const int64_t length = task->length / (packed ? 2 : 1);
    return target->gpu ? !sf_recipe_exists(target, scalar_bytes, length)
                       : sf_cpu_is_long_axis(builder, task, length);
}
