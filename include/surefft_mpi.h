/* surefft over MPI: transforms and convolutions of arrays that are spread over ranks.
 *
 *     surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan);
 *     surefft_mpi_plan_get_part(plan, SUREFFT_SIGNAL, rank, &part);
 *     surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &data);
 *     surefft_mpi_forward(plan, &data, &data);
 *     surefft_mpi_plan_destroy(plan);
 *
 * Every rank must make the calls marked collective, in the same order and one at a time for a plan.
 * If one of these fails on any rank, all return the status of the lowest such rank, and have its
 * message in surefft_last_error(). Only a NULL plan, or a communicator that cannot be used, is
 * refused without telling the others. Link with -lsurefft_mpi -lsurefft. */
#ifndef SUREFFT_MPI_H
#define SUREFFT_MPI_H

#include "surefft.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct surefft_mpi_plan surefft_mpi_plan;

/* The same on every rank. */
typedef struct surefft_mpi_options {
    size_t size;
    /* The number of parts along axes 0 and 1 of the signal; rank r holds part (r / grid[1],
     * r % grid[1]). A zero is worked out: {0, 1} asks for slabs, and {0, 0} for the problem's own
     * grid, or if that is {0, 0} too, for the best way to cut it. */
    int32_t grid[2];
    /* About how much a rank gathers and transforms at a time; 0: what suits the devices. */
    size_t piece_bytes;
} surefft_mpi_options;

/* Collective. The problem describes the whole array, with any options but no strides. Ranks may
 * differ in device, threads and workspace_limit. The communicator's ranks on one machine take its
 * GPUs in turn if the device is "auto", and share its cores if threads is 0. `options` may be NULL.
 * On failure *plan is NULL. */
SUREFFT_CHECKED surefft_status surefft_mpi_plan_create(const surefft_problem *problem,
                                                       MPI_Comm communicator,
                                                       const surefft_mpi_options *options,
                                                       surefft_mpi_plan **plan);

/* Collective. NULL is allowed. */
SUREFFT_API void surefft_mpi_plan_destroy(surefft_mpi_plan *plan);

/* What any rank of the communicator holds. The spectrum is cut as the signal is, unless the problem
 * has SUREFFT_TRANSPOSED. Its indices are the signal's in either case: only the strides differ. */
SUREFFT_CHECKED surefft_status surefft_mpi_plan_get_part(const surefft_mpi_plan *plan,
                                                         surefft_side side, int rank,
                                                         surefft_part *part);

/* This rank's device and workspace. Scratch counts the host's buffers for messages too. */
SUREFFT_CHECKED surefft_status surefft_mpi_plan_get_info(const surefft_mpi_plan *plan,
                                                         surefft_plan_info *info);

/* What this rank runs and sends, for people to read. It lives as long as the plan. */
SUREFFT_API const char *surefft_mpi_plan_text(const surefft_mpi_plan *plan);

/* Collective. Allocates this rank's part on its device. Release it with surefft_free. */
SUREFFT_CHECKED surefft_status surefft_mpi_allocate(const surefft_mpi_plan *plan, surefft_side side,
                                                    surefft_buffer *buffer);

/* Collective. Copy between this rank's buffer and a packed row-major host array that has the shape
 * of its part. */
SUREFFT_CHECKED surefft_status surefft_mpi_copy_in(const surefft_mpi_plan *plan, surefft_side side,
                                                   const surefft_buffer *buffer, const void *packed,
                                                   size_t packed_bytes);
SUREFFT_CHECKED surefft_status surefft_mpi_copy_out(const surefft_mpi_plan *plan, surefft_side side,
                                                    const surefft_buffer *buffer, void *packed,
                                                    size_t packed_bytes);

/* Collective. They wait for earlier work on the device, and return when the transform is done. In
 * place, pass the same buffer twice. A run that is refused writes nothing on any rank. */
SUREFFT_CHECKED surefft_status surefft_mpi_forward(surefft_mpi_plan *plan,
                                                   const surefft_buffer *signal,
                                                   const surefft_buffer *spectrum);
SUREFFT_CHECKED surefft_status surefft_mpi_inverse(surefft_mpi_plan *plan,
                                                   const surefft_buffer *spectrum,
                                                   const surefft_buffer *signal);

/* Collective. They run a convolution's plan, as surefft_transform_filter and surefft_convolve do.
 */
SUREFFT_CHECKED surefft_status surefft_mpi_transform_filter(surefft_mpi_plan *plan,
                                                            const surefft_buffer *filter,
                                                            const surefft_buffer *spectrum);
SUREFFT_CHECKED surefft_status surefft_mpi_convolve(surefft_mpi_plan *plan,
                                                    const surefft_buffer *signal,
                                                    const surefft_buffer *spectrum,
                                                    const surefft_buffer *result);

/* Collective. They run a transform or a convolution with options, which give this rank's part of
 * each gate, and the data of this rank's callbacks. `options` may be NULL, and must have no
 * scratch. Its stream changes nothing, since a run waits for all the work on the device. */
SUREFFT_CHECKED surefft_status surefft_mpi_forward_with(surefft_mpi_plan *plan,
                                                        const surefft_buffer *signal,
                                                        const surefft_buffer *spectrum,
                                                        const surefft_run_options *options);
SUREFFT_CHECKED surefft_status surefft_mpi_inverse_with(surefft_mpi_plan *plan,
                                                        const surefft_buffer *spectrum,
                                                        const surefft_buffer *signal,
                                                        const surefft_run_options *options);
SUREFFT_CHECKED surefft_status surefft_mpi_convolve_with(surefft_mpi_plan *plan,
                                                         const surefft_buffer *signal,
                                                         const surefft_buffer *spectrum,
                                                         const surefft_buffer *result,
                                                         const surefft_run_options *options);

#ifdef __cplusplus
}
#endif

#endif
