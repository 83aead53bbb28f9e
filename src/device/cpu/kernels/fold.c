/* A pass that takes one line at a time: the real forms and the convolutions around a folded line's
 * transform. */
#include "device/cpu/kernels/matrix.h"

static sweep between(const sweep *s, const number *from, number *to, number loaded, number stored,
                     int64_t table) {
    return (sweep){s->job,
                   s->recipe,
                   s->memory,
                   s->ahead,
                   s->at,
                   from,
                   to,
                   {loaded, stored},
                   s->job->tables + table};
}

static const number same = {1, 1};
static const number conjugated = {1, -1};

/* See src/passes/fill.c. The filter's table is conjugated, so two more conjugations make the second
 * transform an inverse one. */
static void transform_by_bluestein(const sweep *s, char *tile_memory) {
    const sf_cpu_fold *fold = &s->recipe->fold;
    number *padded = (number *)(s->memory + fold->padded_at);
    sweep next = between(s, s->from, padded, s->factors[SF_LOAD], same, fold->table[SF_CHIRP]);
    run_step(&next, multiply, fold->inputs, 1, NULL);
    next.to += fold->inputs;
    run_step(&next, clear, fold->padded - fold->inputs, 1, NULL);
    next = between(s, padded, padded, same, same, fold->table[SF_FILTER]);
    transform_matrix(&next, tile_memory);
    next.factors[SF_LOAD] = conjugated;
    run_step(&next, multiply, fold->padded, 1, NULL);
    next.factors[SF_LOAD] = same;
    transform_matrix(&next, tile_memory);
    next = between(s, padded, s->to, conjugated, s->factors[SF_STORE], fold->table[SF_CHIRP]);
    run_step(&next, multiply, fold->outputs, 1, NULL);
}

/* Point 0, and then bin 0, waits after the others. */
static void transform_by_rader(const sweep *s, char *tile_memory) {
    const sf_cpu_fold *fold = &s->recipe->fold;
    const number *factors = s->factors;
    number *padded = (number *)(s->memory + fold->padded_at);
    const number zero = {s->from[0].re, s->from[0].im * factors[SF_LOAD].im};
    sweep next = between(s, s->from, padded, factors[SF_LOAD], same, fold->table[SF_POWERS]);
    run_step(&next, permute, fold->padded, 1, NULL);
    next.from = padded;
    transform_matrix(&next, tile_memory);
    padded[fold->padded] = (number){(zero.re + padded[0].re) * factors[SF_STORE].re,
                                    (zero.im + padded[0].im) * factors[SF_STORE].im};
    next = between(s, padded, padded, same, same, fold->table[SF_FILTER]);
    run_step(&next, multiply, fold->padded, 1, NULL);
    padded[0] = (number){padded[0].re + zero.re, padded[0].im + zero.im};
    next.factors[SF_STORE] = factors[SF_STORE];
    transform_matrix(&next, tile_memory);
    next = between(s, padded, s->to, same, same, fold->table[SF_SLOTS]);
    run_step(&next, permute, fold->outputs, 1, NULL);
}

/* Makes s.from the complex line that is to be transformed. */
static void load_line(sweep *s, number *buffer) {
    const sf_pattern *pattern = s->job->pattern;
    const sf_end *spec = &pattern->end[SF_LOAD];
    if (s->recipe->fold.buffered[SF_LOAD]) {
        sweep next = between(s, NULL, buffer, s->factors[SF_LOAD], same, 0);
        run_step(&next, gather, spec->points, 1, NULL);
        if (spec->form == SF_ONE_SIDED) {
            buffer[0] = (number){buffer[0].re / 2, 0};
            next.to += spec->points;
            run_step(&next, clear, pattern->length - spec->points, 1, NULL);
        }
        s->from = buffer;
        s->factors[SF_LOAD] = spec->form == SF_TWO_SPECTRA ? same : s->factors[SF_LOAD];
    }
    if (spec->form == SF_PACKED) {
        const scalar low = s->from[0].re;
        const scalar high = s->from[pattern->length].re;
        s->table = s->job->arguments->table[SF_PACKING_ROOTS];
        run_step(s, unpack_bins, pattern->length / 2 / SF_LANES, 2 * SF_LANES, NULL);
        s->to[0] = (number){low + high, high - low};
        s->from = s->to;
        s->factors[SF_LOAD] = same;
    }
}

static void store_line(sweep *s) {
    const sf_pattern *pattern = s->job->pattern;
    const sf_end *spec = &pattern->end[SF_STORE];
    if (spec->form == SF_PACKED) {
        const number zero = s->to[0];
        s->from = s->to;
        s->table = s->job->arguments->table[SF_PACKING_ROOTS];
        run_step(s, unpack_bins, pattern->length / 2 / SF_LANES, 2 * SF_LANES, NULL);
        s->to[0] = (number){2 * (zero.re + zero.im), 0};
        s->to[pattern->length] = (number){2 * (zero.re - zero.im), 0};
    } else if (spec->form == SF_ONE_SIDED) {
        s->to[0].im = 0;
    }
    if (s->recipe->fold.buffered[SF_STORE]) {
        run_step(s, scatter, spec->points, 1, NULL);
    }
}

/* The points that go through stages, for each line. */
static int64_t work_of_fold(const sf_cpu_recipe *recipe) {
    const int64_t stages = recipe->line[0].line.stage_count + recipe->line[1].line.stage_count;
    return recipe->fold.padded / SF_LANES *
           (recipe->fold.method == SF_DIRECT ? stages : 2 * stages);
}

static void look_at_line(const sf_cpu_job *job, const sf_location *at, lookahead *ahead) {
    const sf_cpu_recipe *recipe = job->recipe;
    region rows[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_port_arguments *port = &job->arguments->port[end];
        const sf_end *spec = &job->pattern->end[end];
        rows[end] = (region){(uintptr_t)(port->data + at->offset[end]), 0,
                             spec->points * port->stride, spec->contiguous};
    }
    rows[SF_STORE].rows &= rows[SF_STORE].row != rows[SF_LOAD].row;
    if (rows[SF_LOAD].rows > 0) {
        look_ahead(ahead, rows[SF_LOAD], rows[SF_STORE], work_of_fold(recipe));
    }
}

sf_cpu_kernel SF_NAME(run_folded);

/* A team's line lies after all of its tiles; a lone thread's, after its own. */
void SF_NAME(run_folded)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_arguments *arguments = job->arguments;
    const sf_cpu_recipe *recipe = job->recipe;
    const sf_cpu_fold *fold = &recipe->fold;
    const double *factors = arguments->factors_f64;
    char *line_memory = memory + recipe->tile_bytes * (fold->team ? job->threads : 1);
    number *buffer = (number *)(line_memory + fold->buffer_at);
    lookahead ahead = look_at_upcoming(job, work_of_fold(recipe) * (end - first));
    for (sf_location next = sf_locate(arguments, (uint64_t)first); first < end; first++) {
        const sf_location at = next;
        if (first + 1 < end) {
            next = sf_locate(arguments, (uint64_t)first + 1);
        }
        if (first + 1 < end && job->prefetches && !fold->spills) {
            look_at_line(job, &next, &ahead);
        }
        number *output = (number *)(arguments->port[SF_STORE].data + at.offset[SF_STORE]);
        sweep s = {job,
                   recipe,
                   line_memory,
                   &ahead,
                   &at,
                   (const number *)(arguments->port[SF_LOAD].data + at.offset[SF_LOAD]),
                   fold->buffered[SF_STORE] ? buffer : output,
                   {{1, (scalar)factors[0]}, {(scalar)factors[1], (scalar)factors[2]}},
                   NULL};
        load_line(&s, buffer);
        (fold->method == SF_DIRECT  ? transform_matrix
         : fold->method == SF_RADER ? transform_by_rader
                                    : transform_by_bluestein)(&s, memory);
        store_line(&s);
    }
}
