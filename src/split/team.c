/* Describes, plans, loads and queues units. */
#include "split/team.h"

#include "base/status.h"

int sf_team_repeats(const sf_team *team, int index) {
    int repeats = 1;
    for (int other = 0; other < team->count; other++) {
        repeats += other != index && team->gpu[other].ordinal == team->gpu[index].ordinal;
    }
    return repeats;
}

static surefft_status find_capture(const sf_gpu *gpu, cu_stream stream, sf_capture *capture) {
    SF_RETURN_IN_CONTEXT(&gpu->home->context, sf_capture_find(stream, capture));
}

surefft_status sf_team_is_capturing(const sf_team *team, cu_stream stream, bool *captured) {
    sf_capture capture = {0};
    SF_TRY(team->count > 0 ? find_capture(team->gpu, stream, &capture) : SUREFFT_OK);
    *captured = capture.active;
    return SUREFFT_OK;
}

static surefft_status finish_stream(cu_stream stream) {
    sf_capture capture;
    SF_TRY(sf_capture_find(stream, &capture));
    if (capture.active) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the stream is capturing a graph, which cannot hold a run on host memory; "
                       "run it outside the capture");
    }
    return SF_CUDA(cuStreamSynchronize, stream);
}

static surefft_status finish_on(const sf_gpu *gpu, cu_stream stream) {
    SF_RETURN_IN_CONTEXT(&gpu->home->context, finish_stream(stream));
}

surefft_status sf_team_finish_stream(const sf_team *team, cu_stream stream) {
    const bool is_default = (uintptr_t)stream <= CU_STREAM_PER_THREAD;
    for (int gpu = 0; gpu < (is_default ? team->count : 1); gpu++) {
        SF_TRY(finish_on(&team->gpu[gpu], stream));
    }
    return SUREFFT_OK;
}

surefft_status sf_unit_plan(sf_unit *unit, const sf_gpu *gpu) {
    return sf_program_create(&unit->problem, &gpu->target, &unit->program);
}

/* An engine takes the current context, which need not be the one that the plan was made in. */
surefft_status sf_unit_load(sf_unit *unit, const sf_gpu *gpu) {
    if (unit->program.kernel_count == 0) {
        return SUREFFT_OK;
    }
    SF_RETURN_IN_CONTEXT(
        &gpu->home->context,
        sf_cuda_backend.create(&unit->program, &gpu->target, gpu->ordinal, false, &unit->engine));
}

void sf_unit_destroy(sf_unit *unit) {
    if (unit->engine) {
        sf_cuda_backend.destroy(unit->engine);
    }
    sf_program_destroy(&unit->program);
    unit->engine = NULL;
}

surefft_status sf_unit_queue(const sf_unit *unit, sf_direction direction, char *const zero[2],
                             char *scratch, cu_stream stream) {
    if (!unit->engine) {
        return SUREFFT_OK;
    }
    const sf_problem *problem = &unit->problem;
    sf_run run = {.direction = direction, .stream = stream};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        const int64_t below = problem->extent[side].below * sf_side_scalar_bytes(problem, side);
        const int64_t above = problem->extent[side].above * sf_side_scalar_bytes(problem, side);
        run.side[side] = (sf_region){zero[side], zero[side] - below, (size_t)(below + above)};
    }
    const size_t scratch_bytes = sf_program_scratch_bytes(&unit->program);
    if (scratch_bytes > 0) {
        run.scratch = (sf_region){scratch, scratch, scratch_bytes};
    }
    return sf_cuda_backend.run(unit->engine, &unit->program, &run);
}

surefft_problem sf_describe_axes(const sf_problem *problem, sf_axes axes) {
    const bool real = problem->real_axis >= 0 && sf_has_axis(axes, problem->real_axis);
    const sf_layout *side = &problem->side[real ? SUREFFT_SIGNAL : SUREFFT_SPECTRUM];
    const uint32_t flags = (problem->runs[SF_FORWARD] ? 0U : SUREFFT_INVERSE_ONLY) |
                           (problem->runs[SF_INVERSE] ? 0U : SUREFFT_FORWARD_ONLY);
    surefft_problem given =
        surefft_describe(real ? SUREFFT_REAL : SUREFFT_COMPLEX, problem->given.precision,
                         side->rank, side->length, flags);
    given.norm = problem->given.norm;
    given.workspace_limit = problem->given.workspace_limit;
    sf_problem_list_axes(problem, axes, &given);
    return given;
}
