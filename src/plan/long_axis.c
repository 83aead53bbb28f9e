/* An axis too long for one tile: a pass for each digit of its length, through scratch.
 *
 * With n = a b, the first pass transforms b columns of a points and multiplies bin k of column c by
 * w(k c, n); the second transforms a rows of b points, and stores them transposed. More digits
 * repeat the first step. A real line gives its first digit real columns, two to a line, and keeps
 * half of their bins; its inverse does the same from the other end. A length with a prime factor
 * that no tile holds is Bluestein's convolution: all digits forward, then all back, with no
 * transposition. */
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
    int64_t scratch_offset;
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
    port->array = view ? view->array : s->scratch.array;
    port->offset = view ? 0 : s->scratch_offset;
    port->stride = stride_of(s, digit, end, digit);
    if (!is_terminal(s, digit, end)) {
        shape->points = (int)extent_of(s, digit);
        return;
    }
    const terminal *t = &s->end[end];
    port->conjugate = t->conjugate;
    port->step = weight_of(s, digit, digit);
    port->count = t->count;
    port->mirror = view ? view->layout.stride[s->axis] : 0;
    shape->form = t->form;
    shape->factors = t->factors >= 0;
    shape->indexed = shape->factors || t->form == SF_MIRRORED;
    pass->table[end == SF_LOAD ? SF_LOAD_FACTORS : SF_STORE_FACTORS] = sf_max(t->factors, 0);
}

static surefft_status add_digit_pass(sf_builder *builder, const series *s, int digit) {
    const sf_digits *digits = &s->digits;
    const bool last = is_terminal(s, digit, SF_STORE);
    sf_pass pass = sf_builder_start_pass(builder, s->axis, digits->length[digit]);
    pass.scale = last ? s->scale : 1;
    pass.real_length = s->real_length;
    pass.real_digit = s->real_digit >= 0 ? digits->length[s->real_digit] : 0;
    pass.recipe.pattern.twiddled = !last;
    pass.twiddle_order = product_of(digits, 0, digits->count);
    pass.twiddle_step = product_of(digits, 0, digit);
    set_end(s, digit, SF_LOAD, &pass);
    set_end(s, digit, SF_STORE, &pass);

    const bool weighted = !last || pass.recipe.pattern.end[SF_STORE].indexed;
    for (int along = 0; along < digits->count; along++) {
        const sf_loop loop = {
            .length = along == digit ? 1 : extent_of(s, along),
            .axis = -1,
            .stride = {stride_of(s, digit, SF_LOAD, along), stride_of(s, digit, SF_STORE, along)},
            .weight = weighted ? weight_of(s, digit, along) : 0,
            .pairable = true,
        };
        sf_pass_add_loop(&pass, loop);
    }
    const sf_view *from = outside(s, digit, SF_LOAD);
    const sf_view *to = outside(s, digit, SF_STORE);
    sf_builder_add_loops(builder, &pass, &(from ? from : &s->scratch)->layout,
                         &(to ? to : &s->scratch)->layout, 0);
    sf_pass_arrange(&pass, digit != s->real_digit ? -1 : last ? SF_STORE : SF_LOAD);
    return sf_builder_add_pass(builder, &pass);
}

static surefft_status add_series(sf_builder *builder, const series *s) {
    for (int digit = 0; digit < s->digits.count; digit++) {
        SF_TRY(add_digit_pass(builder, s, digit));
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

/* Takes as many lines at a time as the budget allows, laid out like the lines of the output. */
static surefft_status open_scratch(sf_builder *builder, sf_task *task, series *s,
                                   sf_chunking *chunking) {
    const int64_t size = place_digits(s);
    const int64_t lines = builder->line_budget / (size * 2 * builder->problem->scalar_bytes);
    SF_TRY(sf_builder_open_chunks(builder, task->view, ~(1U << task->axis), lines, chunking));
    s->scratch = (sf_view){SF_LINES, task->view[SF_STORE].layout};
    s->scratch.layout.width = 2;
    s->scratch.layout.length[task->axis] = size;
    sf_layout_pack_like(&s->scratch.layout, &task->view[SF_STORE].layout);
    sf_builder_reserve(builder, &builder->program->line_bytes, &s->scratch.layout);
    return SUREFFT_OK;
}

static terminal caller_end(const sf_task *task, int end, sf_form spectrum_form, int64_t factors) {
    const sf_form form = task->real_end < 0      ? SF_COMPLEX
                         : end == task->real_end ? SF_REAL
                                                 : spectrum_form;
    const int64_t count = form == SF_ONE_SIDED ? task->length / 2 + 1 : task->length;
    return (terminal){&task->view[end], form, task->inverse, count, factors};
}

static surefft_status build_product(sf_builder *builder, sf_task *task, series *s) {
    if (task->real_end == SF_STORE) {
        reverse_digits(s);
    }
    s->real_digit = task->real_end < 0 ? -1 : task->real_end == SF_LOAD ? 0 : s->digits.count - 1;
    s->end[SF_LOAD] = caller_end(task, SF_LOAD, SF_MIRRORED, -1);
    s->end[SF_STORE] = caller_end(task, SF_STORE, SF_MIRRORED, -1);
    sf_chunking chunking;
    SF_TRY(open_scratch(builder, task, s, &chunking));
    SF_TRY(add_series(builder, s));
    sf_builder_close_chunks(builder, &chunking);
    return SUREFFT_OK;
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
        .scratch = {SF_TABLES, {.rank = 1, .width = 2, .length = {filter->count}, .stride = {2}}},
        .scratch_offset = filter->offset / tables->scalar_bytes,
        .end = {{.factors = -1}, {.conjugate = true, .factors = -1}},
        .scale = 1 / (double)filter->count,
    };
    place_digits(&s);
    sf_builder set_up = *builder;
    set_up.schedule = SF_SET_UP;
    return add_series(&set_up, &s);
}

static surefft_status build_convolution(sf_builder *builder, sf_task *task, series *s) {
    sf_table chirp = {.kind = SF_TABLE_CHIRP, .order = task->length, .count = task->length};
    SF_TRY(sf_tables_add(&builder->program->tables, &chirp));
    const terminal first = caller_end(task, SF_LOAD, SF_ONE_SIDED, chirp.offset);
    const terminal last = caller_end(task, SF_STORE, SF_ONE_SIDED, chirp.offset);
    const int64_t padded = sf_smooth_length(sf_bluestein_least(first.count, last.count));
    s->digits = sf_digits_choose(builder->target, builder->problem->scalar_bytes, padded);
    sf_table filter = {.kind = SF_TABLE_LONG_FILTER,
                       .order = task->length,
                       .count = padded,
                       .inputs = first.count,
                       .outputs = last.count};
    SF_TRY(add_filter(builder, s, &filter));

    sf_chunking chunking;
    SF_TRY(open_scratch(builder, task, s, &chunking));
    s->end[SF_LOAD] = first;
    s->end[SF_STORE] = (terminal){.count = padded, .factors = filter.offset};
    s->scale = 1;
    SF_TRY(add_series(builder, s));
    reverse_digits(s);
    s->end[SF_LOAD] = (terminal){.factors = -1};
    s->end[SF_STORE] = last;
    s->scale = task->scale;
    SF_TRY(add_series(builder, s));
    sf_builder_close_chunks(builder, &chunking);
    return SUREFFT_OK;
}

surefft_status sf_build_long_axis(sf_builder *builder, sf_task task) {
    series s = {
        .axis = task.axis,
        .digits = sf_digits_choose(builder->target, builder->problem->scalar_bytes, task.length),
        .real_digit = -1,
        .real_length = task.length,
        .scale = task.scale,
    };
    return s.digits.count > 0 ? build_product(builder, &task, &s)
                              : build_convolution(builder, &task, &s);
}

bool sf_is_long_axis(const sf_builder *builder, const sf_task *task) {
    const sf_target *target = builder->target;
    const int scalar_bytes = builder->problem->scalar_bytes;
    const bool packed = task->real_end >= 0 && task->length % 2 == 0;
    const int64_t length = task->length / (packed ? 2 : 1);
    return target->gpu ? !sf_recipe_exists(target, scalar_bytes, length)
                       : sf_cpu_is_long_axis(builder, task, length);
}
