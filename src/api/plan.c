/* The entry points that make, inspect and destroy plans. */
#include "api/plan.h"

#include "api/parts.h"
#include "api/stand_ins.h"
#include "api/structs.h"
#include "base/integers.h"
#include "base/status.h"
#include "base/text.h"
#include "cuda/driver.h"
#include "problem/token.h"

#include <stdlib.h>
#include <string.h>

static void print_plan(FILE *out, const void *subject) {
    const surefft_plan *plan = subject;
    char token[SUREFFT_TOKEN_BYTES];
    sf_token_format(&plan->problem.given, token);
    fprintf(out, "problem: %s\n", token);
    if (plan->spread) {
        sf_spread_print(out, plan->spread);
        return;
    }
    fprintf(out, "device: %s", plan->device.name);
    if (!plan->device.backend) {
        fputs(" (assumed)", out);
    } else if (plan->device.target.gpu) {
        fprintf(out, " (sm_%d)", plan->device.target.architecture);
    }
    fputc('\n', out);
    sf_tuning_print(out, &plan->tuning);
    sf_program_print(out, &plan->program, &plan->device.target);
}

size_t sf_plan_scratch_bytes(const surefft_plan *plan, int part) {
    return plan->spread ? plan->spread->share[part].scratch_bytes
                        : sf_program_scratch_bytes(&plan->program);
}

surefft_plan_info sf_plan_workspace(const surefft_plan *plan) {
    surefft_plan_info most = {0};
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        const int64_t tables = plan->spread ? (int64_t)plan->spread->share[part].table_bytes
                                            : plan->program.tables.bytes;
        most.table_bytes = (size_t)sf_max((int64_t)most.table_bytes, tables);
        most.scratch_bytes =
            (size_t)sf_max((int64_t)most.scratch_bytes, (int64_t)sf_plan_scratch_bytes(plan, part));
    }
    return most;
}

/* Scratch can be as large as the array. Where the two could never be on the GPU together, the plan
 * is for host arrays, and must not fail for want of scratch that it will not use. */
static surefft_status decide_scratch(surefft_plan *plan) {
    const surefft_problem *given = &plan->problem.given;
    plan->owns_scratch = !(given->flags & SUREFFT_CALLER_SCRATCH) &&
                         !(plan->team.count > 0 && given->memory_limit > 0);
    for (int part = 0; part < plan->team.count && plan->owns_scratch; part++) {
        const sf_problem *problem = sf_plan_part(plan, part);
        const size_t scratch = sf_plan_scratch_bytes(plan, part);
        size_t total = 0;
        SF_TRY(SF_CUDA(cuDeviceTotalMem, &total, plan->team.gpu[part].ordinal));
        const size_t arrays =
            sf_part_layout(problem, SUREFFT_SIGNAL).bytes +
            (problem->in_place ? 0 : sf_part_layout(problem, SUREFFT_SPECTRUM).bytes);
        plan->owns_scratch =
            sf_fused_option(given) ||
            (arrays + scratch) * (size_t)sf_team_repeats(&plan->team, part) <= total;
    }
    return SUREFFT_OK;
}

/* A list's own program is empty, so its engines do nothing but stand for their GPUs. */
static surefft_status load_gpus(surefft_plan *plan) {
    plan->team.gpu[0].home = plan->engine;
    for (sf_gpu *gpu = plan->team.gpu + 1; gpu < plan->team.gpu + plan->team.count; gpu++) {
        void *home = NULL;
        const surefft_status status =
            sf_cuda_backend.create(&plan->program, &gpu->target, gpu->ordinal, false, &home);
        gpu->home = home;
        SF_TRY(status);
    }
    SF_TRY(plan->spread ? sf_spread_load(plan->spread, plan->owns_scratch) : SUREFFT_OK);
    const surefft_problem *given = &plan->problem.given;
    const bool limited = given->memory_limit > 0 && !plan->problem.empty && !sf_fused_option(given);
    SF_TRY(sf_host_create(&plan->problem, &plan->team, sf_plan_workspace(plan).table_bytes,
                          &plan->host));
    return limited ? sf_host_prepare(plan->host) : SUREFFT_OK;
}

static surefft_status decide(surefft_plan *plan) {
    const sf_device *device = &plan->device;
    if (plan->team.count > 1) {
        return sf_spread_plan(&plan->problem, &plan->team, &plan->spread);
    }
    return device->backend == &sf_cuda_backend
               ? sf_tuned_program_create(&plan->problem, &device->target, device->ordinal,
                                         &plan->program, &plan->tuning)
               : sf_program_create(&plan->problem, &device->target, &plan->program);
}

static surefft_status build(const surefft_problem *given, surefft_plan *plan) {
    const bool dry = given->flags & SUREFFT_DRY_RUN;
    SF_TRY(sf_problem_create(given, &plan->problem));
    SF_TRY(sf_devices_find(given->device, given->threads, dry, &plan->device, &plan->team));
    SF_TRY(decide(plan));
    SF_TRY(sf_fused_option(given) ? sf_stand_ins_check_limit(plan) : SUREFFT_OK);
    SF_TRY(sf_text_create(print_plan, plan, &plan->text));
    if (dry) {
        return SUREFFT_OK;
    }
    plan->near_gpus = plan->device.target.gpu || sf_driver_is_present();
    SF_TRY(decide_scratch(plan));
    SF_TRY(plan->device.backend->create(&plan->program, &plan->device.target, plan->device.ordinal,
                                        plan->owns_scratch, &plan->engine));
    return plan->team.count > 0 ? load_gpus(plan) : SUREFFT_OK;
}

static surefft_status create(const surefft_problem *problem, uint32_t flags,
                             surefft_plan **result) {
    surefft_problem given;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_problem), "problem", problem, &given));
    given.flags |= flags;
    surefft_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        return SF_OUT_OF_MEMORY(sizeof *plan, "the plan");
    }
    const surefft_status status = build(&given, plan);
    if (status == SUREFFT_OK) {
        *result = plan;
    } else {
        surefft_plan_destroy(plan);
    }
    return status;
}

surefft_status surefft_plan_create(const surefft_problem *problem, surefft_plan **plan) {
    SF_TRY(sf_require(plan, "plan"));
    *plan = NULL;
    return create(problem, 0, plan);
}

void surefft_plan_destroy(surefft_plan *plan) {
    if (!plan) {
        return;
    }
    /* Cleaning up after a failure must not replace its message. */
    sf_outcome earlier;
    sf_outcome_keep(&earlier, SUREFFT_ERROR_DEVICE);
    sf_host_destroy(plan->host);
    sf_spread_destroy(plan->spread);
    for (int part = 1; part < plan->team.count && plan->team.gpu[part].home; part++) {
        sf_cuda_backend.destroy(plan->team.gpu[part].home);
    }
    free(plan->team.gpu);
    if (plan->engine) {
        plan->device.backend->destroy(plan->engine);
    }
    sf_outcome_report(&earlier);
    sf_program_destroy(&plan->program);
    free(plan->text);
    free(plan);
}

surefft_status surefft_plan_get_info(const surefft_plan *plan, surefft_plan_info *info) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_plan_info), "info", info));
    surefft_plan_info ours = sf_plan_workspace(plan);
    memcpy(ours.device, plan->device.name, sizeof ours.device);
    for (int axis = 0; axis < plan->problem.given.rank; axis++) {
        ours.lengths[axis] =
            sf_has_axis(plan->problem.transformed, axis) ? plan->problem.length[axis] : 0;
    }
    ours.held_bytes = plan->host ? plan->host->kept_bytes : 0;
    ours.held_bytes += (ours.table_bytes + (plan->owns_scratch ? ours.scratch_bytes : 0)) *
                       (size_t)(plan->engine ? surefft_plan_part_count(plan) : 0);
    ours.tuned_seconds = plan->tuning.tuned_seconds;
    ours.default_seconds = plan->tuning.default_seconds;
    sf_struct_write(SF_STRUCT(surefft_plan_info), info, &ours);
    return SUREFFT_OK;
}

surefft_status surefft_workspace(const surefft_problem *problem, surefft_plan_info *info) {
    surefft_plan *plan = NULL;
    SF_TRY(create(problem, SUREFFT_DRY_RUN, &plan));
    const surefft_status status = surefft_plan_get_info(plan, info);
    surefft_plan_destroy(plan);
    return status;
}

surefft_status sf_check_side(const surefft_plan *plan, surefft_side side) {
    SF_TRY(sf_require(plan, "plan"));
    if ((unsigned)side >= (unsigned)plan->problem.side_count) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "side is %d; use SUREFFT_SIGNAL or SUREFFT_SPECTRUM, or in a convolution "
                       "SUREFFT_FILTER or SUREFFT_RESULT",
                       (int)side);
    }
    return SUREFFT_OK;
}

surefft_status surefft_plan_get_layout(const surefft_plan *plan, surefft_side side,
                                       surefft_layout *layout) {
    SF_TRY(sf_check_side(plan, side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_layout), "layout", layout));
    const surefft_layout ours = sf_part_layout(&plan->problem, side);
    sf_struct_write(SF_STRUCT(surefft_layout), layout, &ours);
    return SUREFFT_OK;
}

const char *surefft_plan_text(const surefft_plan *plan) {
    return plan ? plan->text : "";
}

surefft_status sf_plan_check_ready(const surefft_plan *plan) {
    SF_TRY(sf_require(plan, "plan"));
    return plan->engine ? SUREFFT_OK : sf_refuse_dry_plan();
}
