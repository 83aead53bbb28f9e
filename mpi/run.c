/* The collective entry points that use buffers. In a run or a copy, the share makes the ranks agree
 * twice: that all may start, and that all did their part. */
#include "api/structs.h"
#include "plan.h"

/* Notes which call the ranks are in, and returns this rank's share, or NULL for a NULL plan. */
static const surefft_plan *begin(const surefft_mpi_plan *plan, sf_call call) {
    if (plan) {
        ((surefft_mpi_plan *)plan->messenger.context)->call = call;
    }
    return plan ? plan->share : NULL;
}

surefft_status surefft_mpi_allocate(const surefft_mpi_plan *plan, surefft_side side,
                                    surefft_buffer *buffer) {
    SF_TRY(sf_require(plan, "plan"));
    const surefft_status own = surefft_allocate(plan->share, side, buffer);
    const surefft_status status = sf_ranks_agree(&plan->ranks, SF_CALL_ALLOCATE, own);
    if (status != SUREFFT_OK && own == SUREFFT_OK) {
        surefft_free(buffer);
    }
    return status;
}

surefft_status surefft_mpi_copy_in(const surefft_mpi_plan *plan, surefft_side side,
                                   const surefft_buffer *buffer, const void *packed,
                                   size_t packed_bytes) {
    return surefft_copy_in(begin(plan, SF_CALL_COPY_IN), side, buffer, packed, packed_bytes);
}

surefft_status surefft_mpi_copy_out(const surefft_mpi_plan *plan, surefft_side side,
                                    const surefft_buffer *buffer, void *packed,
                                    size_t packed_bytes) {
    return surefft_copy_out(begin(plan, SF_CALL_COPY_OUT), side, buffer, packed, packed_bytes);
}

surefft_status surefft_mpi_forward_with(surefft_mpi_plan *plan, const surefft_buffer *signal,
                                        const surefft_buffer *spectrum,
                                        const surefft_run_options *options) {
    return surefft_forward(begin(plan, SF_CALL_FORWARD), signal, spectrum, options);
}

surefft_status surefft_mpi_forward(surefft_mpi_plan *plan, const surefft_buffer *signal,
                                   const surefft_buffer *spectrum) {
    return surefft_mpi_forward_with(plan, signal, spectrum, NULL);
}

surefft_status surefft_mpi_inverse_with(surefft_mpi_plan *plan, const surefft_buffer *spectrum,
                                        const surefft_buffer *signal,
                                        const surefft_run_options *options) {
    return surefft_inverse(begin(plan, SF_CALL_INVERSE), spectrum, signal, options);
}

surefft_status surefft_mpi_inverse(surefft_mpi_plan *plan, const surefft_buffer *spectrum,
                                   const surefft_buffer *signal) {
    return surefft_mpi_inverse_with(plan, spectrum, signal, NULL);
}

surefft_status surefft_mpi_transform_filter(surefft_mpi_plan *plan, const surefft_buffer *filter,
                                            const surefft_buffer *spectrum) {
    return surefft_transform_filter(begin(plan, SF_CALL_TRANSFORM_FILTER), filter, spectrum, NULL);
}

surefft_status surefft_mpi_convolve_with(surefft_mpi_plan *plan, const surefft_buffer *signal,
                                         const surefft_buffer *spectrum,
                                         const surefft_buffer *result,
                                         const surefft_run_options *options) {
    return surefft_convolve(begin(plan, SF_CALL_CONVOLVE), signal, spectrum, result, options);
}

surefft_status surefft_mpi_convolve(surefft_mpi_plan *plan, const surefft_buffer *signal,
                                    const surefft_buffer *spectrum, const surefft_buffer *result) {
    return surefft_mpi_convolve_with(plan, signal, spectrum, result, NULL);
}
