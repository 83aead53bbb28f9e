/* The arrays already have the plan's layouts, so the CPU works on them directly, and a GPU needs
 * one plain copy each way. */
#include "run.h"

#include "fold.h"
#include "report.h"

#include <string.h>

bool run_plan(const request *asked, const job *work, surefft_plan **plan) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = asked->kind;
    problem.precision = work->spectrum.type.bytes == 2 * sizeof(float) ? SUREFFT_F32 : SUREFFT_F64;
    problem.norm = asked->norm;
    problem.device = asked->device;
    problem.flags = asked->inverse ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY;
    problem.flags |= work->in_place ? SUREFFT_IN_PLACE : SUREFFT_OVERWRITE_INPUT;
    return fold_axes(work, &problem) && succeeded(surefft_plan_create(&problem, plan));
}

static surefft_buffer host_buffer(const array *values) {
    surefft_buffer buffer = surefft_wrap(values->data, values->bytes);
    buffer.memory = SUREFFT_MEMORY_HOST;
    return buffer;
}

static bool run_on_buffers(const surefft_plan *plan, bool inverse, const surefft_buffer *from,
                           const surefft_buffer *to) {
    return succeeded(inverse ? surefft_inverse(plan, from, to, NULL)
                             : surefft_forward(plan, from, to, NULL));
}

static bool run_through_gpu(const surefft_plan *plan, bool inverse, const surefft_buffer *input,
                            const surefft_buffer *result) {
    const bool in_place = input->data == result->data;
    surefft_buffer from = SUREFFT_INIT(surefft_buffer);
    surefft_buffer second = SUREFFT_INIT(surefft_buffer);
    const surefft_buffer *to = in_place ? &from : &second;
    const bool done =
        succeeded(surefft_allocate_bytes(plan, input->bytes, &from)) &&
        (in_place || succeeded(surefft_allocate_bytes(plan, result->bytes, &second))) &&
        succeeded(surefft_copy_bytes(plan, &from, input)) &&
        run_on_buffers(plan, inverse, &from, to) && succeeded(surefft_copy_bytes(plan, result, to));
    surefft_free(&from);
    surefft_free(&second);
    return done;
}

bool run_on_arrays(const surefft_plan *plan, bool inverse, const array *input,
                   const array *result) {
    if (result->bytes == 0) {
        return true;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (!succeeded(surefft_plan_get_info(plan, &info))) {
        return false;
    }
    const surefft_buffer from = host_buffer(input), to = host_buffer(result);
    return strcmp(info.device, "cpu") == 0 ? run_on_buffers(plan, inverse, &from, &to)
                                           : run_through_gpu(plan, inverse, &from, &to);
}
