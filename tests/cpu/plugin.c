/* A plugin that has the static library in it. */
#include "plugin.h"

surefft_status plugin_transform(const char *device, int64_t points, void *data, void *stream) {
    surefft_problem problem = surefft_describe(SUREFFT_COMPLEX, SUREFFT_F32, 1, &points,
                                               SUREFFT_IN_PLACE | SUREFFT_FORWARD_ONLY);
    problem.device = device;
    problem.threads = 4;
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = stream;
    const surefft_buffer buffer = surefft_wrap(data, (size_t)points * sizeof(float[2]));
    surefft_plan *plan = NULL;
    surefft_status status = surefft_plan_create(&problem, &plan);
    status = status ? status : surefft_forward(plan, &buffer, &buffer, &options);
    surefft_plan_destroy(plan);
    return status;
}
