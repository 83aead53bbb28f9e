/* The loops of a pass: their order, their merging, the pairing of real rows, which of them are
 * constants of the kernel, and their values in a run. */
#include "passes/pass.h"

#include "base/integers.h"
#include "base/roots.h"

#include <string.h>

void sf_pass_add_loop(sf_pass *pass, sf_loop loop) {
    if (loop.length > 1 || loop.axis >= 0) {
        pass->loop[pass->loop_count++] = loop;
    }
}

/* Returns the key that orders loops. A chain's units come last, so each has a run of lines. */
static int64_t remoteness(const sf_loop *loop, int end) {
    return loop->axis == SF_UNITS ? INT64_MAX : sf_abs(loop->stride[end]);
}

static void sort_loops(sf_pass *pass, int end) {
    for (int next = 1; next < pass->loop_count; next++) {
        const sf_loop loop = pass->loop[next];
        int place = next;
        for (; place > 0 && remoteness(&pass->loop[place - 1], end) > remoteness(&loop, end);
             place--) {
            pass->loop[place] = pass->loop[place - 1];
        }
        pass->loop[place] = loop;
    }
}

static bool is_across(const sf_pass *pass, int end) {
    return pass->loop_count > 0 &&
           sf_abs(pass->loop[0].stride[end]) < sf_abs(pass->port[end].stride);
}

/* Members that share a filter are taken one after another, so that its bins stay in the cache. Only
 * loops with long strides change places, since the others decide how memory is used. */
static void gather_shared_filters(sf_pass *pass) {
    for (sf_loop *next = pass->loop + 1; next < pass->loop + pass->loop_count; next++) {
        const sf_loop loop = *next;
        sf_loop *place = next;
        for (; loop.filter == 0 && loop.axis != SF_UNITS && place > pass->loop &&
               place[-1].filter != 0 && !place[-1].pairable &&
               sf_abs(place[-1].stride[SF_LOAD]) >= SF_LONG_STRIDE &&
               sf_abs(place[-1].stride[SF_STORE]) >= SF_LONG_STRIDE;
             place--) {
            *place = place[-1];
        }
        *place = loop;
    }
}

static bool continues(const sf_loop *inner, const sf_loop *outer, bool pairing) {
    return inner->axis < 0 && outer->gate[SF_LOAD] == inner->gate[SF_LOAD] * inner->length &&
           outer->gate[SF_STORE] == inner->gate[SF_STORE] * inner->length &&
           outer->weight == inner->weight * inner->length &&
           outer->filter == inner->filter * inner->length &&
           outer->stride[SF_LOAD] == inner->stride[SF_LOAD] * inner->length &&
           outer->stride[SF_STORE] == inner->stride[SF_STORE] * inner->length &&
           (!pairing || inner->pairable == outer->pairable);
}

static void merge_loops(sf_pass *pass, bool pairing) {
    int kept = 0;
    for (int d = 0; d < pass->loop_count; d++) {
        const sf_loop loop = pass->loop[d];
        if (kept > 0 && continues(&pass->loop[kept - 1], &loop, pairing)) {
            pass->loop[kept - 1].length *= loop.length;
            pass->loop[kept - 1].axis = loop.axis;
            pass->loop[kept - 1].pairable &= loop.pairable;
        } else {
            pass->loop[kept++] = loop;
        }
    }
    pass->loop_count = kept;
}

/* Rows 2 i and 2 i + 1 of the nearest pairable loop become the two parts of line i. */
static void pair_rows(sf_pass *pass, int real_end) {
    sf_loop *nearest = NULL;
    for (sf_loop *loop = pass->loop; loop < pass->loop + pass->loop_count; loop++) {
        if (loop->pairable &&
            (!nearest || sf_abs(loop->stride[real_end]) < sf_abs(nearest->stride[real_end]))) {
            nearest = loop;
        }
    }
    if (!nearest) {
        return;
    }
    pass->paired_loop = (int)(nearest - pass->loop);
    pass->rows = nearest->length;
    pass->partner_weight = nearest->weight;
    pass->port[real_end].imaginary = nearest->stride[real_end];
    pass->port[real_end].gate.imaginary = nearest->gate[real_end];
    sf_map *map = &pass->recipe.pattern.end[real_end].map;
    map->lead = map->on ? nearest->weight : 0;
    pass->port[!real_end].partner = nearest->stride[!real_end];
    pass->recipe.pattern.end[real_end].form = pass->rows % 2 ? SF_TWO_REALS : SF_COMPLEX;
    pass->recipe.pattern.end[!real_end].form = SF_TWO_SPECTRA;
    nearest->length = sf_divide_up(nearest->length, 2);
    nearest->stride[SF_LOAD] *= 2;
    nearest->stride[SF_STORE] *= 2;
    nearest->weight *= 2;
    nearest->gate[real_end] *= 2;
}

/* Separating spectra doubles them, and a one-sided spectrum gives half of its signal. */
static double whole_scale(const sf_pass *pass) {
    const sf_end *ends = pass->recipe.pattern.end;
    return pass->scale *
           (sf_form_mixes(ends[SF_STORE].form) || pass->recipe.pattern.unpacks ? 0.5 : 1) *
           (ends[SF_LOAD].form == SF_ONE_SIDED ? 2 : 1);
}

static bool fits_int(int64_t value) {
    return sf_abs(value) <= INT32_MAX;
}

/* Whether the batch is only the last loop, and lies beyond the points' strides. */
static bool is_settled(const sf_pass *pass) {
    for (int d = 0; d < pass->loop_count; d++) {
        const sf_loop *loop = &pass->loop[d];
        const bool outermost = d == pass->loop_count - 1 &&
                               remoteness(loop, SF_LOAD) > sf_abs(pass->port[SF_LOAD].stride) &&
                               remoteness(loop, SF_STORE) > sf_abs(pass->port[SF_STORE].stride);
        if (!loop->pairable && !outermost) {
            return false;
        }
    }
    return true;
}

static bool can_fix_loops(const sf_pass *pass) {
    int64_t lines = 1;
    for (const sf_loop *loop = pass->loop; loop < pass->loop + pass->loop_count; loop++) {
        if (lines > 1 << 30 || !fits_int(loop->stride[SF_LOAD]) || !fits_int(loop->weight) ||
            !fits_int(loop->stride[SF_STORE]) || !fits_int(loop->filter) ||
            !fits_int(loop->gate[SF_LOAD]) || !fits_int(loop->gate[SF_STORE])) {
            return false;
        }
        lines = sf_product(lines, loop->length);
    }
    return pass->loop_count <= SF_FEW_LOOPS;
}

static int fixed_if(bool fixed, int64_t distance) {
    return fixed && fits_int(distance) ? (int)distance : 0;
}

/* Decides which strides and loops the kernel takes as constants. Constants save a GPU about a fifth
 * of its instructions, but what changes with the batch stays an argument, so kernels are reused. */
static void fix_geometry(sf_pass *pass) {
    sf_pattern *pattern = &pass->recipe.pattern;
    const bool settled = is_settled(pass);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_port *port = &pass->port[end];
        sf_end *spec = &pattern->end[end];
        spec->stride = fixed_if(settled || spec->contiguous, port->stride);
        spec->imaginary = fixed_if(settled || spec->interleaved, port->imaginary);
        spec->partner = fixed_if(settled, port->partner);
        spec->mirror =
            fixed_if(spec->stride && (spec->form == SF_MIRRORED || spec->map.on), port->mirror);
        spec->gate_pitch = fixed_if(settled || sf_abs(port->gate.pitch) <= 2, port->gate.pitch);
    }
    pattern->located = (pass->loop_count > 1 && !settled) || !can_fix_loops(pass);
    pattern->fixed_loops = pattern->located ? 0 : (int)sf_max(0, pass->loop_count - 1);
    pattern->paired_loop = pattern->located ? -1 : pass->paired_loop;
    pattern->odd_rows = (int)(pass->rows % 2);
    for (int d = 0; d < pass->loop_count && !pattern->located; d++) {
        const sf_loop *loop = &pass->loop[d];
        const bool fixed = d < pattern->fixed_loops;
        pattern->loop[d] = (sf_fixed_loop){
            fixed_if(fixed, loop->length),
            {(int)loop->stride[SF_LOAD], (int)loop->stride[SF_STORE]},
            (int)loop->weight,
            (int)loop->filter,
            {fixed_if(fixed, loop->gate[SF_LOAD]), fixed_if(fixed, loop->gate[SF_STORE])}};
    }
}

/* Whether the two elements of a gate that a point needs are neighbours, if there is a gate. */
static bool gate_keeps_pairs(const sf_map *map, const sf_port *port) {
    return !map->gate || map->lead * port->gate.pitch + port->gate.imaginary == 1;
}

/* Complex numbers in scratch always have, but real rows that are taken in pairs may not. */
static bool has_even_strides(const sf_pass *pass, int end) {
    int64_t strides = pass->port[end].offset | pass->port[end].stride;
    for (int d = 0; d < pass->loop_count; d++) {
        strides |= pass->loop[d].stride[end];
    }
    return strides % 2 == 0;
}

void sf_pass_arrange(sf_pass *pass, int real_end) {
    /* A tile is a run of lines, so the fastest loop serves the end that depends on it. */
    sort_loops(pass, SF_STORE);
    if (!is_across(pass, SF_STORE)) {
        sort_loops(pass, SF_LOAD);
    }
    if (pass->recipe.pattern.filtered) {
        gather_shared_filters(pass);
    }
    merge_loops(pass, real_end >= 0);
    sf_pattern *pattern = &pass->recipe.pattern;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        pattern->end[end].across = is_across(pass, end);
        pattern->end[end].aliased =
            is_across(pass, end) &&
            pass->port[end].stride * sf_end_scalar_bytes(pattern, end) % 2048 == 0;
    }
    if (pass->bundle.length > 0) {
        memmove(pass->loop + 1, pass->loop, (size_t)pass->loop_count++ * sizeof(sf_loop));
        pass->loop[0] = pass->bundle;
        pattern->bundle = (int)pass->bundle.length;
    }
    pass->paired_loop = -1;
    if (real_end >= 0) {
        pair_rows(pass, real_end);
    }
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        sf_end *spec = &pattern->end[end];
        const bool parts_apart = spec->form == SF_REAL || spec->form == SF_TWO_REALS;
        spec->interleaved = !parts_apart && pass->port[end].imaginary == 1 &&
                            sf_map_keeps_pairs(&spec->map) &&
                            gate_keeps_pairs(&spec->map, &pass->port[end]);
        spec->contiguous = pass->port[end].stride == (spec->interleaved ? 2 : 1);
        spec->aligned =
            spec->interleaved && (sf_is_called(spec->map.storage) ||
                                  (pass->port[end].array > SF_TAPS && !spec->map.reals &&
                                   !spec->map.gate && has_even_strides(pass, end)));
    }
    pattern->end[SF_STORE].plain &= whole_scale(pass) == 1;
    pattern->int_indices = sf_max(pass->real_length, pass->twiddle_order) < 1 << 29;
    pattern->real_digit = pattern->end[SF_STORE].form == SF_MIRRORED ? (int)pass->real_digit : 0;
    fix_geometry(pass);
}

void sf_pass_open_end(sf_pass *pass, int end) {
    sf_pattern *pattern = &pass->recipe.pattern;
    sf_map *map = &pattern->end[end].map;
    sf_port *port = &pass->port[end];
    /* Most signals fill three quarters of their line, and those samples then need no test. In a
     * long line every index is tested anyway, and an unknown lag costs little. */
    const bool in_long_line = pattern->end[end].indexed;
    const int64_t sure = (int64_t)pattern->end[end].points * map->spacing / 4 * 3;
    pattern->int_indices &= sf_map_fits_int(map);
    map->samples = !in_long_line && map->samples >= sure ? sure : 0;
    if (in_long_line && end == SF_STORE && map->part[0].start[1] != 0) {
        map->open |= SF_OPEN_LAG;
        port->lag = sf_map_advance(map);
    }
    /* A loop that steps over whole lines has their length in its stride. */
    int *stride = &pattern->loop[pattern->fixed_loops].stride[end];
    if (sf_abs(*stride) > sf_abs(port->stride)) {
        map->open |= SF_OPEN_STRIDE;
        *stride = 0;
    }
}

static int64_t length_of(const sf_loop *loop, const int64_t *chunks) {
    return loop->length * (loop->axis >= 0 ? chunks[loop->axis] : 1);
}

int64_t sf_pass_lines(const sf_pass *pass, const int64_t *chunks) {
    int64_t lines = 1;
    for (int d = 0; d < pass->loop_count; d++) {
        lines = sf_product(lines, length_of(&pass->loop[d], chunks));
    }
    return lines;
}

static sf_port_arguments resolve_port(const sf_pass *pass, int end, char *const arrays[SF_ARRAYS]) {
    const sf_port *port = &pass->port[end];
    const int64_t scalar = sf_end_scalar_bytes(&pass->recipe.pattern, end);
    char *data = arrays[port->array] + port->offset * scalar;
    int64_t odd = (int64_t)((uintptr_t)data / (uintptr_t)scalar) | port->stride | port->partner;
    const sf_map *map = &pass->recipe.pattern.end[end].map;
    const int64_t unit = sf_gate_scalar_bytes(&pass->recipe.pattern, end);
    const char *gate = map->gate ? arrays[SF_LOAD_GATE + end] + port->gate.offset * unit : NULL;
    odd |= (int64_t)((uintptr_t)gate / (uintptr_t)unit) | (map->lead ? 0 : port->gate.pitch);
    for (int d = 0; d < pass->loop_count; d++) {
        odd |= pass->loop[d].stride[end] | pass->loop[d].gate[end];
    }
    const sf_loop *last = pass->loop_count > 0 ? &pass->loop[pass->loop_count - 1] : &(sf_loop){0};
    return (sf_port_arguments){
        .data = data,
        .stride = port->stride * scalar,
        .imaginary = port->imaginary * scalar,
        .partner = port->partner * scalar,
        .step = port->step,
        .count = port->count,
        .mirror = port->mirror * scalar,
        .aligned = odd % 2 == 0,
        .samples = port->samples,
        .lag = port->lag,
        .last_stride = last->stride[end] * scalar,
        .gate = {gate, port->gate.pitch * unit, port->gate.imaginary * unit,
                 last->gate[end] * unit},
    };
}

static void resolve_factors(const sf_pass *pass, sf_arguments *arguments) {
    const double scale = whole_scale(pass);
    const double factors[3] = {pass->port[SF_LOAD].conjugate ? -1 : 1, scale,
                               pass->port[SF_STORE].conjugate ? -scale : scale};
    for (int i = 0; i < 3; i++) {
        arguments->factors_f32[i] = (float)factors[i];
        arguments->factors_f64[i] = factors[i];
    }
}

void sf_pass_resolve(const sf_pass *pass, char *const arrays[SF_ARRAYS], const int64_t *chunks,
                     sf_arguments *arguments) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    *arguments = (sf_arguments){
        .port = {resolve_port(pass, SF_LOAD, arrays), resolve_port(pass, SF_STORE, arrays)},
        .line_count = sf_pass_lines(pass, chunks),
        .real_length = pass->real_length,
        .real_digit = pass->recipe.pattern.real_digit,
        .rows = pass->rows,
        .bin_pitch = pass->bin_pitch,
        .partner_weight = pass->partner_weight,
        .twiddle_step = pass->twiddle_step,
        .twiddle_shift = sf_roots_shift(pass->twiddle_order),
        .loop_count = pass->loop_count,
        .paired_loop = pass->paired_loop,
    };
    resolve_factors(pass, arguments);
    for (int role = 0; role < SF_TABLE_ROLES; role++) {
        arguments->table[role] = arrays[SF_TABLES] + pass->table[role];
    }
    if (pattern->product) {
        arguments->table[SF_LOAD_WEIGHTS] = arrays[SF_MULTIPLIERS] + pass->table[SF_LOAD_WEIGHTS];
    }
    const int64_t loaded = sf_end_scalar_bytes(pattern, SF_LOAD);
    const int64_t stored = sf_end_scalar_bytes(pattern, SF_STORE);
    for (int d = 0; d < pass->loop_count; d++) {
        const sf_loop *loop = &pass->loop[d];
        arguments->loop[d] =
            (sf_loop_arguments){length_of(loop, chunks),
                                {loop->stride[SF_LOAD] * loaded, loop->stride[SF_STORE] * stored},
                                loop->weight,
                                loop->filter,
                                {loop->gate[SF_LOAD] * sf_gate_scalar_bytes(pattern, SF_LOAD),
                                 loop->gate[SF_STORE] * sf_gate_scalar_bytes(pattern, SF_STORE)}};
    }
}
