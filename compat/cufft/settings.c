/* The functions that create and destroy handles, and set or read what a handle holds. */
#include "driver.h"
#include "handles.h"
#include "interface.h"

#include <string.h>

result cufftCreate(int *handle) {
    return handle_report_creation(__func__, handle_create(handle));
}

result cufftDestroy(int handle) {
    return report(__func__, handle == NO_HANDLE ? RESULT_SUCCESS : handle_destroy(handle));
}

static result get_size(const plan *self, size_t *bytes) {
    TRY(plan_check_made(self));
    REQUIRE(bytes, "workSize");
    plan_get_work_bytes(self, bytes);
    return RESULT_SUCCESS;
}

result cufftGetSize(int handle, size_t *bytes) {
    RETURN_WITH_PLAN(handle, get_size(self, bytes));
}

/* It speaks of planning, so afterwards it changes nothing. */
static result set_auto_allocation(plan *self, bool automatic) {
    self->manual = self->made ? self->manual : !automatic;
    return RESULT_SUCCESS;
}

result cufftSetAutoAllocation(int handle, int automatic) {
    RETURN_WITH_PLAN(handle, set_auto_allocation(self, automatic));
}

static result set_stream(plan *self, void *stream) {
    self->stream = stream;
    return RESULT_SUCCESS;
}

result cufftSetStream(int handle, void *stream) {
    RETURN_WITH_PLAN(handle, set_stream(self, stream));
}

static result set_work_areas(plan *self, void *const *areas, int count) {
    REQUIRE(areas, "workArea");
    if (count < self->gpu_count) {
        return FAIL(RESULT_INVALID_PLAN, "plan %d is for %d GPUs; use cufftXtSetWorkArea",
                    self->handle, self->gpu_count);
    }
    memcpy(self->work_area, areas, (size_t)(count > 1 ? count : 1) * sizeof *areas);
    return plan_adopt_work_areas(self);
}

result cufftSetWorkArea(int handle, void *area) {
    RETURN_FROM_CALL(CALL_WORK_AREA, handle, set_work_areas(self, &area, 1));
}

result cufftXtSetWorkArea(int handle, void **areas) {
    RETURN_FROM_CALL(CALL_WORK_AREA, handle, set_work_areas(self, areas, self->gpu_count));
}

static result set_policy(plan *self, int policy, const size_t *bytes) {
    if (policy < POLICY_MINIMAL || policy > POLICY_PERFORMANCE) {
        return FAIL(RESULT_INVALID_VALUE,
                    "the policy is %d; use a constant such as CUFFT_WORKAREA_MINIMAL", policy);
    }
    size_t limit = policy == POLICY_MINIMAL ? 0 : SIZE_MAX;
    if (policy == POLICY_USER) {
        REQUIRE(bytes, "workSize");
        limit = *bytes;
    }
    self->work_limit = limit;
    return self->made && self->work_bytes > limit ? plan_remake(self) : RESULT_SUCCESS;
}

result cufftXtSetWorkAreaPolicy(int handle, int policy, size_t *bytes) {
    RETURN_FROM_CALL(CALL_POLICY, handle, set_policy(self, policy, bytes));
}

static result set_gpus(plan *self, int count, const int *gpus) {
    if (self->made) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d has been made already; choose its GPUs straight after cufftCreate",
                    self->handle);
    }
    if (count < 1 || count > MOST_GPUS) {
        return FAIL(RESULT_INVALID_VALUE, "nGPUs is %d; use 1 to %d", count, MOST_GPUS);
    }
    REQUIRE(gpus, "whichGPUs");
    TRY(driver_load());
    for (int i = 0; i < count; i++) {
        if (gpus[i] < 0 || gpus[i] >= surefft_gpu_count()) {
            return FAIL(RESULT_INVALID_DEVICE, "there is no GPU %d; use 0 to %d", gpus[i],
                        surefft_gpu_count() - 1);
        }
    }
    self->gpu_count = count;
    memcpy(self->gpu, gpus, (size_t)count * sizeof *gpus);
    return RESULT_SUCCESS;
}

result cufftXtSetGPUs(int handle, int count, int *gpus) {
    RETURN_FROM_CALL(CALL_GPUS, handle, set_gpus(self, count, gpus));
}

/* The properties are hints about cuFFT's own planner. They are kept only to be read back. */
static result check_property(int property) {
    if (property != PROPERTY_PATIENT_JIT && property != PROPERTY_HOST_THREADS) {
        return FAIL(RESULT_NOT_SUPPORTED, "property %d is not known; leave it unset", property);
    }
    return RESULT_SUCCESS;
}

static result set_property(plan *self, int property, long long value) {
    TRY(check_property(property));
    self->properties[property] = value;
    return RESULT_SUCCESS;
}

static result get_property(const plan *self, int property, long long *value) {
    TRY(check_property(property));
    REQUIRE(value, "the address of the value");
    *value = self->properties[property];
    return RESULT_SUCCESS;
}

result cufftSetPlanPropertyInt64(int handle, int property, long long value) {
    RETURN_WITH_PLAN(handle, set_property(self, property, value));
}

result cufftGetPlanPropertyInt64(int handle, int property, long long *value) {
    RETURN_WITH_PLAN(handle, get_property(self, property, value));
}

result cufftResetPlanProperty(int handle, int property) {
    RETURN_WITH_PLAN(handle, set_property(self, property, 0));
}
