/* Chooses between waiting for the compiler and running on the general kernel. */
#include "device/cuda/fallback.h"

#include "base/arrays.h"
#include "base/cores.h"
#include "base/log.h"
#include "base/threads.h"
#include "device/cuda/allowance.h"
#include "device/cuda/memory.h"
#include "device/gpu/long_tables.h"

#include <math.h>
#include <stdlib.h>

/* These predictions are rough, and only decide whether to wait. A kernel's compilation takes a
 * fixed time, and more for each of its passes and each operation of their butterflies. */
static const double kernel_seconds = 0.1, pass_seconds = 0.05, operation_seconds = 3e-4;
/* A multiprocessor moves this many bytes in a second, and the general kernel takes this many times
 * as long as a compiled one. */
static const double processor_bandwidth = 20e9, general_slowdown = 7;

static double compile_seconds(const sf_design *design) {
    double seconds = kernel_seconds;
    for (const sf_recipe *recipe = design->recipe; recipe < design->recipe + design->count;
         recipe++) {
        const sf_line *line = &recipe->line;
        seconds += pass_seconds;
        for (int stage = 0; stage < line->stage_count; stage++) {
            const int copies = stage < line->split_count ? 1 : 2;
            seconds += operation_seconds * copies * sf_butterfly_cost(line->radix[stage]);
        }
    }
    return seconds;
}

/* Returns how long those of the kernels that are not loaded would take, side by side. */
static double seconds_to_compile(const sf_program *program, sf_kernel *const *kernels) {
    double longest = 0;
    double sum = 0;
    for (int i = 0; i < program->kernel_count; i++) {
        if (kernels[i] && !sf_kernel_function(kernels[i])) {
            const double seconds = compile_seconds(&program->design[i]);
            longest = fmax(longest, seconds);
            sum += seconds;
        }
    }
    return fmax(longest, sum / sf_core_count());
}

static bool are_loaded(sf_kernel *const *kernels, int count) {
    bool loaded = true;
    for (int i = 0; i < count; i++) {
        loaded &= !kernels[i] || sf_kernel_function(kernels[i]);
    }
    return loaded;
}

static surefft_status find_common(sf_cuda_engine *engine, int which, sf_kernel_spec spec) {
    sf_kernel **kernel = &engine->kernels[engine->kernel_count - SF_COMMON_KERNELS + which];
    return *kernel ? SUREFFT_OK
                   : sf_kernel_find(&engine->context, engine->architecture, &spec, kernel);
}

/* Both are wanted together, so that no later shape waits for either. */
static surefft_status find_general(sf_cuda_engine *engine, const sf_device *device,
                                   const sf_program *program) {
    SF_TRY(find_common(engine, SF_TABLE_KERNEL, sf_long_table_spec()));
    return find_common(engine, SF_GENERAL_KERNEL,
                       sf_general_spec(&device->target, program->tables.scalar_bytes));
}

/* Once the allowance runs low, the general kernel is compiled before it is needed. */
static surefft_status wait_within_allowance(sf_cuda_engine *engine, const sf_device *device,
                                            const sf_program *program) {
    const double start = sf_seconds();
    SF_TRY(sf_kernels_load(engine->kernels, engine->kernel_count));
    if (sf_allowance_spend(sf_seconds() - start)) {
        SF_TRY(find_general(engine, device, program));
        for (int i = program->kernel_count; i < engine->kernel_count; i++) {
            sf_kernel_request(engine->kernels[i], INFINITY);
        }
    }
    return SUREFFT_OK;
}

static void list_needed(const sf_cuda_engine *engine, const sf_schedule *schedule,
                        sf_kernel **needed) {
    for (int index = 0; index < schedule->count; index++) {
        const sf_step *step = &schedule->step[index];
        if (step->kind != SF_REPEAT) {
            const int kernel = step->kind == SF_CHAIN ? step[1].pass.kernel : step->pass.kernel;
            needed[kernel] = engine->kernels[kernel];
            index += step->kind == SF_CHAIN ? step->chain.count : 0;
        }
    }
}

static surefft_status create(sf_cuda_engine *engine, const sf_device *device,
                             const sf_program *program) {
    const size_t count = (size_t)program->kernel_count;
    SF_TRY(sf_new((void *)&engine->fallback,
                  sizeof(sf_fallback) +
                      count * (sizeof(sf_general_design) + SF_SCHEDULES * sizeof(sf_kernel *))));
    sf_fallback *fallback = engine->fallback;
    fallback->compiling = device->compiling;
    fallback->device = device->state;
    fallback->general = (sf_general_design *)(fallback + 1);
    for (int i = 0; i < SF_SCHEDULES; i++) {
        fallback->needed[i] = (sf_kernel **)(fallback->general + count) + (size_t)i * count;
        list_needed(engine, &program->schedule[i], fallback->needed[i]);
    }
    return SUREFFT_OK;
}

static surefft_status prepare_general(sf_cuda_engine *engine, const sf_device *device,
                                      const sf_program *program, sf_bytecode *bytecode) {
    sf_fallback *fallback = engine->fallback;
    const double start = sf_seconds();
    SF_TRY(find_general(engine, device, program));
    SF_TRY(sf_kernels_load(engine->kernels + program->kernel_count, SF_COMMON_KERNELS));
    sf_allowance_spend(sf_seconds() - start);
    for (int i = 0; i < program->kernel_count; i++) {
        SF_TRY(sf_general_describe(&device->target, &program->design[i], bytecode,
                                   &fallback->general[i]));
    }
    for (int i = 0; i < SF_SET_UP; i++) {
        fallback->compile_seconds[i] = seconds_to_compile(program, fallback->needed[i]);
        fallback->lost_seconds[i] = (general_slowdown - 1) * program->schedule[i].cost /
                                    (processor_bandwidth * device->target.processors);
        if (fallback->compile_seconds[i] > 0 || fallback->compiling == SF_COMPILE_NEVER) {
            fallback->device->expects_general = true;
        }
    }
    return sf_cuda_allocate(&engine->context, bytecode->bytes, "the general kernel's butterflies",
                            &engine->bytecode);
}

static surefft_status load_without_waiting(sf_cuda_engine *engine, const sf_device *device,
                                           const sf_program *program, sf_bytecode *bytecode) {
    const int count = program->kernel_count;
    const bool never = device->compiling == SF_COMPILE_NEVER;
    SF_TRY(create(engine, device, program));
    for (int i = 0; i < count && !never; i++) {
        SF_TRY(engine->kernels[i] ? sf_kernel_load_if_ready(engine->kernels[i], true) : SUREFFT_OK);
    }
    /* The set-up runs once, so a shape never waits for that alone. */
    bool runs_are_ready = true;
    for (int i = 0; i < SF_SET_UP; i++) {
        runs_are_ready &= are_loaded(engine->fallback->needed[i], count);
    }
    if (!runs_are_ready && device->compiling == SF_COMPILE_AS_NEEDED &&
        sf_allowance_admits(seconds_to_compile(program, engine->kernels))) {
        SF_TRY(wait_within_allowance(engine, device, program));
    } else if (never || !are_loaded(engine->kernels, count)) {
        return prepare_general(engine, device, program, bytecode);
    } else {
        SF_TRY(sf_kernels_load(engine->kernels, engine->kernel_count));
    }
    free(engine->fallback);
    engine->fallback = NULL;
    return SUREFFT_OK;
}

surefft_status sf_fallback_load(sf_cuda_engine *engine, const sf_device *device,
                                const sf_program *program, sf_bytecode *bytecode) {
    for (int i = 0; i < program->tables.count; i++) {
        if (sf_table_is_long(&program->tables.table[i])) {
            SF_TRY(find_common(engine, SF_TABLE_KERNEL, sf_long_table_spec()));
        }
    }
    return device->compiling == SF_COMPILE_WAIT || program->kernel_count == 0
               ? sf_kernels_load(engine->kernels, engine->kernel_count)
               : load_without_waiting(engine, device, program, bytecode);
}

/* Adds this run's loss to that of the runs which are still queued, as far as the clock can tell,
 * and returns whether compiling would take less. */
static bool loses_too_much(sf_fallback *fallback, int schedule) {
    const double now = sf_seconds();
    const double until = fmax(now, fallback->lost_until) + fallback->lost_seconds[schedule];
    fallback->lost_until = until;
    return until - now > fallback->compile_seconds[schedule];
}

/* Where the background cannot compile, as in a sandbox that allows no new process, a run does so
 * once all earlier runs together have lost as much time as that takes. */
static bool has_lost_enough(const sf_fallback *fallback, int schedule, int count) {
    sf_kernel *const *needed = fallback->needed[schedule];
    bool enough = false;
    for (int i = 0; i < count; i++) {
        enough |= needed[i] &&
                  sf_kernel_loss_after_failure(needed[i]) > fallback->compile_seconds[schedule];
    }
    return enough;
}

/* A shape has come again if earlier runs have wanted every kernel that it lacks. */
static void request_if_repeated(sf_fallback *fallback, int schedule, int count) {
    sf_kernel *const *needed = fallback->needed[schedule];
    bool repeated = true;
    for (int i = 0; i < count; i++) {
        repeated &= !needed[i] || sf_kernel_function(needed[i]) || sf_kernel_note_use(needed[i]);
    }
    for (int i = 0; i < count && repeated; i++) {
        if (needed[i] && !sf_kernel_function(needed[i])) {
            sf_kernel_request(needed[i], fallback->lost_seconds[schedule]);
        }
    }
}

static surefft_status load_for_run(sf_kernel *const *needed, int count, bool waits) {
    for (int i = 0; i < count; i++) {
        SF_TRY(needed[i] ? sf_kernel_load_if_ready(needed[i], false) : SUREFFT_OK);
    }
    return waits ? sf_kernels_load(needed, count) : SUREFFT_OK;
}

static surefft_status load_outside_green(sf_kernel *const *needed, int count, bool waits) {
    SF_RETURN_OUTSIDE_GREEN(load_for_run(needed, count, waits));
}

/* The driver loads a kernel only once the GPU has finished all of its work. So kernels that are
 * ready are left until the run's stream is idle, or until that has lost as much as compiling took.
 */
static bool should_load(sf_fallback *fallback, int schedule, int count, cu_stream stream) {
    bool ready = false;
    for (int i = 0; i < count; i++) {
        ready |= fallback->needed[schedule][i] && sf_kernel_is_ready(fallback->needed[schedule][i]);
    }
    return ready && (sf_driver.cuStreamQuery(stream) == 0 ||
                     ++fallback->runs_since_ready * fallback->lost_seconds[schedule] >
                         fallback->compile_seconds[schedule]);
}

/* A graph keeps the kernels that it was captured with, so a captured run waits. */
static surefft_status catch_up(sf_fallback *fallback, int schedule, int count, cu_stream stream) {
    sf_capture capture;
    SF_TRY(sf_capture_find(stream, &capture));
    const bool waits = (capture.active || loses_too_much(fallback, schedule) ||
                        has_lost_enough(fallback, schedule, count)) &&
                       !fallback->has_failed;
    if ((waits || (!capture.active && should_load(fallback, schedule, count, stream))) &&
        load_outside_green(fallback->needed[schedule], count, waits) != SUREFFT_OK) {
        sf_log("a plan stays on the general kernel: %s", surefft_last_error());
        fallback->has_failed |= waits;
    }
    request_if_repeated(fallback, schedule, count);
    return SUREFFT_OK;
}

static surefft_status catch_up_in_context(sf_cuda_engine *engine, int schedule, cu_stream stream) {
    SF_RETURN_IN_CONTEXT(
        &engine->context,
        catch_up(engine->fallback, schedule, engine->kernel_count - SF_COMMON_KERNELS, stream));
}

bool sf_fallback_serves_any(const sf_cuda_engine *engine, int schedule) {
    const sf_fallback *fallback = engine->fallback;
    return fallback &&
           (fallback->compiling == SF_COMPILE_NEVER ||
            !are_loaded(fallback->needed[schedule], engine->kernel_count - SF_COMMON_KERNELS));
}

surefft_status sf_fallback_update(sf_cuda_engine *engine, int schedule, cu_stream stream) {
    if (engine->fallback->compiling != SF_COMPILE_NEVER &&
        sf_fallback_serves_any(engine, schedule)) {
        SF_TRY(catch_up_in_context(engine, schedule, stream));
    }
    if (sf_fallback_serves_any(engine, schedule)) {
        engine->fallback->device->general_runs++;
    }
    return SUREFFT_OK;
}
