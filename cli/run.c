/* The arrays already have the plan's layouts, so nothing is rearranged on the host. */
#include "run.h"

#include "fold.h"
#include "progress.h"
#include "report.h"
#include "staging.h"
#include "window.h"

#include <stdlib.h>
#include <string.h>

bool run_plan(const request *asked, const job *work, surefft_plan **plan) {
    if (asked->frame && asked->device && strchr(asked->device, ',')) {
        return FAIL("frames are transformed on one device, but --device is a list; name one");
    }
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = asked->kind;
    problem.precision = element_precision(work->signal.type);
    problem.norm = asked->norm;
    problem.device = asked->device;
    problem.flags = asked->flags | (asked->inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY);
    problem.flags |= work->in_place                      ? SUREFFT_IN_PLACE
                     : work->keeps_input || asked->frame ? 0U
                                                         : SUREFFT_OVERWRITE_INPUT;
    /* Any limit tells a GPU plan that it is for host arrays. */
    problem.memory_limit = work->fused ? 0 : asked->memory_limit;
    double *weights = NULL;
    const bool planned = fold_axes(work, &problem) &&
                         window_describe(asked, work, &problem, &weights) &&
                         succeeded(surefft_plan_create(&problem, plan));
    free(weights);
    return planned;
}

static bool run_staged(staging *buffers, const request *asked, job *work) {
    const surefft_side from = asked->inverse ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL;
    const surefft_side to = asked->inverse ? SUREFFT_SIGNAL : SUREFFT_SPECTRUM;
    if (!staging_check_limit(buffers, work->in_place, asked->memory_limit) ||
        !staging_put(buffers, from, job_input(asked, work))) {
        return false;
    }
    if (work->in_place) {
        buffers->sides[to] = buffers->sides[from];
    } else if (!staging_reserve(buffers, to, job_result(asked, work))) {
        return false;
    }
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.progress = progress_set;
    return succeeded((asked->inverse ? surefft_inverse : surefft_forward)(
               buffers->plan, &buffers->sides[from], &buffers->sides[to], &options)) &&
           staging_take(buffers, to, job_result(asked, work));
}

bool run_on_arrays(const surefft_plan *plan, const request *asked, job *work) {
    if (job_result(asked, work)->bytes == 0) {
        return true;
    }
    progress_begin("transforming", 0);
    staging buffers;
    const bool done =
        staging_open(plan, work->fused, &buffers) && run_staged(&buffers, asked, work);
    staging_close(&buffers);
    return done;
}
