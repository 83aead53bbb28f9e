/* The interleaved kernel's loops over lines that are one butterfly each. A vector holds a point of
 * several lines, so they need no tile. */
#ifndef SF_INTERLEAVED_GRIDS_H
#define SF_INTERLEAVED_GRIDS_H

#include "device/cpu/engine.h"
#include "device/cpu/kernels/ahead.h"
#include "device/cpu/kernels/interleaved_flow.h"
#include "device/cpu/kernels/locations.h"

/* The stores of contiguous lines take turns between cache lines, and a Xeon then waits for each one
 * that misses. So the loops ask for memory a little ahead. Longer lines hide the wait themselves.
 */
enum {
    BYTES_AHEAD = 768,
    LONGEST_FETCHED = 16
};

/* Transforms a grid of lines. Its runs are whole vectors. */
typedef void grid_runner(const sf_arguments *arguments, const sf_grid *given);

/* Points the flow at the vector of lines that starts at its `from` and `to`. */
SF_INLINE void aim_at_lines(stage_kind kind, flow *io, const sf_grid *grid) {
    const int count = kind == NEIGHBOURS ? 0 : NUMBERS;
    SF_UNROLL
    for (int i = 0; i < count; i++) {
        io->rows[SF_LOAD][i] = (char *)io->from + i * grid->step[SF_LOAD];
        io->rows[SF_STORE][i] = io->to + i * grid->step[SF_STORE];
        SF_CONCEAL(io->rows[SF_LOAD][i]);
        SF_CONCEAL(io->rows[SF_STORE][i]);
    }
    SF_CONCEAL(io->from);
    SF_CONCEAL(io->to);
    io->delivered = 0;
    if (kind == ALONG && io->radix <= LONGEST_FETCHED) {
        prefetch_near((uintptr_t)io->from + BYTES_AHEAD, io->radix * VECTOR_BYTES);
        prefetch_near((uintptr_t)io->to + BYTES_AHEAD, io->radix * VECTOR_BYTES);
    }
}

SF_INLINE void run_grid(stage_kind kind, int radix, butterfly *code, const sf_arguments *arguments,
                        const sf_grid *given) {
    const sf_grid grid = *given;
    const scalar *factors = factors_of(arguments);
    lanes bins[SF_MAX_RADIX / 2];
    flow io = {.radix = radix,
               .bins = bins,
               .pitch = {arguments->port[SF_LOAD].stride, arguments->port[SF_STORE].stride},
               .factors = {each(1, factors[0]), broadcast_number(factors + 1)}};
    if (kind == UNSCALED && factors[0] < 0) {
        io.turn = radix * (int64_t)NUMBER_BYTES;
        io.pitch[SF_LOAD] = -NUMBER_BYTES;
    }
    for (int64_t run = 0; run < grid.runs; run++) {
        io.from = grid.data[SF_LOAD] + run * grid.run_step[SF_LOAD];
        io.to = grid.data[SF_STORE] + run * grid.run_step[SF_STORE];
        for (int64_t line = 0; line < grid.count; line += NUMBERS) {
            aim_at_lines(kind, &io, &grid);
            code(kind, &io);
            io.from += kind == NEIGHBOURS ? VECTOR_BYTES : NUMBERS * grid.step[SF_LOAD];
            io.to += kind == NEIGHBOURS ? VECTOR_BYTES : NUMBERS * grid.step[SF_STORE];
        }
    }
}

/* ---- Packed real rows, whose spectra are unpacked in the registers ---- */

/* Unpacks all but the first and the last of the n + 1 bins. */
SF_INLINE void unpack_held(int n, const number *roots, lanes *v, lanes loaded, lanes stored) {
    SF_UNROLL
    for (int k = 1; 2 * k <= n; k++) {
        const point root = broadcast(roots[k - 1]);
        const point pair = unpack_numbers(v[k], v[n - k], root, loaded, stored);
        v[n - k] = pair.part[1];
        v[k] = pair.part[0];
    }
}

SF_INLINE void transform_rows(int n, butterfly *code, const number *roots, flow io, lanes factors) {
    lanes points[SF_CPU_LONGEST_PACKED];
    lanes bins[SF_CPU_LONGEST_PACKED + 1];
    SF_UNROLL
    for (int j = 0; j < n; j++) {
        points[j] = fetch(ALONG, &io, j);
    }
    code(HELD, &(flow){n, .bins = bins, .points = points});
    const lanes twice = (bins[0] + bins[0]) * factors[0];
    bins[0] = real_parts(twice + swapped(twice));
    bins[n] = real_parts(twice - swapped(twice));
    unpack_held(n, roots, bins, each(1, 1), factors);
    io.radix = n + 1;
    SF_UNROLL
    for (int k = 0; k <= n; k++) {
        deliver(ALONG, &io, k, bins[k]);
    }
}

/* `factors` are by end. */
SF_INLINE void transform_spectra(int n, butterfly *code, const number *roots, flow io,
                                 const lanes factors[2]) {
    lanes points[SF_CPU_LONGEST_PACKED + 1];
    lanes bins[SF_CPU_LONGEST_PACKED];
    io.radix = n + 1;
    SF_UNROLL
    for (int k = 0; k <= n; k++) {
        points[k] = fetch(ALONG, &io, k);
    }
    points[0] = SF_SHUFFLE(points[0], points[0], SF_REAL_PART) * each(1, -1) +
                SF_SHUFFLE(points[n], points[n], SF_REAL_PART);
    unpack_held(n, roots, points, factors[SF_LOAD], each(1, 1));
    code(HELD, &(flow){n, .bins = bins, .points = points});
    io.radix = n;
    SF_UNROLL
    for (int j = 0; j < n; j++) {
        deliver(ALONG, &io, j, bins[j] * factors[SF_STORE]);
    }
}

/* Both ends are contiguous. `packed_end` is the one that has the spectra. */
SF_INLINE void run_real_grid(int packed_end, int n, butterfly *code, const sf_arguments *arguments,
                             const sf_grid *given) {
    const sf_grid grid = *given;
    const scalar *scalars = factors_of(arguments);
    const lanes factors[2] = {each(1, scalars[0]), broadcast_number(scalars + 1)};
    const number *roots = arguments->table[SF_PACKING_ROOTS];
    lanes waiting[SF_CPU_LONGEST_PACKED + 1];
    flow io = {n, .pitch = {NUMBER_BYTES}, .factors = {each(1, 1), each(1, 1)}, .bins = waiting};
    for (int64_t run = 0; run < grid.runs; run++) {
        io.from = grid.data[SF_LOAD] + run * grid.run_step[SF_LOAD];
        io.to = grid.data[SF_STORE] + run * grid.run_step[SF_STORE];
        for (int64_t line = 0; line < grid.count; line += NUMBERS) {
            aim_at_lines(ALONG, &io, &grid);
            if (packed_end == SF_STORE) {
                transform_rows(n, code, roots, io, factors[SF_STORE]);
            } else {
                transform_spectra(n, code, roots, io, factors);
            }
            io.from += NUMBERS * grid.step[SF_LOAD];
            io.to += NUMBERS * grid.step[SF_STORE];
        }
    }
}

/* A contiguous line must fill a vector. */
#define DEFINE_GRID(run, kind, radix, least)                                                       \
    static void run##_##kind##_##radix(const sf_arguments *arguments, const sf_grid *grid) {       \
        if ((radix) >= (least)) {                                                                  \
            run(kind, radix, butterfly_##radix, arguments, grid);                                  \
        }                                                                                          \
    }
/* clang-format off */
#define DEFINE_GRIDS(radix)                                                                        \
    DEFINE_GRID(run_grid, NEIGHBOURS, radix, 1) DEFINE_GRID(run_grid, GATHERED, radix, 1)          \
    DEFINE_GRID(run_grid, ALONG, radix, NUMBERS)
#define DEFINE_REAL_GRIDS(radix)                                                                   \
    DEFINE_GRID(run_real_grid, SF_LOAD, radix, NUMBERS)                                            \
    DEFINE_GRID(run_real_grid, SF_STORE, radix, NUMBERS)
#define EACH_PACKED(X) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
/* clang-format on */
#define LIST_GRIDS(radix)                                                                          \
    [radix] = {run_grid_NEIGHBOURS_##radix, run_grid_GATHERED_##radix, run_grid_ALONG_##radix},
#define LIST_REAL_GRIDS(radix)                                                                     \
    [radix] = {run_real_grid_SF_LOAD_##radix, run_real_grid_SF_STORE_##radix},

SF_CPU_INTERLEAVED_RADICES(DEFINE_GRIDS)
EACH_PACKED(DEFINE_REAL_GRIDS)

static const struct {
    grid_runner *neighbours, *gathered, *along;
} grid_runners[] = {SF_CPU_INTERLEAVED_RADICES(LIST_GRIDS)};

/* By length, and by the end that has the spectra. */
static grid_runner *const real_grid_runners[SF_CPU_LONGEST_PACKED + 1][2] = {
    EACH_PACKED(LIST_REAL_GRIDS)};

/* Whether the pass is a forward or a backward transform, and no more. */
SF_INLINE bool is_unscaled(const sf_cpu_job *job) {
    const scalar *factors = factors_of(job->arguments);
    return factors[1] == 1 && factors[2] == factors[0];
}

/* Returns the runner for lines that lie so many bytes apart, by end. */
SF_INLINE grid_runner *runner_for(const sf_cpu_job *job, const int64_t step[2]) {
    const sf_end *ends = job->pattern->end;
    const int length = job->pattern->length;
    if (sf_pattern_is_packed(job->pattern)) {
        return real_grid_runners[length][ends[SF_STORE].form == SF_PACKED];
    }
    if (step[SF_LOAD] == NUMBER_BYTES && step[SF_STORE] == NUMBER_BYTES) {
        return grid_runners[length].neighbours;
    }
    const bool is_along = ends[SF_LOAD].contiguous && ends[SF_STORE].contiguous &&
                          length >= NUMBERS && (ALONG == TRANSPOSED || is_unscaled(job));
    return is_along ? grid_runners[length].along : grid_runners[length].gathered;
}

/* Lines that do not fill a vector along the runs are gathered across them. The last few fill a
 * vector each, by being repeated. */
static void transform_grid(const sf_cpu_job *job, sf_grid grid) {
    for (int way = 0; way < 2; way++) {
        sf_grid whole = grid;
        whole.count -= whole.count % NUMBERS;
        if (whole.count > 0) {
            runner_for(job, whole.step)(job->arguments, &whole);
        }
        if (whole.count == grid.count) {
            return;
        }
        grid = sf_grid_transposed(sf_grid_after(grid, whole.count));
    }
    for (; grid.count > 0; grid = sf_grid_after(grid, 1)) {
        sf_grid repeated = grid;
        repeated.count = 1;
        repeated.step[SF_LOAD] = repeated.step[SF_STORE] = 0;
        runner_for(job, repeated.step)(job->arguments, &repeated);
    }
}

#endif
