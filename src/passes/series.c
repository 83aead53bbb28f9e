/* Works out the strides, the ends and the loops of each digit's pass. */
#include "passes/series.h"

#include "base/integers.h"
#include "base/status.h"
#include "passes/planner.h"

/* A digit's weight in the index of the input, which has its first digit highest, or of the output,
 * which has it lowest. */
static int64_t natural_weight(const sf_series *s, int end, int digit) {
    return end == SF_LOAD ? sf_digits_product(&s->digits, digit + 1, s->digits.count)
                          : sf_digits_product(&s->digits, 0, digit);
}

/* Returns how many values of a digit are in scratch. A real digit keeps half of its bins. */
static int64_t extent_of(const sf_series *s, int digit) {
    const int64_t length = s->digits.length[digit];
    return digit == s->real_digit ? length / 2 + 1 : length;
}

int64_t sf_series_place_digits(sf_series *s) {
    int64_t size = 1;
    for (int d = s->digits.count - 1; d >= 0; d--) {
        s->place[d] = size;
        size *= extent_of(s, d);
    }
    return size;
}

static bool is_outer(const sf_series *s, int digit, int end) {
    return digit == (end == SF_LOAD ? 0 : s->digits.count - 1);
}

/* The caller's view if this end of this digit's pass is there, else NULL. */
static const sf_view *outside(const sf_series *s, int digit, int end) {
    return is_outer(s, digit, end) ? s->end[end].view : NULL;
}

static int64_t stride_of(const sf_series *s, int digit, int end, int along) {
    const sf_view *view = outside(s, digit, end);
    return view ? natural_weight(s, end, along) * view->layout.stride[s->axis]
                : s->place[along] * s->scratch.layout.stride[s->axis];
}

/* A line's coordinate is the index of its first point: in the input, counting only the digits that
 * are still to do, for the twiddles; in the last pass, wherever that pass stores. */
static int64_t weight_of(const sf_series *s, int digit, int along) {
    if (!is_outer(s, digit, SF_STORE)) {
        return along >= digit ? natural_weight(s, SF_LOAD, along) : 0;
    }
    return s->end[SF_STORE].view ? natural_weight(s, SF_STORE, along) : s->place[along];
}

static surefft_status set_end(sf_builder *builder, const sf_series *s, int digit, int end,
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
    const sf_series_end *outer = &s->end[end];
    port->conjugate = outer->conjugate;
    port->step = weight_of(s, digit, digit);
    port->count = outer->count;
    port->mirror = view ? view->layout.stride[s->axis] : 0;
    spec->form = outer->form;
    spec->plain = !view && !outer->conjugate;
    if (view) {
        spec->points = (int)sf_min(spec->points, sf_divide_up(outer->count, port->step));
        spec->clears =
            sf_task_clears_padding(builder, s->task, end) ? SF_CLEARS_AFTER_ROW : SF_CLEARS_NOTHING;
        SF_TRY(sf_builder_map_end(builder, s->task, end, pass));
        if (builder->target->planner->opens_maps && spec->map.on && outer->form < SF_PACKED &&
            outer->factors < 0 &&
            sf_rough_part(pass->recipe.pattern.length, SF_SMALLEST_CONVOLVED - 1) == 1) {
            sf_end_halve(spec,
                         sf_divide_up(sf_min(sf_map_reach(&spec->map), outer->count), port->step));
        }
    }
    spec->factors = outer->factors >= 0;
    spec->indexed = spec->factors || outer->form == SF_MIRRORED || spec->map.on;
    pass->table[end == SF_LOAD ? SF_LOAD_FACTORS : SF_STORE_FACTORS] = sf_max(outer->factors, 0);
    return SUREFFT_OK;
}

/* Adds a loop for each of the other digits, and then the loops of the views. */
static void add_loops(const sf_builder *builder, const sf_series *s, int digit, sf_pass *pass) {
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

surefft_status sf_series_add_pass(sf_builder *builder, const sf_series *s, int digit,
                                  int64_t filter) {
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
