/* The arrays already have the plan's layouts, so nothing is rearranged on the host. */
#include "run.h"

#include "fold.h"
#include "progress.h"
#include "report.h"
#include "window.h"

#include <stdlib.h>

surefft_buffer run_buffer(const array *values) {
    surefft_buffer buffer = surefft_wrap(values->data, values->bytes);
    buffer.memory = SUREFFT_MEMORY_HOST;
    return buffer;
}

bool run_plan(const request *asked, const job *work, surefft_plan **plan) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = work->signal.type.kind == 'c' ? SUREFFT_COMPLEX : SUREFFT_REAL;
    problem.precision = element_precision(work->signal.type);
    problem.norm = asked->norm;
    problem.device = asked->device;
    problem.flags = asked->flags | (asked->inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
    problem.flags |= SUREFFT_COMPILE_IN_BACKGROUND; /* the one run waits if that is quicker */
    problem.flags |= work->in_place                      ? SUREFFT_IN_PLACE
                     : work->keeps_input || asked->frame ? 0U
                                                         : SUREFFT_OVERWRITE_INPUT;
    /* Any limit tells a GPU plan that it is for host arrays. */
    problem.memory_limit = asked->memory_limit;
    double *weights = NULL;
    const bool planned = window_describe(asked, work, &problem, &weights) &&
                         fold_axes(work, &problem) &&
                         succeeded(surefft_plan_create(&problem, plan));
    free(weights);
    return planned;
}

bool run_on_arrays(const surefft_plan *plan, const request *asked, job *work) {
    if (job_result(asked, work)->bytes == 0) {
        return true;
    }
    progress_begin("transforming", 0);
    const surefft_buffer input = run_buffer(job_input(asked, work));
    const surefft_buffer result = run_buffer(job_result(asked, work));
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.progress = progress_set;
    return succeeded((asked->inverse ? surefft_inverse : surefft_forward)(
        plan, &input, work->in_place ? &input : &result, &options));
}
