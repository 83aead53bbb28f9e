/* The scratch is allocated by the first run. A program that fills the GPU with one array runs only
 * in place, and scratch for the other placement would take the room of that array. */
#include "oversized.h"

#include "driver.h"

result oversized_examine(variant *made, surefft_problem problem) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    TRY(translate(surefft_plan_get_info(made->plan, &info), RESULT_INTERNAL_ERROR));
    made->oversized = info.held_bytes < info.table_bytes + info.scratch_bytes;
    if (!made->oversized) {
        return RESULT_SUCCESS;
    }
    surefft_device_info gpu = SUREFFT_INIT(surefft_device_info);
    TRY(translate(surefft_device_get_info(problem.device, &gpu), RESULT_INTERNAL_ERROR));
    if (info.table_bytes + info.scratch_bytes <= gpu.memory_bytes) {
        return RESULT_SUCCESS;
    }
    /* It can run only in pieces. With a limit, planning finds out whether those fit. */
    problem.memory_limit = gpu.memory_bytes;
    surefft_plan *in_pieces = NULL;
    TRY(translate(surefft_plan_create(&problem, &in_pieces), RESULT_INTERNAL_ERROR));
    surefft_plan_destroy(in_pieces);
    return RESULT_SUCCESS;
}

result oversized_prepare_run(variant *chosen, surefft_buffer *input, surefft_buffer *output,
                             surefft_run_options *options) {
    /* The last run may be using the scratch on another stream. A wait is short beside such runs. */
    const surefft_status status =
        chosen->late_scratch.data
            ? surefft_wait(chosen->plan)
            : surefft_allocate_bytes(chosen->plan, chosen->scratch_bytes, &chosen->late_scratch);
    if (status == SUREFFT_ERROR_MEMORY && driver_is_open_to_host(input->data) &&
        driver_is_open_to_host(output->data)) {
        input->memory = output->memory = SUREFFT_MEMORY_HOST;
        return RESULT_SUCCESS;
    }
    options->scratch = &chosen->late_scratch;
    return translate(status, RESULT_EXEC_FAILED);
}
