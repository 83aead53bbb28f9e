/* Short lines, with whole complex numbers in the vectors. A line then needs half as many points to
 * fill them as with its parts apart, and half as many registers for a butterfly.
 *
 * A line of n = a b c points takes up to three stages, by decimation in time:
 *
 *  1. Each column j < b c holds the points j + i b c. A vector of columns goes through a butterfly
 *     of radix a, and is transposed, so that the bins of column j make one *row* of the tile. That
 *     is row j / c of group j mod c.
 *  2. Each group of b rows goes through butterflies in place, a vector of bins at a time.
 *  3. The c groups do the same, and their results are the line's bins in order.
 *
 * Where the columns or a row's bins are not whole vectors, the last vector overlaps the one before.
 * In the tile it has a place of its own.
 *
 * The backward transform has conjugated twiddles, and butterflies that take their points in reverse
 * order. It then needs no conjugation at either end.
 *
 * A line of one stage can do without the tile: see interleaved_grids.h. */
#include "device/cpu/engine.h"
#include "device/cpu/kernels/interleaved_grids.h"
#include "device/cpu/kernels/interleaved_stages.h"
#include "device/cpu/kernels/summed_stage.h"

/* Unpacks all the bins from 1 to n - 1. */
SF_INLINE void unpack_line(const sf_cpu_job *job, const char *from, char *to, lanes loaded,
                           lanes stored) {
    const int64_t bytes = job->pattern->length * (int64_t)NUMBER_BYTES;
    const int64_t last = (job->pattern->length / 2 + 1 - NUMBERS) * (int64_t)NUMBER_BYTES;
    const char *roots = job->arguments->table[SF_PACKING_ROOTS];
    for (int64_t next = NUMBER_BYTES;; next += VECTOR_BYTES) {
        const int64_t at = sf_min(next, last);
        const int64_t mirror = bytes - at - VECTOR_BYTES + NUMBER_BYTES;
        const point pair =
            unpack_numbers(load_lanes(from + at), mirrored(load_lanes(from + mirror)),
                           load_parts(roots + (at - NUMBER_BYTES)), loaded, stored);
        store_lanes(to + at, pair.part[0]);
        store_lanes(to + mirror, mirrored(pair.part[1]));
        if (next >= last) {
            return;
        }
    }
}

SF_INLINE void copy_numbers(const char *from, char *to, int64_t count, lanes factors) {
    for (int64_t next = 0; next < count; next += NUMBERS) {
        const int64_t at = sf_min(next, count - NUMBERS) * NUMBER_BYTES;
        store_lanes(to + at, load_lanes(from + at) * factors);
    }
}

/* Copies between a strided line and the buffer. */
SF_INLINE void move_strided(const char *line, int64_t stride, const char *buffer, int64_t count,
                            bool storing, lanes factors) {
    for (int64_t next = 0; next < count; next += NUMBERS) {
        const int64_t j = sf_min(next, count - NUMBERS);
        char *at[NUMBERS];
        space_evenly(at, line + j * stride, stride);
        if (storing) {
            store_numbers(at, load_lanes(buffer + j * NUMBER_BYTES) * factors);
        } else {
            store_lanes((char *)buffer + j * NUMBER_BYTES, load_numbers(at));
        }
    }
}

/* Makes the contiguous complex line that the stages transform. */
SF_INLINE void load_line(const sf_cpu_job *job, const char *from, char *to) {
    const int64_t length = job->pattern->length;
    const sf_end *spec = &job->pattern->end[SF_LOAD];
    const sf_port_arguments *port = &job->arguments->port[SF_LOAD];
    const number *bins = (const number *)from;
    if (spec->form == SF_PACKED) {
        const number zero = {bins[0].re + bins[length].re, bins[0].re - bins[length].re};
        memcpy(to, &zero, sizeof zero);
        unpack_line(job, from, to, each(1, factors_of(job->arguments)[0]), each(1, -1));
    } else if (spec->form == SF_ONE_SIDED) {
        copy_numbers(from, to, spec->points, each(1, 1));
        *(number *)to = (number){bins[0].re / 2, 0};
        memset(to + spec->points * (int64_t)NUMBER_BYTES, 0,
               (size_t)(length - spec->points) * NUMBER_BYTES);
    } else if (!spec->contiguous) {
        move_strided(from, port->stride, to, length, false, each(1, 1));
    } else {
        for (int64_t next = 0; next < length; next += SF_LANES) {
            const int64_t j = sf_min(next, length - SF_LANES);
            const char *at = from + j * (int64_t)sizeof(scalar);
            const point zipped =
                zip(load_lanes(at),
                    spec->form == SF_REAL ? (lanes){0} : load_lanes(at + port->imaginary));
            store_lanes(to + j * NUMBER_BYTES, zipped.part[0]);
            store_lanes(to + j * NUMBER_BYTES + VECTOR_BYTES, zipped.part[1]);
        }
    }
}

SF_INLINE void store_line(const sf_cpu_job *job, const char *from, char *to, lanes factors) {
    const int64_t length = job->pattern->length;
    const sf_end *spec = &job->pattern->end[SF_STORE];
    const sf_port_arguments *port = &job->arguments->port[SF_STORE];
    number *bins = (number *)to;
    if (spec->form == SF_PACKED) {
        const number zero = *(const number *)from;
        unpack_line(job, from, to, each(1, 1), factors);
        bins[0] = (number){2 * factors[0] * (zero.re + zero.im), 0};
        bins[length] = (number){2 * factors[0] * (zero.re - zero.im), 0};
    } else if (!spec->contiguous) {
        move_strided(to, port->stride, from, length, true, factors);
    } else if (!spec->interleaved) {
        for (int64_t next = 0; next < length; next += SF_LANES) {
            const int64_t j = sf_min(next, length - SF_LANES);
            const char *zipped = from + j * NUMBER_BYTES;
            const point parts = unzip(load_lanes(zipped), load_lanes(zipped + VECTOR_BYTES));
            char *at = to + j * (int64_t)sizeof(scalar);
            store_lanes(at, parts.re * factors[0]);
            if (spec->form != SF_REAL) {
                store_lanes(at + port->imaginary, parts.im * factors[1]);
            }
        }
    } else {
        copy_numbers(from, to, spec->points, factors);
        if (spec->form == SF_ONE_SIDED) {
            bins[0].im = 0;
        }
    }
}

/* Transforms `lines` lines that lie `step` apart, by end. */
SF_INLINE void transform_lines(const sf_cpu_job *job, const char *from, char *to, int64_t lines,
                               const int64_t step[2], char *tile, fetching *fetched) {
    const sf_cpu_interleaved *recipe = &job->recipe->interleaved;
    const scalar *factors = factors_of(job->arguments);
    const bool backward = sf_cpu_goes_backward(job->pattern, factors[0] < 0);
    const sf_cpu_interleaved_stage *stage = recipe->stage[backward];
    char *buffer = tile + recipe->buffer_at;
    int64_t from_step = step[SF_LOAD];
    if (recipe->buffered[SF_LOAD]) {
        for (int64_t line = 0; line < lines; line++) {
            load_line(job, from + line * from_step, buffer + line * recipe->line_bytes);
        }
        from = buffer;
        from_step = recipe->line_bytes;
    }
    if (recipe->summed) {
        run_summed(stage, job, from, tile, lines, from_step);
    } else {
        stage_runners[stage->radix][FIRST](stage, job, from, tile, lines, from_step, fetched);
    }
    stage++;
    if (recipe->stage_count == 3) {
        stage_runners[stage->radix][LATER](stage, job, tile, tile, lines * stage->groups,
                                           stage->group_step, fetched);
        stage++;
    }
    if (!recipe->buffered[SF_STORE]) {
        const bool scales = factors[1] != 1 || factors[2] != (backward ? -1 : 1);
        stage_runners[stage->radix][LATER + scales](stage, job, tile, to, lines, step[SF_STORE],
                                                    fetched);
        return;
    }
    if (recipe->stage_count > 1) {
        stage_runners[stage->radix][LATER](stage, job, tile, buffer, lines, recipe->line_bytes,
                                           fetched);
        tile = buffer;
    }
    for (int64_t line = 0; line < lines; line++) {
        store_line(job, tile + line * recipe->line_bytes, to + line * step[SF_STORE],
                   store_factors(job, backward));
    }
}

/* Returns the vectors of points that go through stages, for so many lines. */
static int64_t work_of(const sf_cpu_job *job, int64_t lines) {
    return lines * job->pattern->length / NUMBERS * job->recipe->interleaved.stage_count;
}

/* Fetches the lines that follow a run, unless what a later pass will use is being fetched. */
static void look_past(const sf_cpu_job *job, const sf_grid *lines, fetching *fetched) {
    const bool near = job->recipe->interleaved.fetches_near;
    if (!job->prefetches && (!near || job->upcoming[SF_LOAD].bytes > 0)) {
        return;
    }
    const int64_t most = lines->count * (job->pattern->length + 1) * (int64_t)NUMBER_BYTES;
    region next[2];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const uintptr_t begin =
            (uintptr_t)lines->data[end] + (uintptr_t)(lines->count * lines->step[end]);
        const bool is_new = end == SF_LOAD || begin != next[SF_LOAD].row;
        next[end] = (region){begin, 0, most, is_new};
        fetched->near[end] = near && is_new ? begin : 0;
    }
    if (!near) {
        look_ahead(&fetched->far, next[SF_LOAD], next[SF_STORE], work_of(job, lines->count));
    }
}

sf_cpu_kernel SF_NAME(run_interleaved);

void SF_NAME(run_interleaved)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const sf_cpu_interleaved *recipe = &job->recipe->interleaved;
    fetching fetched = {.far = look_at_upcoming(job, work_of(job, end - first))};
    sf_grids grids = {job->arguments, first, end, .most = recipe->lines};
    for (sf_grid grid; sf_next_grid(&grids, &grid);) {
        if (recipe->stage_count == 0) {
            transform_grid(job, grid);
            continue;
        }
        /* Each call of a stage should have many lines. */
        grid = grid.runs > grid.count ? sf_grid_transposed(grid) : grid;
        for (; grid.runs > 0; grid.runs--) {
            look_past(job, &grid, &fetched);
            transform_lines(job, grid.data[SF_LOAD], grid.data[SF_STORE], grid.count, grid.step,
                            memory, &fetched);
            grid.data[SF_LOAD] += grid.run_step[SF_LOAD];
            grid.data[SF_STORE] += grid.run_step[SF_STORE];
        }
    }
}

static surefft_status run_butterfly(const void *subject, const char *from, char *to) {
    const sf_cpu_job *job = subject;
    const sf_grid grid = {{(char *)from, to}, .count = 1, .runs = 1};
    runner_for(job, grid.step)(job->arguments, &grid);
    return SUREFFT_OK;
}

static surefft_status run_line(const void *job, const char *from, char *to) {
    _Alignas(64) char tile[SF_CPU_STACK_BYTES];
    transform_lines(job, from, to, 1, (const int64_t[]){0, 0}, tile, NULL);
    return SUREFFT_OK;
}

sf_cpu_line_finder SF_NAME(find_interleaved_line);

sf_cpu_line_kernel *SF_NAME(find_interleaved_line)(const sf_cpu_job *job) {
    const sf_cpu_interleaved *recipe = &job->recipe->interleaved;
    const sf_cpu_interleaved_stage *stage = recipe->stage[0];
    if (recipe->stage_count == 2 && stage[0].radix == 4 && stage[1].radix >= 4 &&
        stage[1].radix <= SF_CPU_LARGEST_IN_REGISTERS && !recipe->buffered[SF_LOAD] &&
        !recipe->buffered[SF_STORE] && is_unscaled(job)) {
        return in_registers[stage[1].radix][factors_of(job->arguments)[0] < 0];
    }
    return recipe->stage_count == 0 ? run_butterfly : run_line;
}
