/* The entry points that describe parts, and the checks of buffers that come in parts. */
#include "api/parts.h"

#include "api/structs.h"
#include "base/status.h"

#include <string.h>

int surefft_plan_part_count(const surefft_plan *plan) {
    return !plan ? 0 : plan->spread ? plan->team.count : 1;
}

const sf_problem *sf_plan_part(const surefft_plan *plan, int part) {
    return plan->spread ? &plan->spread->share[part].part : &plan->problem;
}

void *sf_plan_engine(const surefft_plan *plan, int part) {
    return part == 0 ? plan->engine : plan->team.gpu[part].home;
}

surefft_layout sf_part_layout(const sf_problem *part, surefft_side side) {
    const sf_layout *known = &part->side[side];
    const sf_extent extent = sf_problem_buffer_extent(part, side);
    const int scalar_bytes = sf_side_scalar_bytes(part, side);
    surefft_layout layout = {
        .bytes = (size_t)((extent.below + extent.above) * scalar_bytes),
        .offset = (size_t)(extent.below * scalar_bytes),
        .element_bytes = known->width * scalar_bytes,
        .rank = known->rank,
    };
    for (int axis = 0; axis < known->rank; axis++) {
        layout.shape[axis] = known->length[axis];
        layout.strides[axis] = known->stride[axis] / known->width;
    }
    return layout;
}

surefft_status surefft_plan_get_part(const surefft_plan *plan, surefft_side side, int index,
                                     surefft_part *part) {
    SF_TRY(sf_check_side(plan, side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_part), "part", part));
    if (index < 0 || index >= surefft_plan_part_count(plan)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "index is %d; the plan's parts are 0 to %d", index,
                       surefft_plan_part_count(plan) - 1);
    }
    const surefft_layout layout = sf_part_layout(sf_plan_part(plan, index), side);
    surefft_part ours = {.bytes = layout.bytes,
                         .offset = layout.offset,
                         .element_bytes = layout.element_bytes,
                         .rank = layout.rank};
    memcpy(ours.shape, layout.shape, sizeof ours.shape);
    memcpy(ours.strides, layout.strides, sizeof ours.strides);
    memcpy(ours.device, index == 0 ? plan->device.name : plan->team.gpu[index].name,
           sizeof ours.device);
    if (plan->spread) {
        memcpy(ours.start, plan->spread->share[index].box[side].start, sizeof ours.start);
    }
    sf_struct_write(SF_STRUCT(surefft_part), part, &ours);
    return SUREFFT_OK;
}

surefft_status sf_part_blame(const surefft_plan *plan, int part, surefft_status status) {
    if (status == SUREFFT_OK || !plan->spread) {
        return status;
    }
    sf_outcome cause;
    sf_outcome_keep(&cause, status);
    return SF_FAIL(status, "part %d, on %s: %s", part, plan->team.gpu[part].name, cause.message);
}

surefft_status sf_part_read(const surefft_plan *plan, int part, const char *name,
                            const surefft_buffer *given, surefft_buffer *buffer) {
    const size_t count = (size_t)surefft_plan_part_count(plan);
    surefft_buffer whole;
    SF_TRY(sf_buffer_read(name, given, &whole));
    if (whole.memory != SUREFFT_MEMORY_PARTS && count == 1) {
        return sf_plan_read_buffer(plan, name, given, buffer);
    }
    if (whole.memory != SUREFFT_MEMORY_PARTS) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the plan has %zu devices, but the %s buffer is not SUREFFT_MEMORY_PARTS; get "
            "one from surefft_allocate, or run on two buffers of SUREFFT_MEMORY_HOST",
            count, name);
    }
    SF_TRY(sf_buffer_check_data(name, &whole));
    SF_TRY(sf_plan_check_host(plan, name, whole.data));
    /* The array's elements are those of the caller's release. */
    const size_t step = whole.bytes >= sizeof(size_t) ? *(const size_t *)whole.data : 0;
    if (whole.bytes % count != 0 || whole.bytes / count != step || step == 0) {
        return SF_FAIL(
            SUREFFT_ERROR_BUFFER_SIZE,
            "the plan has %zu parts, but the %s buffer's %zu bytes are not an array of "
            "as many buffers; pass one for each, started as SUREFFT_INIT(surefft_buffer)",
            count, name, whole.bytes);
    }
    return sf_plan_read_buffer(plan, name, (const void *)((char *)whole.data + (size_t)part * step),
                               buffer);
}

surefft_status sf_parts_locate(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *given, sf_region *regions) {
    for (int part = 0; part < surefft_plan_part_count(plan); part++) {
        const sf_problem *problem = sf_plan_part(plan, part);
        surefft_buffer buffer;
        SF_TRY(sf_part_read(plan, part, sf_side_name(side), given, &buffer));
        regions[part] = (sf_region){0};
        if (problem->extent[side].above > 0) {
            SF_TRY(sf_part_blame(plan, part,
                                 sf_buffer_locate(problem, side, &buffer, &regions[part])));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_part_check_reach(const surefft_plan *plan, int part, const char *name,
                                   sf_region region) {
    const sf_backend *backend = plan->device.backend;
    return backend->check && region.bytes > 0
               ? sf_part_blame(plan, part, backend->check(sf_plan_engine(plan, part), name, region))
               : SUREFFT_OK;
}

static const char *const region_names[] = {"signal", "spectrum", "scratch"};

static sf_region region_of(const sf_run *run, int which) {
    return which < 2 ? run->side[which] : run->scratch;
}

/* Parts may share an input that they only read, as windows of one signal do. */
static surefft_status check_apart(const surefft_plan *plan, const sf_run *runs, int part,
                                  int other) {
    const bool kept = !(plan->problem.given.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT));
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            if (!(kept && i == j && i == (int)runs->direction) &&
                sf_regions_overlap(region_of(&runs[part], i), region_of(&runs[other], j))) {
                return SF_FAIL(
                    SUREFFT_ERROR_OVERLAP,
                    "the %s of part %d overlaps the %s of part %d; give each part memory "
                    "of its own",
                    region_names[i], part, region_names[j], other);
            }
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_parts_check_runs(const surefft_plan *plan, const sf_run *runs) {
    for (int part = 0; part < plan->team.count; part++) {
        for (int i = 0; i < 3; i++) {
            SF_TRY(sf_part_check_reach(plan, part, region_names[i], region_of(&runs[part], i)));
        }
        for (int other = 0; other < part; other++) {
            SF_TRY(check_apart(plan, runs, part, other));
        }
    }
    return SUREFFT_OK;
}
