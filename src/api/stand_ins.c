/* Counts, allocates and copies the stand-ins for host arrays. */
#include "api/stand_ins.h"

#include "api/copies.h"
#include "api/parts.h"
#include "base/status.h"

/* In place, a direction's output has no buffer of its own. */
static bool shares_input(const sf_problem *problem, sf_direction direction, surefft_side side) {
    return sf_problem_partner(problem, side) == problem->reads[direction] &&
           side != problem->reads[direction];
}

static size_t array_bytes(const sf_problem *part, sf_direction direction) {
    size_t bytes = 0;
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < part->side_count; side++) {
        const bool used = side == part->reads[direction] || side == part->writes[direction] ||
                          side == SUREFFT_SPECTRUM;
        bytes +=
            used && !shares_input(part, direction, side) ? sf_part_layout(part, side).bytes : 0;
    }
    return bytes;
}

surefft_status sf_stand_ins_check_limit(const surefft_plan *plan) {
    const sf_problem *problem = &plan->problem;
    const size_t limit = problem->given.memory_limit;
    const surefft_plan_info workspace = sf_plan_workspace(plan);
    for (int part = 0; part < plan->team.count && limit > 0; part++) {
        for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
            const size_t bytes = (workspace.table_bytes + workspace.scratch_bytes +
                                  array_bytes(sf_plan_part(plan, part), direction)) *
                                 (size_t)sf_team_repeats(&plan->team, part);
            if (problem->runs[direction] && bytes > limit) {
                return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                               "a plan with %s cannot go through a GPU in pieces, and the %s needs "
                               "%zu bytes on %s, but memory_limit is %zu; raise it, or use the "
                               "device \"cpu\"",
                               sf_fused_option(&problem->given), sf_problem_title(problem).text,
                               bytes, plan->team.gpu[part].name, limit);
            }
        }
    }
    return SUREFFT_OK;
}

static surefft_status copy(const sf_stand_ins *stand_ins, surefft_side side, sf_copy_way way) {
    const surefft_plan *plan = stand_ins->plan;
    const sf_block whole = sf_block_of_side(&plan->problem, side, stand_ins->host[side].zero);
    sf_region parts[SF_MOST_GPUS];
    SF_TRY(sf_parts_locate(plan, side, &stand_ins->side[side], parts));
    return sf_copy_side(plan, side, parts, &whole, way);
}

surefft_status sf_stand_ins_fill(sf_stand_ins *stand_ins) {
    const surefft_plan *plan = stand_ins->plan;
    const sf_problem *problem = &plan->problem;
    const surefft_side output = problem->writes[stand_ins->direction];
    const bool in_place = shares_input(problem, stand_ins->direction, output);
    for (surefft_side side = SUREFFT_SIGNAL; (int)side < problem->side_count; side++) {
        if (stand_ins->host[side].zero && !(side == output && in_place)) {
            stand_ins->side[side].size = sizeof(surefft_buffer);
            SF_TRY(surefft_allocate(plan, side, &stand_ins->side[side]));
            SF_TRY(side == output ? SUREFFT_OK : copy(stand_ins, side, SF_INWARD_OVER_GAPS));
        }
    }
    if (in_place) {
        stand_ins->side[output] = stand_ins->side[problem->reads[stand_ins->direction]];
        stand_ins->side[output].mark = 0;
    }
    stand_ins->scratch.size = sizeof(surefft_buffer);
    const size_t bytes = plan->owns_scratch ? 0 : sf_plan_workspace(plan).scratch_bytes;
    return bytes > 0 ? surefft_allocate_bytes(plan, bytes, &stand_ins->scratch) : SUREFFT_OK;
}

surefft_status sf_stand_ins_return(const sf_stand_ins *stand_ins) {
    const surefft_side output = stand_ins->plan->problem.writes[stand_ins->direction];
    return stand_ins->host[output].zero ? copy(stand_ins, output, SF_OUTWARD) : SUREFFT_OK;
}

void sf_stand_ins_free(sf_stand_ins *stand_ins) {
    for (int side = 0; side < SF_SIDES; side++) {
        surefft_free(&stand_ins->side[side]);
    }
    surefft_free(&stand_ins->scratch);
}
