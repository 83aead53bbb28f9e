/* The loops over butterflies of the interleaved kernel, for every radix and every kind of stage. */
#ifndef SF_INTERLEAVED_STAGES_H
#define SF_INTERLEAVED_STAGES_H

#include "device/cpu/engine.h"
#include "device/cpu/kernels/ahead.h"
#include "device/cpu/kernels/locations.h"
#include "device/cpu/kernels/numbers.h"

typedef enum {
    FIRST,        /* transposes its bins into rows of the tile */
    LATER,        /* multiplies by twiddles first */
    LATER_SCALED, /* the same, with the store's factors */
    /* The others take whole lines. */
    NEIGHBOURS, /* the lines of a vector follow one another in memory */
    GATHERED,   /* they lie anywhere */
    /* The points of each line are contiguous, and are transposed to be stored as whole vectors.
     * With fewer than four lines in a vector the factors would be a quarter of the work, so they
     * must be those of an unscaled transform. */
    TRANSPOSED,
    UNSCALED,
    ALONG = NUMBERS > 2 ? TRANSPOSED : UNSCALED
} stage_kind;

/* Where one butterfly's points come from and go to. `kind` and `radix` are constants wherever this
 * is used, and so is `delivered`. */
typedef struct {
    stage_kind kind;
    int radix;
    const char *from;
    char *to;
    int64_t pitch[2]; /* from point to point, by end */
    int64_t turn;     /* see sf_cpu_interleaved_stage */
    lanes factors[2]; /* by end */
    const char *twiddles;
    char *rows[2][NUMBERS]; /* of each number in a vector, at an end where they lie apart */
    uint64_t delivered;     /* bit k: bins[k] is known */
    lanes *bins;
} flow;

/* The first point of a line's vector `index`, where the last vector overlaps the one before. */
SF_INLINE int first_of_vector(const flow *io, int index) {
    return index * NUMBERS <= io->radix - NUMBERS ? index * NUMBERS : io->radix - NUMBERS;
}

SF_INLINE void find_numbers(const flow *io, int end, int64_t offset, char *at[NUMBERS]) {
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        at[i] = io->rows[end][i] + offset;
    }
}

SF_INLINE lanes fetch(const flow *io, int i) {
    char *at[NUMBERS];
    if (io->kind == TRANSPOSED) {
        const int first = i == io->radix - 1 ? i - 1 : i / 2 * 2;
        find_numbers(io, SF_LOAD, first * NUMBER_BYTES, at);
        return load_one_of_two(at, i - first) * io->factors[SF_LOAD];
    }
    const bool turns = io->kind == FIRST || io->kind == UNSCALED;
    const int64_t offset = (turns && i > 0 ? io->turn : 0) + i * io->pitch[SF_LOAD];
    if (io->kind == GATHERED || io->kind == UNSCALED) {
        find_numbers(io, SF_LOAD, offset, at);
        return io->kind == UNSCALED ? load_numbers(at) : load_numbers(at) * io->factors[SF_LOAD];
    }
    const lanes value = load_lanes(io->from + offset);
    if (io->kind == LATER || io->kind == LATER_SCALED) {
        return i == 0 ? value
                      : times_parts(value, load_parts(io->twiddles + (i - 1) * VECTOR_BYTES));
    }
    return io->kind == FIRST ? value : value * io->factors[SF_LOAD];
}

/* Stores vector `index` of each row, if bin k was the last that it lacked. */
SF_INLINE void store_if_complete(const flow *io, int k, int index) {
    const int first = first_of_vector(io, index);
    const uint64_t needed = (((uint64_t)1 << NUMBERS) - 1) << (first & 63);
    if (!(needed >> k & 1) || (io->delivered & needed) != needed) {
        return;
    }
    lanes square[NUMBERS];
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        square[i] = io->bins[first + i];
    }
    transpose_numbers(square);
    SF_UNROLL
    for (int i = 0; i < NUMBERS; i++) {
        store_lanes(io->rows[SF_STORE][i] +
                        (io->kind == ALONG ? first : index * NUMBERS) * NUMBER_BYTES,
                    square[i]);
    }
}

SF_INLINE void deliver(flow *io, int k, lanes value) {
    const int64_t offset = (k > 0 ? io->turn : 0) + k * io->pitch[SF_STORE];
    if (io->kind != FIRST && io->kind != LATER && io->kind != UNSCALED) {
        value *= io->factors[SF_STORE];
    }
    if (io->kind == FIRST || io->kind == ALONG) {
        const int last = (io->radix - 1) / NUMBERS;
        io->bins[k] = value;
        io->delivered |= (uint64_t)1 << k;
        store_if_complete(io, k, k / NUMBERS);
        if (k / NUMBERS != last) {
            store_if_complete(io, k, last);
        }
    } else if (io->kind == GATHERED) {
        char *at[NUMBERS];
        find_numbers(io, SF_STORE, offset, at);
        store_numbers(at, value);
    } else {
        store_lanes(io->to + offset, value);
    }
}

typedef void butterfly(flow *io);

#include "interleaved_butterflies.inc"

/* Keeps the compiler from giving each point of a butterfly a pointer of its own, for which there
 * are too few registers. It takes longer to prepare those than a short loop takes to run. */
#define SF_CONCEAL(value) __asm__("" : "+r"(value))

SF_INLINE lanes store_factors(const sf_cpu_job *job, bool backward) {
    const scalar *factors = factors_of(job->arguments);
    return each(factors[1], backward ? -factors[2] : factors[2]);
}

/* Runs one stage on `lines` lines. `step` is the distance between lines at the end that is not the
 * tile, or in the tile if both are. Meanwhile it asks for a byte of the job's upcoming
 * input or output, unless that begins at 0, for each that it transforms. */
typedef void stage_runner(const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job,
                          const char *from, char *to, int64_t lines, int64_t step);

SF_INLINE void run_stage(stage_kind kind, int radix, butterfly *code,
                         const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job,
                         const char *from, char *to, int64_t lines, int64_t step) {
    const bool first = kind == FIRST;
    const int64_t tile_step = stage->group_step;
    const int32_t *const offsets = (const int32_t *)(job->tables + stage->offsets);
    const int32_t *const offsets_end = offsets + stage->count * (first ? 1 + NUMBERS : 1);
    const char *const roots = job->tables + stage->roots;
    const lanes factors = store_factors(job, stage->turn != 0);
    uintptr_t ahead = job->upcoming[first ? SF_LOAD : SF_STORE].begin;
    lanes bins[SF_MAX_RADIX / 2];
    flow io = {.kind = kind,
               .radix = radix,
               .pitch = {stage->pitch[SF_LOAD], stage->pitch[SF_STORE]},
               .turn = stage->turn,
               .factors[SF_STORE] = factors,
               .bins = bins};
    do {
        const int32_t *offset = offsets;
        io.from = from;
        io.twiddles = roots;
        do {
            if (first) {
                io.from = from + *offset++;
                SF_UNROLL
                for (int i = 0; i < NUMBERS; i++) {
                    io.rows[SF_STORE][i] = to + *offset++;
                }
            } else {
                io.to = to + *offset++;
                SF_CONCEAL(io.pitch[SF_STORE]);
            }
            SF_CONCEAL(io.pitch[SF_LOAD]);
            io.delivered = 0;
            code(&io);
            io.from += VECTOR_BYTES;
            io.twiddles += (radix - 1) * VECTOR_BYTES;
            if (ahead) {
                SF_UNROLL
                for (int at = 0; at < radix * VECTOR_BYTES; at += CACHE_LINE) {
                    __builtin_prefetch((const char *)ahead + at, 0, 2);
                }
                ahead += (uintptr_t)radix * VECTOR_BYTES;
            }
        } while (offset < offsets_end);
        from += first ? step : tile_step;
        to += first ? tile_step : step;
    } while (--lines > 0);
}

/* Transforms a grid of lines that are one butterfly each. Its runs are whole vectors. */
typedef void grid_runner(const sf_arguments *arguments, const sf_grid *given);

SF_INLINE void run_grid(stage_kind kind, int radix, butterfly *code, const sf_arguments *arguments,
                        const sf_grid *given) {
    const sf_grid grid = *given;
    const scalar *factors = factors_of(arguments);
    lanes bins[SF_MAX_RADIX / 2];
    flow io = {.kind = kind,
               .radix = radix,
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
            SF_UNROLL
            for (int i = 0; kind != NEIGHBOURS && i < NUMBERS; i++) {
                io.rows[SF_LOAD][i] = (char *)io.from + i * grid.step[SF_LOAD];
                io.rows[SF_STORE][i] = io.to + i * grid.step[SF_STORE];
                SF_CONCEAL(io.rows[SF_LOAD][i]);
                SF_CONCEAL(io.rows[SF_STORE][i]);
            }
            SF_CONCEAL(io.from);
            SF_CONCEAL(io.to);
            io.delivered = 0;
            code(&io);
            io.from += kind == NEIGHBOURS ? VECTOR_BYTES : NUMBERS * grid.step[SF_LOAD];
            io.to += kind == NEIGHBOURS ? VECTOR_BYTES : NUMBERS * grid.step[SF_STORE];
        }
    }
}

#define DEFINE_STAGE(kind, radix)                                                                  \
    static void run_##kind##_##radix(const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job, \
                                     const char *from, char *to, int64_t lines, int64_t step) {    \
        if ((kind) != FIRST || (radix) >= NUMBERS) {                                               \
            run_stage(kind, radix, butterfly_##radix, stage, job, from, to, lines, step);          \
        }                                                                                          \
    }
#define DEFINE_GRID(kind, radix)                                                                   \
    static void run_##kind##_##radix(const sf_arguments *arguments, const sf_grid *grid) {         \
        if ((kind) != ALONG || (radix) >= NUMBERS) {                                               \
            run_grid(kind, radix, butterfly_##radix, arguments, grid);                             \
        }                                                                                          \
    }
#define LIST(kind, radix) run_##kind##_##radix,
/* clang-format off */
#define EACH_STAGE(X, radix) X(FIRST, radix) X(LATER, radix) X(LATER_SCALED, radix)
#define EACH_GRID(X, radix) X(NEIGHBOURS, radix) X(GATHERED, radix) X(ALONG, radix)
#define DEFINE_RADIX(radix) EACH_STAGE(DEFINE_STAGE, radix) EACH_GRID(DEFINE_GRID, radix)
/* clang-format on */
#define LIST_STAGES(radix) [radix] = {EACH_STAGE(LIST, radix)},
#define LIST_GRID(radix) [radix] = {EACH_GRID(LIST, radix)},

SF_CPU_INTERLEAVED_RADICES(DEFINE_RADIX)

static stage_runner *const stage_runners[][3] = {SF_CPU_INTERLEAVED_RADICES(LIST_STAGES)};
static grid_runner *const grid_runners[][3] = {SF_CPU_INTERLEAVED_RADICES(LIST_GRID)};

SF_INLINE grid_runner *grid_runner_of(int radix, stage_kind kind) {
    return grid_runners[radix][kind == ALONG ? 2 : kind - NEIGHBOURS];
}

/* ---- Lone lines that fit the registers ---- */

/* Does the two stages of 4 and `radix` with no tile, for an unscaled transform. */
SF_INLINE void run_in_registers(int radix, butterfly *code, bool backward, const sf_cpu_job *job,
                                const char *from, char *to) {
    const int64_t sign = backward ? -1 : 1;
    const int64_t row = 4 * (int64_t)NUMBER_BYTES;
    lanes tile[SF_CPU_LARGEST_IN_REGISTERS * 4 / NUMBERS];
    lanes bins[4];
    SF_UNROLL
    for (int next = 0; next < radix; next += NUMBERS) {
        const int j = next <= radix - NUMBERS ? next : radix - NUMBERS;
        flow io = {FIRST,
                   4,
                   from + j * NUMBER_BYTES,
                   .pitch = {sign * radix * NUMBER_BYTES},
                   .turn = backward * radix * row,
                   .bins = bins};
        space_evenly(io.rows[SF_STORE], (char *)tile + j * row, row);
        butterfly_4(&io);
    }
    const char *roots = job->tables + job->recipe->interleaved.stage[backward][1].roots;
    SF_UNROLL
    for (int v = 0; v < 4 / NUMBERS; v++) {
        code(&(flow){LATER,
                     radix,
                     (char *)&tile[v],
                     to + v * VECTOR_BYTES,
                     {row, sign * row},
                     backward * radix * row,
                     .twiddles = roots + v * (radix - 1) * VECTOR_BYTES});
    }
}

#define DEFINE_LINE(name, backward, radix)                                                         \
    static surefft_status run_##name##_##radix(const void *job, const char *from, char *to) {      \
        run_in_registers(radix, butterfly_##radix, backward, job, from, to);                       \
        return SUREFFT_OK;                                                                         \
    }
#define DEFINE_LINES(radix) DEFINE_LINE(forward, false, radix) DEFINE_LINE(backward, true, radix)
#define LIST_LINES(radix) [radix] = {run_forward_##radix, run_backward_##radix},
/* clang-format off */
#define EACH_IN_REGISTERS(X) X(4) X(5) X(6) X(7) X(8)
/* clang-format on */

EACH_IN_REGISTERS(DEFINE_LINES)

static sf_cpu_line_kernel *const in_registers[SF_CPU_LARGEST_IN_REGISTERS + 1][2] = {
    EACH_IN_REGISTERS(LIST_LINES)};

#endif
