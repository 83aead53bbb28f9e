/* The entry points that run a plan, and all that they check before anything is written. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/status.h"

static surefft_status find_scratch(const surefft_plan *plan, const surefft_buffer *given,
                                   sf_run *run) {
    const size_t needed = sf_program_scratch_bytes(&plan->program);
    if (needed == 0 || (!given && !(plan->problem.given.flags & SUREFFT_CALLER_SCRATCH))) {
        return SUREFFT_OK;
    }
    if (!given) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the plan was made with SUREFFT_CALLER_SCRATCH, but options has no scratch; "
                       "pass a buffer of %zu bytes",
                       needed);
    }
    surefft_buffer scratch;
    SF_TRY(sf_plan_read_buffer(plan, "scratch", given, &scratch));
    if (scratch.bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "%s needs %zu bytes of scratch; the buffer has %zu. Take the size from "
                       "surefft_plan_get_info",
                       sf_problem_title(&plan->problem).text, needed, scratch.bytes);
    }
    if (!scratch.data) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the scratch buffer's data is NULL; allocate it first");
    }
    run->scratch = (sf_region){scratch.data, scratch.data, needed};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        if (sf_regions_overlap(run->scratch, run->side[side])) {
            return SF_FAIL(
                SUREFFT_ERROR_OVERLAP,
                "the scratch (%zu bytes at %p) overlaps the %s; give it memory of its own", needed,
                scratch.data, sf_side_name(side));
        }
    }
    return SUREFFT_OK;
}

static surefft_status run_plan(const surefft_plan *plan, sf_direction direction,
                               const surefft_buffer *const buffers[2],
                               const surefft_run_options *given) {
    SF_TRY(sf_plan_check_ready(plan));
    const sf_problem *problem = &plan->problem;
    SF_TRY(sf_problem_check_direction(problem, direction));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (given) {
        SF_TRY(sf_struct_read(SF_STRUCT(surefft_run_options), "options", given, &options));
    }
    sf_run run = {.direction = direction, .stream = options.stream};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        surefft_buffer buffer;
        SF_TRY(sf_plan_read_buffer(plan, sf_side_name(side), buffers[side], &buffer));
        if (!problem->empty) {
            SF_TRY(sf_buffer_locate(problem, side, &buffer, &run.side[side]));
        }
    }
    if (problem->empty) {
        return SUREFFT_OK;
    }
    SF_TRY(sf_regions_check_placement(problem, run.side));
    SF_TRY(find_scratch(plan, options.scratch, &run));
    return plan->device.backend->run(plan->engine, &plan->program, &run);
}

surefft_status surefft_forward(const surefft_plan *plan, const surefft_buffer *signal,
                               const surefft_buffer *spectrum, const surefft_run_options *options) {
    return run_plan(plan, SF_FORWARD, (const surefft_buffer *[]){signal, spectrum}, options);
}

surefft_status surefft_inverse(const surefft_plan *plan, const surefft_buffer *spectrum,
                               const surefft_buffer *signal, const surefft_run_options *options) {
    return run_plan(plan, SF_INVERSE, (const surefft_buffer *[]){signal, spectrum}, options);
}

surefft_status surefft_wait(const surefft_plan *plan) {
    SF_TRY(sf_plan_check_ready(plan));
    return plan->device.backend->wait ? plan->device.backend->wait(plan->engine) : SUREFFT_OK;
}
