/* The entry points that run a plan, and all that they check before anything is written. */
#include "api/parts.h"
#include "api/structs.h"
#include "base/status.h"

static surefft_status find_scratch(const surefft_plan *plan, int part, const surefft_buffer *given,
                                   sf_run *run) {
    const size_t needed = sf_plan_scratch_bytes(plan, part);
    if (needed == 0 || (!given && plan->owns_scratch)) {
        return SUREFFT_OK;
    }
    if (!given) {
        const surefft_problem *problem = &plan->problem.given;
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "the plan was made %s, but options has no scratch; pass a buffer of %zu bytes",
            problem->flags & SUREFFT_CALLER_SCRATCH ? "with SUREFFT_CALLER_SCRATCH"
            : problem->memory_limit                 ? "with a memory_limit"
                                                    : "for more than the GPU can hold",
            needed);
    }
    surefft_buffer scratch;
    SF_TRY(sf_part_read(plan, part, "scratch", given, &scratch));
    if (scratch.bytes < needed) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "%s needs %zu bytes of scratch; the buffer has %zu. Take the size from "
                       "surefft_plan_get_info",
                       sf_problem_title(&plan->problem).text, needed, scratch.bytes);
    }
    SF_TRY(sf_buffer_check_data("scratch", &scratch));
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

static surefft_status check_part(const surefft_plan *plan, int part, const surefft_buffer *scratch,
                                 sf_run *run) {
    if (run->side[SUREFFT_SIGNAL].bytes > 0 && run->side[SUREFFT_SPECTRUM].bytes > 0) {
        SF_TRY(sf_regions_check_placement(&plan->problem, run->side));
    }
    return find_scratch(plan, part, scratch, run);
}

static surefft_status run_on_devices(const surefft_plan *plan, sf_direction direction,
                                     const surefft_buffer *const buffers[2],
                                     const surefft_run_options *options) {
    sf_region sides[2][SF_MOST_GPUS];
    SF_TRY(sf_parts_locate(plan, SUREFFT_SIGNAL, buffers[0], sides[0]));
    SF_TRY(sf_parts_locate(plan, SUREFFT_SPECTRUM, buffers[1], sides[1]));
    if (plan->problem.empty) {
        return SUREFFT_OK;
    }
    sf_run runs[SF_MOST_GPUS];
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        runs[part] = (sf_run){.direction = direction,
                              .side = {sides[0][part], sides[1][part]},
                              .stream = options->stream};
        SF_TRY(sf_part_blame(plan, part, check_part(plan, part, options->scratch, &runs[part])));
    }
    if (!plan->spread) {
        return plan->device.backend->run(plan->engine, &plan->program, runs);
    }
    SF_TRY(sf_parts_check_runs(plan, runs));
    return sf_spread_run(plan->spread, runs);
}

static surefft_status run_on_host(const surefft_plan *plan, sf_direction direction,
                                  const surefft_buffer buffers[2],
                                  const surefft_run_options *options) {
    if (plan->problem.empty) {
        return SUREFFT_OK;
    }
    sf_run run = {.direction = direction, .stream = options->stream};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        SF_TRY(sf_buffer_locate(&plan->problem, side, &buffers[side], &run.side[side]));
        SF_TRY(sf_plan_check_host(plan, sf_side_name(side), buffers[side].data));
    }
    SF_TRY(sf_regions_check_placement(&plan->problem, run.side));
    return sf_host_run(plan->host, &run, options);
}

static surefft_status run_plan(const surefft_plan *plan, sf_direction direction,
                               const surefft_buffer *const buffers[2],
                               const surefft_run_options *given) {
    SF_TRY(sf_plan_check_ready(plan));
    SF_TRY(sf_problem_check_direction(&plan->problem, direction));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (given) {
        SF_TRY(sf_struct_read(SF_STRUCT(surefft_run_options), "options", given, &options));
    }
    surefft_buffer read[2];
    SF_TRY(sf_buffer_read("signal", buffers[0], &read[0]));
    SF_TRY(sf_buffer_read("spectrum", buffers[1], &read[1]));
    const bool streams = plan->host && read[0].memory == SUREFFT_MEMORY_HOST &&
                         read[1].memory == SUREFFT_MEMORY_HOST;
    return streams ? run_on_host(plan, direction, read, &options)
                   : run_on_devices(plan, direction, buffers, &options);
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
    for (int part = 0; part < plan->team.count; part++) {
        SF_TRY(plan->device.backend->wait(sf_plan_engine(plan, part)));
    }
    return SUREFFT_OK;
}
