/* The functions that take a description of a transform. There are four things to do with one, and
 * up to six ways to write it. */
#include "handles.h"
#include "interface.h"

#define BASIC(members, ...)                                                                        \
    (&(request){.rank = sizeof(int[]){__VA_ARGS__} / sizeof(int),                                  \
                .lengths = (int[]){__VA_ARGS__},                                                   \
                .batch = (members),                                                                \
                .type = type})

#define WITH_LAYOUT(...)                                                                           \
    (&(request){.rank = rank,                                                                      \
                .wide = sizeof *n > sizeof(int),                                                   \
                .lengths = n,                                                                      \
                .layout = {{inembed, istride, idist}, {onembed, ostride, odist}},                  \
                .batch = batch,                                                                    \
                __VA_ARGS__})

#define MANY WITH_LAYOUT(.type = type)
#define TYPED WITH_LAYOUT(.data_types = (int[]){input_type, output_type, arithmetic})

static const plan no_settings = {.work_limit = SIZE_MAX};

static result create_and_make(int *handle, const request *asked) {
    TRY(handle_create(handle));
    plan *self = NULL;
    TRY(handle_acquire(*handle, &self));
    const result outcome = plan_make(self, asked, NULL);
    handle_release(self);
    if (outcome != RESULT_SUCCESS) {
        handle_destroy(*handle);
        *handle = 0;
    }
    return outcome;
}

result cufftPlan1d(int *handle, int nx, int type, int batch) {
    return handle_report_creation(__func__, create_and_make(handle, BASIC(batch, nx)));
}

result cufftPlan2d(int *handle, int nx, int ny, int type) {
    return handle_report_creation(__func__, create_and_make(handle, BASIC(1, nx, ny)));
}

result cufftPlan3d(int *handle, int nx, int ny, int nz, int type) {
    return handle_report_creation(__func__, create_and_make(handle, BASIC(1, nx, ny, nz)));
}

result cufftPlanMany(int *handle, LAYOUT_PARAMETERS(int)) {
    return handle_report_creation(__func__, create_and_make(handle, MANY));
}

result cufftEstimate1d(int nx, int type, int batch, size_t *bytes) {
    return report(__func__, plan_estimate(&no_settings, BASIC(batch, nx), bytes));
}

result cufftEstimate2d(int nx, int ny, int type, size_t *bytes) {
    return report(__func__, plan_estimate(&no_settings, BASIC(1, nx, ny), bytes));
}

result cufftEstimate3d(int nx, int ny, int nz, int type, size_t *bytes) {
    return report(__func__, plan_estimate(&no_settings, BASIC(1, nx, ny, nz), bytes));
}

result cufftEstimateMany(LAYOUT_PARAMETERS(int), size_t *bytes) {
    return report(__func__, plan_estimate(&no_settings, MANY, bytes));
}

result cufftMakePlan1d(int handle, int nx, int type, int batch, size_t *bytes) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, BASIC(batch, nx), bytes));
}

result cufftMakePlan2d(int handle, int nx, int ny, int type, size_t *bytes) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, BASIC(1, nx, ny), bytes));
}

result cufftMakePlan3d(int handle, int nx, int ny, int nz, int type, size_t *bytes) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, BASIC(1, nx, ny, nz), bytes));
}

result cufftMakePlanMany(int handle, LAYOUT_PARAMETERS(int), size_t *bytes) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, MANY, bytes));
}

result cufftMakePlanMany64(int handle, LAYOUT_PARAMETERS(long long), size_t *bytes) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, MANY, bytes));
}

result cufftXtMakePlanMany(int handle, TYPED_LAYOUT_PARAMETERS, size_t *bytes, int arithmetic) {
    RETURN_FROM_CALL(CALL_MAKING, handle, plan_make(self, TYPED, bytes));
}

/* With more than one axis in the batch, libcufftw does not fill their array. */
static result make_guru(plan *self, request asked, int batch_rank, const dimension *batch,
                        size_t *bytes) {
    if (batch_rank < 0 || batch_rank > 1) {
        return FAIL(RESULT_NOT_SUPPORTED,
                    "the batch has %d axes; merge them, or loop over all but one", batch_rank);
    }
    REQUIRE(batch || batch_rank == 0, "the batch's axis");
    asked.batch = batch_rank > 0 ? batch->length : 1;
    for (end which = INPUT; which <= OUTPUT && batch_rank > 0; which++) {
        asked.layout[which].distance = batch->stride[which];
    }
    return plan_make(self, &asked, bytes);
}

result cufftXtMakePlanGuru64(int handle, int rank, const dimension *axes, int batch_rank,
                             const dimension *batch, int input_type, int output_type,
                             int arithmetic, size_t *bytes) {
    const request asked = {
        .rank = rank, .axes = axes, .data_types = (int[]){input_type, output_type, arithmetic}};
    RETURN_FROM_CALL(CALL_MAKING, handle, make_guru(self, asked, batch_rank, batch, bytes));
}

result cufftGetSize1d(int handle, int nx, int type, int batch, size_t *bytes) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, BASIC(batch, nx), bytes));
}

result cufftGetSize2d(int handle, int nx, int ny, int type, size_t *bytes) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, BASIC(1, nx, ny), bytes));
}

result cufftGetSize3d(int handle, int nx, int ny, int nz, int type, size_t *bytes) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, BASIC(1, nx, ny, nz), bytes));
}

result cufftGetSizeMany(int handle, LAYOUT_PARAMETERS(int), size_t *bytes) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, MANY, bytes));
}

result cufftGetSizeMany64(int handle, LAYOUT_PARAMETERS(long long), size_t *bytes) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, MANY, bytes));
}

result cufftXtGetSizeMany(int handle, TYPED_LAYOUT_PARAMETERS, size_t *bytes, int arithmetic) {
    RETURN_WITH_PLAN(handle, plan_estimate(self, TYPED, bytes));
}
