/* The entry points that run a plan, and all that they check before anything is written. */
#include "api/parts.h"
#include "api/stand_ins.h"
#include "api/structs.h"
#include "base/status.h"

static surefft_status find_scratch(const surefft_plan *plan, int part, const surefft_buffer *given,
                                   sf_run *run) {
    const size_t needed = sf_plan_scratch_bytes(plan, part);
    if (needed == 0 || (!given && plan->owns_scratch)) {
        return SUREFFT_OK;
    }
    if (!given) {
        bool captured = false;
        SF_TRY(sf_team_is_capturing(&plan->team, run->stream, &captured));
        if (captured) {
            return SUREFFT_OK;
        }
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
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < plan->problem.side_count; side++) {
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
    const sf_problem *problem = &plan->problem;
    if (run->side[problem->reads[run->direction]].bytes > 0 &&
        run->side[problem->writes[run->direction]].bytes > 0) {
        SF_TRY(sf_regions_check_placement(problem, run->direction, run->side));
    }
    return find_scratch(plan, part, scratch, run);
}

/* What an entry point asks for. */
typedef struct {
    sf_direction direction;
    bool convolution;
    int count;
    surefft_side side[3];
    const surefft_buffer *buffer[3];
} request;

static surefft_status run_on_devices(const surefft_plan *plan, const request *r,
                                     const surefft_run_options *options) {
    const int parts = surefft_plan_part_count(plan);
    sf_run runs[SF_MOST_GPUS];
    for (int part = 0; part < parts; part++) {
        runs[part] = (sf_run){.direction = r->direction, .stream = options->stream};
    }
    for (int i = 0; i < r->count; i++) {
        sf_region regions[SF_MOST_GPUS];
        SF_TRY(sf_parts_locate(plan, r->side[i], r->buffer[i], regions));
        for (int part = 0; part < parts; part++) {
            runs[part].side[r->side[i]] = regions[part];
        }
    }
    if (!sf_problem_has_work(&plan->problem, r->direction)) {
        return SUREFFT_OK;
    }
    for (int part = 0; part < parts; part++) {
        SF_TRY(sf_part_blame(plan, part, check_part(plan, part, options->scratch, &runs[part])));
    }
    if (!plan->spread) {
        return plan->device.backend->run(plan->engine, &plan->program, runs);
    }
    SF_TRY(sf_parts_check_runs(plan, runs));
    return sf_spread_run(plan->spread, runs);
}

static surefft_status run_on_stand_ins(sf_stand_ins *stand_ins, request r) {
    const surefft_plan *plan = stand_ins->plan;
    SF_TRY(sf_stand_ins_fill(stand_ins));
    for (int i = 0; i < r.count; i++) {
        r.buffer[i] = stand_ins->host[r.side[i]].zero ? &stand_ins->side[r.side[i]] : r.buffer[i];
    }
    const surefft_run_options options = {.scratch =
                                             plan->owns_scratch ? NULL : &stand_ins->scratch};
    SF_TRY(run_on_devices(plan, &r, &options));
    SF_TRY(surefft_wait(plan));
    return sf_stand_ins_return(stand_ins);
}

static surefft_status run_whole(sf_stand_ins *stand_ins, const request *r,
                                const surefft_run_options *options) {
    pthread_mutex_t *turn = &stand_ins->plan->host->lock;
    sf_outcome outcome;
    pthread_mutex_lock(turn);
    sf_outcome_keep(&outcome, run_on_stand_ins(stand_ins, *r));
    sf_stand_ins_free(stand_ins);
    pthread_mutex_unlock(turn);
    if (outcome.status == SUREFFT_OK && options->progress) {
        options->progress(options->progress_context, 1);
    }
    return sf_outcome_report(&outcome);
}

static surefft_status run_on_host(const surefft_plan *plan, const request *r,
                                  const surefft_buffer *read, const surefft_run_options *options) {
    if (!sf_problem_has_work(&plan->problem, r->direction)) {
        return SUREFFT_OK;
    }
    sf_run run = {.direction = r->direction};
    sf_stand_ins stand_ins = {.plan = plan, .direction = r->direction};
    for (int i = 0; i < r->count; i++) {
        const surefft_side side = r->side[i];
        if (read[i].memory == SUREFFT_MEMORY_HOST) {
            SF_TRY(sf_buffer_locate(&plan->problem, side, &read[i], &run.side[side]));
            SF_TRY(sf_plan_check_host(plan, sf_side_name(side), read[i].data));
            stand_ins.host[side] = run.side[side];
        } else {
            SF_TRY(sf_parts_locate(plan, side, r->buffer[i], &run.side[side]));
        }
    }
    SF_TRY(sf_regions_check_placement(&plan->problem, r->direction, run.side));
    SF_TRY(sf_team_finish_stream(&plan->team, options->stream));
    return sf_fused_option(&plan->problem.given) ? run_whole(&stand_ins, r, options)
                                                 : sf_host_run(plan->host, &run, options);
}

static surefft_status run_plan(const surefft_plan *plan, const request *r,
                               const surefft_run_options *given) {
    SF_TRY(sf_plan_check_ready(plan));
    if (r->convolution != (plan->problem.given.convolution != SUREFFT_NO_CONVOLUTION)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the plan is for the %s; run it by %s",
                       sf_problem_title(&plan->problem).text,
                       r->convolution ? "surefft_forward or surefft_inverse"
                                      : "surefft_transform_filter and surefft_convolve");
    }
    SF_TRY(sf_problem_check_direction(&plan->problem, r->direction));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    if (given) {
        SF_TRY(sf_struct_read(SF_STRUCT(surefft_run_options), "options", given, &options));
    }
    surefft_buffer read[3];
    bool on_host = plan->team.count > 0;
    for (int i = 0; i < r->count && on_host; i++) {
        SF_TRY(sf_buffer_read(sf_side_name(r->side[i]), r->buffer[i], &read[i]));
        /* A filter's spectrum may stay on the GPU from one run to the next. */
        on_host = read[i].memory == SUREFFT_MEMORY_HOST ||
                  (r->convolution && r->side[i] == SUREFFT_SPECTRUM);
    }
    return on_host ? run_on_host(plan, r, read, &options) : run_on_devices(plan, r, &options);
}

surefft_status surefft_forward(const surefft_plan *plan, const surefft_buffer *signal,
                               const surefft_buffer *spectrum, const surefft_run_options *options) {
    const request r = {
        SF_FORWARD, false, 2, {SUREFFT_SIGNAL, SUREFFT_SPECTRUM}, {signal, spectrum}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_inverse(const surefft_plan *plan, const surefft_buffer *spectrum,
                               const surefft_buffer *signal, const surefft_run_options *options) {
    const request r = {
        SF_INVERSE, false, 2, {SUREFFT_SIGNAL, SUREFFT_SPECTRUM}, {signal, spectrum}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_transform_filter(const surefft_plan *plan, const surefft_buffer *filter,
                                        const surefft_buffer *spectrum,
                                        const surefft_run_options *options) {
    const request r = {SF_FORWARD, true, 2, {SUREFFT_FILTER, SUREFFT_SPECTRUM}, {filter, spectrum}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_convolve(const surefft_plan *plan, const surefft_buffer *signal,
                                const surefft_buffer *spectrum, const surefft_buffer *result,
                                const surefft_run_options *options) {
    const request r = {SF_CONVOLVE,
                       true,
                       3,
                       {SUREFFT_SIGNAL, SUREFFT_SPECTRUM, SUREFFT_RESULT},
                       {signal, spectrum, result}};
    return run_plan(plan, &r, options);
}

surefft_status surefft_wait(const surefft_plan *plan) {
    SF_TRY(sf_plan_check_ready(plan));
    for (int part = 0; part < plan->team.count; part++) {
        SF_TRY(plan->device.backend->wait(sf_plan_engine(plan, part)));
    }
    return SUREFFT_OK;
}
