/* A pass with a mapped end, a buffer of lines at a time: copy the samples in, weigh them, run the
 * plain kernel, weigh its results, and copy them out. See sf_cpu_buffer. */
#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/packed_product.h"
#include "device/cpu/kernels/samples.h"
#include "device/cpu/kernels/weights.h"

/* Applies one end's map to some lines of the buffer. */
static void map_batch(const batch *b) {
    const sf_map *map = &b->spec->map;
    if (b->end == SF_LOAD) {
        move_samples(b);
    }
    if (b->end == SF_LOAD && map->gate) {
        apply_gate(b);
    }
    if (map->weighting == SF_BY_SAMPLE) {
        apply_window(b);
    } else if (map->weighting) {
        visit_runs(b, POSITIONS,
                   map->weighting == SF_BY_SPECTRUM ? weigh_by_spectrum : weigh_by_table);
    }
    if (map->reduction) {
        reduce(b);
    }
    if (b->end == SF_STORE && map->gate) {
        apply_gate(b);
    }
    if (b->end == SF_STORE) {
        move_samples(b);
    }
}

/* Whether a line can be in the same batch as the one before it. */
static bool continues_batch(const batch *all, int line) {
    const sf_location *at = all->at + line;
    return at->coordinate == at[-1].coordinate + all->arguments->loop[0].weight &&
           at->has_partner == at[-1].has_partner && at->own_mirror == at[-1].own_mirror;
}

/* `all` has every line of the buffer. A line with two spectra has the second after the first. */
static void map_end(batch all, int end) {
    all.end = end;
    all.spec = &all.pattern->end[end];
    all.data = all.arguments->port[end].data;
    for (int line = 0; all.spec->map.on && line < all.lines;) {
        batch b = lines_of(all, line, 1);
        while (line + b.lines < all.lines && continues_batch(&all, line + b.lines)) {
            b.lines++;
        }
        map_batch(&b);
        if (b.spec->form == SF_TWO_SPECTRA && b.at->has_partner) {
            b.data += all.arguments->port[end].partner;
            b.points += b.spec->points * all.buffer->point_stride;
            map_batch(&b);
        }
        line += b.lines;
    }
}

/* The loops stay, for the sake of what they say about each line, but at a mapped end they count
 * lines. So line n lies n strides from `data`, which is set for each bufferful. */
static sf_arguments buffered_arguments(const sf_cpu_job *job) {
    const sf_cpu_buffer *buffer = &job->recipe->buffer;
    sf_arguments inner = *job->arguments;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (!job->pattern->end[end].map.on) {
            continue;
        }
        sf_port_arguments *port = &inner.port[end];
        port->stride = buffer->point_stride * (int64_t)sizeof(scalar);
        port->imaginary = sizeof(scalar);
        port->partner = job->pattern->end[end].points * port->stride;
        port->mirror = 0;
        int64_t stride = buffer->line_stride * (int64_t)sizeof(scalar);
        for (int d = 0; d < inner.loop_count; d++) {
            inner.loop[d].stride[end] = stride;
            stride *= inner.loop[d].length;
        }
    }
    return inner;
}

static void set_factors(sf_arguments *arguments, double loaded, const double stored[2]) {
    arguments->factors_f64[0] = loaded;
    arguments->factors_f64[1] = stored[0];
    arguments->factors_f64[2] = stored[1];
    for (int i = 0; i < 3; i++) {
        arguments->factors_f32[i] = (float)arguments->factors_f64[i];
    }
}

/* Multiplies the lines of the buffer by the convolution's spectrum. */
static void multiply_lines(const batch *all) {
    const sf_pattern *pattern = all->pattern;
    if (!pattern->unpacks) {
        visit_runs(all, POSITIONS, weigh_by_spectrum);
        return;
    }
    const number *spectrum = all->arguments->table[SF_LOAD_WEIGHTS];
    for (int line = 0; line < all->lines; line++) {
        multiply_packed_row((number *)(all->points + line * all->buffer->line_stride),
                            pattern->length, spectrum + all->at[line].filter,
                            all->arguments->table[SF_PACKING_ROOTS],
                            pattern->product == SF_TIMES_CONJUGATE ? -1 : 1);
    }
}

/* Takes the buffer forward, through the product, and back by a conjugated forward transform.
 * `arguments` are those of `inner`. Each way fetches one end of the next lines. */
static void filter_lines(const batch *all, sf_cpu_job inner, sf_arguments *arguments, int64_t first,
                         char *memory) {
    const sf_cpu_span output = inner.upcoming[SF_STORE];
    inner.upcoming[SF_STORE] = (sf_cpu_span){0};
    set_factors(arguments, 1, (const double[]){1, 1});
    sf_cpu_run(&inner, first, first + all->lines, memory);
    multiply_lines(all);
    inner.upcoming[SF_LOAD] = output;
    set_factors(arguments, -1, all->arguments->factors_f64 + 1);
    sf_cpu_run(&inner, first, first + all->lines, memory);
}

/* Says where the next bufferful lies, which starts at `next`. That is known for an end at which the
 * lines of this one have about filled the memory between the two. */
static void look_at_next(const batch *all, const sf_location *next, sf_cpu_span upcoming[2]) {
    const int64_t bytes = (int64_t)all->lines * all->pattern->length * (int64_t)sizeof(number);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const int64_t step = next->offset[end] - all->at->offset[end];
        const uintptr_t data = (uintptr_t)all->arguments->port[end].data;
        upcoming[end] = step >= bytes / 4 && step <= 2 * bytes
                            ? (sf_cpu_span){data + (uintptr_t)next->offset[end], step}
                            : (sf_cpu_span){0};
    }
}

sf_cpu_kernel SF_NAME(run_buffered);

void SF_NAME(run_buffered)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_pattern *pattern = job->pattern;
    const sf_cpu_buffer *buffer = &job->recipe->buffer;
    const sf_pattern plain = sf_cpu_buffered_pattern(pattern, buffer);
    sf_arguments arguments = buffered_arguments(job);
    sf_cpu_job inner = {.pattern = &plain,
                        .recipe = job->recipe,
                        .arguments = &arguments,
                        .tables = job->tables,
                        .tiles = job->tiles,
                        .threads = job->threads};
    sf_location at[SF_CPU_BUFFERED_LINES];
    batch all = {.pattern = pattern,
                 .spec = &pattern->end[SF_LOAD],
                 .arguments = job->arguments,
                 .buffer = buffer,
                 .numbering = job->numbering,
                 .end = SF_LOAD,
                 .at = at,
                 .points = (scalar *)(memory + buffer->at)};
    for (sf_location next = sf_locate(job->arguments, (uint64_t)first); first < end;
         first += all.lines) {
        all.lines = (int)sf_min(buffer->lines, end - first);
        sf_locate_lines(job->arguments, first, all.lines, next, at);
        for (int side = SF_LOAD; side <= SF_STORE; side++) {
            if (pattern->end[side].map.on) {
                arguments.port[side].data = (char *)(all.points - first * buffer->line_stride);
            }
        }
        map_end(all, SF_LOAD);
        next = sf_locate(job->arguments, (uint64_t)(first + all.lines));
        if (job->prefetches) {
            look_at_next(&all, &next, inner.upcoming);
        }
        if (pattern->filtered) {
            filter_lines(&all, inner, &arguments, first, memory);
        } else {
            sf_cpu_run(&inner, first, first + all.lines, memory);
        }
        map_end(all, SF_STORE);
    }
}
