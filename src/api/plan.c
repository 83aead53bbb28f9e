/* The entry points that make, inspect and destroy plans. */
#include "api/plan.h"

#include "api/structs.h"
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
    fprintf(out, "problem: %s\ndevice: %s", token, plan->device.name);
    if (!plan->device.backend) {
        fputs(" (assumed)", out);
    } else if (plan->device.target.gpu) {
        fprintf(out, " (sm_%d)", plan->device.target.architecture);
    }
    fputc('\n', out);
    sf_program_print(out, &plan->program, &plan->device.target);
}

static surefft_status build(const surefft_problem *given, surefft_plan *plan) {
    const bool dry = given->flags & SUREFFT_DRY_RUN;
    SF_TRY(sf_problem_create(given, &plan->problem));
    SF_TRY(sf_device_find(given->device, given->threads, dry, &plan->device));
    SF_TRY(sf_program_create(&plan->problem, &plan->device.target, &plan->program));
    SF_TRY(sf_text_create(print_plan, plan, &plan->text));
    if (dry) {
        return SUREFFT_OK;
    }
    plan->near_gpus = plan->device.target.gpu || sf_driver_is_present();
    return plan->device.backend->create(&plan->program, &plan->device.target, plan->device.ordinal,
                                        !(given->flags & SUREFFT_CALLER_SCRATCH), &plan->engine);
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
    surefft_plan_info ours = {.table_bytes = (size_t)plan->program.tables.bytes,
                              .scratch_bytes = sf_program_scratch_bytes(&plan->program)};
    memcpy(ours.device, plan->device.name, sizeof ours.device);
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

surefft_status sf_check_side(surefft_side side) {
    if (side != SUREFFT_SIGNAL && side != SUREFFT_SPECTRUM) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "side is %d; use SUREFFT_SIGNAL or SUREFFT_SPECTRUM",
                       (int)side);
    }
    return SUREFFT_OK;
}

surefft_status surefft_plan_get_layout(const surefft_plan *plan, surefft_side side,
                                       surefft_layout *layout) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_check_side(side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_layout), "layout", layout));
    const sf_problem *problem = &plan->problem;
    const sf_layout *known = &problem->side[side];
    const sf_extent extent = sf_problem_buffer_extent(problem, side);
    surefft_layout ours = {
        .bytes = (size_t)((extent.below + extent.above) * problem->scalar_bytes),
        .offset = (size_t)(extent.below * problem->scalar_bytes),
        .element_bytes = known->width * problem->scalar_bytes,
        .rank = known->rank,
    };
    for (int axis = 0; axis < known->rank; axis++) {
        ours.shape[axis] = known->length[axis];
        ours.strides[axis] = known->stride[axis] / known->width;
    }
    sf_struct_write(SF_STRUCT(surefft_layout), layout, &ours);
    return SUREFFT_OK;
}

const char *surefft_plan_text(const surefft_plan *plan) {
    return plan ? plan->text : "";
}

surefft_status sf_plan_check_ready(const surefft_plan *plan) {
    SF_TRY(sf_require(plan, "plan"));
    if (!plan->engine) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the plan was made with SUREFFT_DRY_RUN, so it can only be inspected; plan "
                       "again without that flag");
    }
    return SUREFFT_OK;
}
