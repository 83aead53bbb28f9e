/* The entry points that describe parts, and the checks of buffers that come in parts. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/status.h"

#include <string.h>

int surefft_plan_part_count(const surefft_plan *plan) {
    return plan ? plan->devices.count : 0;
}

surefft_status sf_check_side(const surefft_plan *plan, surefft_side side) {
    SF_TRY(sf_require(plan, "plan"));
    if ((unsigned)side >= SF_SIDES || !sf_problem_has_side(&plan->problem, (int)side)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "side is %d; use SUREFFT_SIGNAL or SUREFFT_SPECTRUM, or in a convolution "
                       "SUREFFT_FILTER or SUREFFT_RESULT, or a gate that the plan was made with",
                       (int)side);
    }
    return SUREFFT_OK;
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
        layout.strides[axis] = known->stride[axis] / sf_layout_grain(known);
    }
    return layout;
}

surefft_status surefft_plan_get_layout(const surefft_plan *plan, surefft_side side,
                                       surefft_layout *layout) {
    SF_TRY(sf_check_side(plan, side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_layout), "layout", layout));
    const surefft_layout ours = sf_part_layout(&plan->problem, side);
    sf_struct_write(SF_STRUCT(surefft_layout), layout, &ours);
    return SUREFFT_OK;
}

surefft_status sf_plan_get_part(const surefft_plan *plan, surefft_side side, int holder,
                                const char *device, surefft_part *part) {
    SF_TRY(sf_check_side(plan, side));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_part), "part", part));
    sf_part held;
    sf_split_part(&plan->split, holder, &held);
    const surefft_layout layout = sf_part_layout(&held.problem, side);
    surefft_part ours = {.bytes = layout.bytes,
                         .offset = layout.offset,
                         .element_bytes = layout.element_bytes,
                         .rank = layout.rank};
    memcpy(ours.start, held.box[side].start, sizeof ours.start);
    memcpy(ours.shape, layout.shape, sizeof ours.shape);
    memcpy(ours.strides, layout.strides, sizeof ours.strides);
    memcpy(ours.device, device, sizeof ours.device);
    sf_struct_write(SF_STRUCT(surefft_part), part, &ours);
    return SUREFFT_OK;
}

surefft_status surefft_plan_get_part(const surefft_plan *plan, surefft_side side, int index,
                                     surefft_part *part) {
    SF_TRY(sf_require(plan, "plan"));
    if (index < 0 || index >= plan->devices.count) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "index is %d; the plan's parts are 0 to %d", index,
                       plan->devices.count - 1);
    }
    return sf_plan_get_part(plan, side, index, plan->devices.device[index].name, part);
}

surefft_status sf_part_blame(const sf_devices *devices, int part, surefft_status status) {
    if (status == SUREFFT_OK || devices->count == 1) {
        return status;
    }
    return SF_FAIL(status, "part %d, on %s: %s", part, devices->device[part].name,
                   surefft_last_error());
}

surefft_status sf_part_read(const surefft_plan *plan, int part, const char *name,
                            const surefft_buffer *given, surefft_buffer *buffer) {
    const size_t count = (size_t)plan->devices.count;
    surefft_buffer whole;
    SF_TRY(sf_buffer_read(name, given, &whole));
    if (whole.memory != SUREFFT_MEMORY_PARTS && count == 1) {
        return sf_devices_read_buffer(&plan->devices, name, given, buffer);
    }
    if (whole.memory != SUREFFT_MEMORY_PARTS) {
        return SF_FAIL(
            SUREFFT_ERROR_POINTER,
            "the plan has %zu devices, but the %s buffer is not SUREFFT_MEMORY_PARTS; get "
            "one from surefft_allocate, or run on two buffers of SUREFFT_MEMORY_HOST",
            count, name);
    }
    SF_TRY(sf_buffer_check_data(name, &whole));
    SF_TRY(sf_devices_check_host(&plan->devices, name, whole.data));
    /* The array's elements are those of the caller's release. */
    const size_t step = whole.bytes >= sizeof(size_t) ? *(const size_t *)whole.data : 0;
    if (whole.bytes % count != 0 || whole.bytes / count != step || step == 0) {
        return SF_FAIL(
            SUREFFT_ERROR_BUFFER_SIZE,
            "the plan has %zu parts, but the %s buffer's %zu bytes are not an array of "
            "as many buffers; pass one for each, started as SUREFFT_INIT(surefft_buffer)",
            count, name, whole.bytes);
    }
    return sf_devices_read_buffer(&plan->devices, name,
                                  (const void *)((char *)whole.data + (size_t)part * step), buffer);
}

surefft_status sf_parts_locate(const surefft_plan *plan, surefft_side side,
                               const surefft_buffer *given, sf_run *runs) {
    for (int part = 0; part < plan->devices.count; part++) {
        const sf_problem *problem = &plan->part[part].problem;
        surefft_buffer buffer;
        SF_TRY(sf_part_read(plan, part, sf_side_name(side), given, &buffer));
        runs[part].side[side] = (sf_region){0};
        if (problem->extent[side].above > 0) {
            SF_TRY(sf_part_blame(&plan->devices, part,
                                 sf_buffer_locate(problem, side, &buffer, &runs[part].side[side])));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_part_check_reach(const sf_devices *devices, int part, const char *name,
                                   sf_region region) {
    return region.bytes > 0 ? sf_part_blame(devices, part,
                                            SF_DEVICE(check, &devices->device[part], name, region))
                            : SUREFFT_OK;
}

/* The regions of a run are its sides, and then its scratch. */
static sf_region region_of(const sf_run *run, int which) {
    return which < SF_SIDES ? run->side[which] : run->scratch;
}

static const char *name_of(int which) {
    return which < SF_SIDES ? sf_side_names[which] : "scratch";
}

static bool is_written(const sf_problem *problem, sf_direction direction, int which) {
    return which == SF_SIDES || which == (int)problem->writes[direction] ||
           (which == (int)problem->reads[direction] && problem->overwrites &&
            which != SUREFFT_FILTER);
}

/* Parts may share what they only read, as windows of one signal do. */
static surefft_status check_apart(const sf_problem *problem, const sf_run *runs, int part,
                                  int other) {
    for (int i = 0; i <= SF_SIDES; i++) {
        for (int j = 0; j <= SF_SIDES; j++) {
            if ((is_written(problem, runs->direction, i) ||
                 is_written(problem, runs->direction, j)) &&
                sf_regions_overlap(region_of(&runs[part], i), region_of(&runs[other], j))) {
                return SF_FAIL(
                    SUREFFT_ERROR_OVERLAP,
                    "the %s of part %d overlaps the %s of part %d; give each part memory "
                    "of its own",
                    name_of(i), part, name_of(j), other);
            }
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_parts_check_runs(const surefft_plan *plan, const sf_run *runs) {
    for (int part = 0; part < plan->devices.count; part++) {
        for (int i = 0; i <= SF_SIDES; i++) {
            SF_TRY(
                sf_part_check_reach(&plan->devices, part, name_of(i), region_of(&runs[part], i)));
        }
        for (int other = 0; other < part; other++) {
            SF_TRY(check_apart(&plan->problem, runs, part, other));
        }
    }
    return SUREFFT_OK;
}
