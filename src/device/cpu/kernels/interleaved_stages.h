/* The interleaved kernel's loops over the butterflies of a line that has several stages. */
#ifndef SF_INTERLEAVED_STAGES_H
#define SF_INTERLEAVED_STAGES_H

#include "device/cpu/engine.h"
#include "device/cpu/kernels/ahead.h"
#include "device/cpu/kernels/interleaved_flow.h"

SF_INLINE lanes store_factors(const sf_cpu_job *job, bool backward) {
    const scalar *factors = factors_of(job->arguments);
    return each(factors[1], backward ? -factors[2] : factors[2]);
}

/* What the stages fetch while they transform a tile. */
typedef struct {
    /* By end, where a small next tile lies, or else 0. The first stage brings its input to the
     * first-level cache, and the later ones its output. */
    uintptr_t near[2];
    lookahead far; /* anything else, at an even pace */
} fetching;

/* Runs one stage on `lines` lines. `step` is the distance between lines at the end that is not the
 * tile, or in the tile if both are. `fetched` may be NULL. */
typedef void stage_runner(const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job,
                          const char *from, char *to, int64_t lines, int64_t step,
                          fetching *fetched);

SF_INLINE void run_stage(stage_kind kind, int radix, butterfly *code,
                         const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job,
                         const char *from, char *to, int64_t lines, int64_t step,
                         fetching *fetched) {
    const bool first = kind == FIRST;
    const int64_t tile_step = stage->group_step;
    const int32_t *const offsets = (const int32_t *)(job->tables + stage->offsets);
    const int32_t *const offsets_end = offsets + stage->count * (first ? 1 + NUMBERS : 1);
    const char *const roots = job->tables + stage->roots;
    const lanes factors = store_factors(job, stage->turn != 0);
    uintptr_t near = fetched ? fetched->near[first ? SF_LOAD : SF_STORE] : 0;
    int quota = fetched ? quota_for(&fetched->far, radix) : 0;
    lanes bins[SF_MAX_RADIX / 2];
    flow io = {.radix = radix,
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
            code(kind, &io);
            io.from += VECTOR_BYTES;
            io.twiddles += (radix - 1) * VECTOR_BYTES;
            if (near) {
                prefetch_near(near, radix * VECTOR_BYTES);
                near += (uintptr_t)radix * VECTOR_BYTES;
            } else if (quota > 0) {
                quota = prefetch(&fetched->far, quota);
            }
        } while (offset < offsets_end);
        from += first ? step : tile_step;
        to += first ? tile_step : step;
    } while (--lines > 0);
}

#define DEFINE_STAGE(kind, radix)                                                                  \
    static void run_##kind##_##radix(const sf_cpu_interleaved_stage *stage, const sf_cpu_job *job, \
                                     const char *from, char *to, int64_t lines, int64_t step,      \
                                     fetching *fetched) {                                          \
        if ((kind) != FIRST || (radix) >= NUMBERS) {                                               \
            run_stage(kind, radix, butterfly_##radix, stage, job, from, to, lines, step, fetched); \
        }                                                                                          \
    }
/* clang-format off */
#define DEFINE_STAGES(radix)                                                                       \
    DEFINE_STAGE(FIRST, radix) DEFINE_STAGE(LATER, radix) DEFINE_STAGE(LATER_SCALED, radix)
/* clang-format on */
#define LIST_STAGES(radix)                                                                         \
    [radix] = {run_FIRST_##radix, run_LATER_##radix, run_LATER_SCALED_##radix},

SF_CPU_INTERLEAVED_RADICES(DEFINE_STAGES)

/* By radix and kind. */
static stage_runner *const stage_runners[][3] = {SF_CPU_INTERLEAVED_RADICES(LIST_STAGES)};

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
        flow io = {4, from + j * NUMBER_BYTES, .pitch = {sign * radix * NUMBER_BYTES},
                   .turn = backward * radix * row, .bins = bins};
        space_evenly(io.rows[SF_STORE], (char *)tile + j * row, row);
        butterfly_4(FIRST, &io);
    }
    const char *roots = job->tables + job->recipe->interleaved.stage[backward][1].roots;
    SF_UNROLL
    for (int v = 0; v < 4 / NUMBERS; v++) {
        code(LATER, &(flow){radix,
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
