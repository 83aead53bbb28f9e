/* The strides, weights and hooks of the pass for each digit of a long line. */
#include "passes/series.h"

#include "base/integers.h"
#include "base/status.h"

/* A digit's weight in the index of the input, which has its first digit highest, or of the output,
 * which has it lowest. */
static int64_t natural_weight(const sf_series *s, int end, int digit) {
    return end == SF_LOAD ? sf_digits_product(&s->digits, digit + 1, s->digits.count)
                          : sf_digits_product(&s->digits, 0, digit);
}

/* How many values of a digit are in scratch. */
static int64_t extent_of(const sf_series *s, int digit) {
    const int64_t length = s->digits.length[digit];
    return digit == s->real_digit ? length / 2 + 1 : length;
}

int64_t sf_series_place(sf_series *s) {
    int64_t size = 1;
    for (int d = s->digits.count - 1; d >= 0; d--) {
        s->place[d] = size;
        size *= extent_of(s, d);
    }
    return size;
}

static bool is_terminal(const sf_series *s, int digit, int end) {
    return digit == (end == SF_LOAD ? 0 : s->digits.count - 1);
}

/* The caller's view if this end of this digit's pass is there, else NULL. */
static const sf_view *outside(const sf_series *s, int digit, int end) {
    return is_terminal(s, digit, end) ? s->end[end].view : NULL;
}

static int64_t stride_of(const sf_series *s, int digit, int end, int along) {
    const sf_view *view = outside(s, digit, end);
    return view ? natural_weight(s, end, along) * view->layout.stride[s->axis]
                : s->place[along] * s->scratch.layout.stride[s->axis];
}

/* A line's coordinate is the index of its first point: in the input, counting only the digits that
 * are still to do, for the twiddles; in the last pass, wherever that pass stores. */
static int64_t weight_of(const sf_series *s, int digit, int along) {
    if (!is_terminal(s, digit, SF_STORE)) {
        return along >= digit ? natural_weight(s, SF_LOAD, along) : 0;
    }
    return s->end[SF_STORE].view ? natural_weight(s, SF_STORE, along) : s->place[along];
}

static surefft_status set_end(sf_builder *builder, const sf_series *s, int digit, int end,
                              sf_pass *pass) {
    const sf_view *view = outside(s, digit, end);
    sf_port *port = &pass->port[end];
    sf_end *shape = &pass->recipe.pattern.end[end];
    port->stride = stride_of(s, digit, end, digit);
    if (!is_terminal(s, digit, end)) {
        shape->points = (int)extent_of(s, digit);
        shape->plain = true;
        return SUREFFT_OK;
    }
    const sf_terminal *t = &s->end[end];
    port->conjugate = t->conjugate;
    port->step = weight_of(s, digit, digit);
    port->count = t->count;
    port->mirror = view ? view->layout.stride[s->axis] : 0;
    shape->form = t->form;
    shape->plain = !view && !t->conjugate;
    if (view) {
        shape->points = (int)sf_min(shape->points, sf_divide_up(t->count, port->step));
        SF_TRY(sf_builder_map_end(builder, s->task, end, pass));
    }
    shape->factors = t->factors >= 0;
    shape->indexed = shape->factors || t->form == SF_MIRRORED || shape->map.on;
    pass->table[end == SF_LOAD ? SF_LOAD_FACTORS : SF_STORE_FACTORS] = sf_max(t->factors, 0);
    return SUREFFT_OK;
}

/* One for each of the other digits, and those of the views. */
static void add_loops(const sf_builder *builder, const sf_series *s, int digit, sf_pass *pass) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    const bool weighted = pattern->twiddled || pattern->end[SF_STORE].indexed;
    sf_loop units = {0};
    for (int along = 0; along < s->digits.count; along++) {
        const sf_loop loop = {
            .length = along == digit ? 1 : extent_of(s, along),
            .axis = -1,
            .stride = {stride_of(s, digit, SF_LOAD, along), stride_of(s, digit, SF_STORE, along)},
            .weight = weighted ? weight_of(s, digit, along) : 0,
            .filter = pattern->filtered ? s->place[along] : 0,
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

surefft_status sf_series_add_pass(sf_builder *builder, const sf_series *s, int digit,
                                  int64_t filter) {
    const sf_digits *digits = &s->digits;
    const bool last = is_terminal(s, digit, SF_STORE);
    sf_pass pass = sf_builder_start_pass(builder, s->axis, digits->length[digit]);
    pass.scale = last ? s->scale : 1;
    pass.real_length = s->real_length;
    pass.real_digit = s->real_digit >= 0 ? digits->length[s->real_digit] : 0;
    pass.recipe.pattern.twiddled = !last;
    pass.twiddle_order = sf_digits_product(digits, 0, digits->count);
    pass.twiddle_step = sf_digits_product(digits, 0, digit);
    pass.recipe.pattern.filtered = filter >= 0;
    pass.table[SF_FILTER] = sf_max(filter, 0);
    SF_TRY(set_end(builder, s, digit, SF_LOAD, &pass));
    SF_TRY(set_end(builder, s, digit, SF_STORE, &pass));
    add_loops(builder, s, digit, &pass);
    sf_pass_arrange(&pass, digit != s->real_digit ? -1 : last ? SF_STORE : SF_LOAD);
    return sf_builder_add_pass(builder, &pass);
}

surefft_status sf_series_add_passes(sf_builder *builder, const sf_series *s, int first, int end) {
    for (int digit = first; digit < end; digit++) {
        SF_TRY(sf_series_add_pass(builder, s, digit, -1));
    }
    return SUREFFT_OK;
}

void sf_series_reverse(sf_series *s) {
    const sf_series before = *s;
    for (int d = 0; d < s->digits.count; d++) {
        s->digits.length[d] = before.digits.length[s->digits.count - 1 - d];
        s->place[d] = before.place[s->digits.count - 1 - d];
    }
}
