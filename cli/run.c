/* The arrays already have the plan's layouts, so every device works on them where they lie. */
#include "run.h"

#include "fold.h"
#include "progress.h"
#include "report.h"

bool run_plan(const request *asked, const job *work, surefft_plan **plan) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = asked->kind;
    problem.precision = work->spectrum.type.bytes == 2 * sizeof(float) ? SUREFFT_F32 : SUREFFT_F64;
    problem.norm = asked->norm;
    problem.device = asked->device;
    problem.flags = asked->inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY;
    problem.flags |= work->in_place      ? SUREFFT_IN_PLACE
                     : work->keeps_input ? 0U
                                         : SUREFFT_OVERWRITE_INPUT;
    problem.memory_limit = asked->memory_limit;
    return fold_axes(work, &problem) && succeeded(surefft_plan_create(&problem, plan));
}

static surefft_buffer host_buffer(const array *values) {
    surefft_buffer buffer = surefft_wrap(values->data, values->bytes);
    buffer.memory = SUREFFT_MEMORY_HOST;
    return buffer;
}

bool run_on_arrays(const surefft_plan *plan, bool inverse, const array *input,
                   const array *result) {
    if (result->bytes == 0) {
        return true;
    }
    const surefft_buffer from = host_buffer(input), to = host_buffer(result);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.progress = progress_set;
    progress_begin("transforming", 0);
    return succeeded((inverse ? surefft_inverse : surefft_forward)(plan, &from, &to, &options));
}
