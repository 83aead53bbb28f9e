/* What a caller asks for: whether it can be done over ranks, and whether all ranks ask the same. */
#include "api/structs.h"
#include "base/status.h"
#include "problem/problem.h"
#include "split/mpi/plan.h"

#include <string.h>

#define SF_FIRST_surefft_mpi_options SF_SIZE_UP_TO(surefft_mpi_options, piece_bytes)

static surefft_status check_axes(const surefft_problem *problem) {
    bool in_order = problem->axis_count == 0 || problem->axis_count == problem->rank;
    for (int i = 0; i < problem->axis_count; i++) {
        in_order &= problem->axes[i] == i || problem->axes[i] == i - problem->rank;
    }
    if (problem->rank < 2 || problem->rank > 3 || !in_order) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the array has %d axes and axis_count is %d; over MPI, transform every axis "
                       "of 2 or 3, in order. For a batch, give each rank a plan of its own",
                       problem->rank, problem->axis_count);
    }
    return SUREFFT_OK;
}

static surefft_status check_layout(const surefft_problem *problem) {
    if (sf_fused_option(problem)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the problem has %s, but an MPI plan is a bare transform in f32 or f64; "
                       "leave that out",
                       sf_fused_option(problem));
    }
    if (problem->flags & (SUREFFT_SIGNAL_STRIDED | SUREFFT_SPECTRUM_STRIDED) ||
        sf_any_is_set(problem->signal_strides, problem->rank) ||
        sf_any_is_set(problem->spectrum_strides, problem->rank)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the problem has strides, but over MPI the plan lays out each part; clear "
                       "them, and ask surefft_mpi_plan_get_part");
    }
    if (problem->flags & SUREFFT_CALLER_SCRATCH) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has SUREFFT_CALLER_SCRATCH, but an MPI plan owns its scratch; clear "
                       "it, and set workspace_limit to bound the scratch");
    }
    return SUREFFT_OK;
}

/* What a single device would refuse is refused in the same words. */
static surefft_status check_whole(surefft_problem whole) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    whole.device = "cpu";
    whole.workspace_limit = 0;
    whole.flags &= ~(uint32_t)SUREFFT_TRANSPOSED;
    return surefft_workspace(&whole, &info);
}

static surefft_status read_own(const surefft_problem *given_problem,
                               const surefft_mpi_options *given_options, surefft_problem *problem,
                               surefft_mpi_options *options) {
    if (strcmp(surefft_version(), SF_VERSION) != 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "libsurefft_mpi is " SF_VERSION ", but libsurefft is %s; install both from "
                       "one release",
                       surefft_version());
    }
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_problem), "problem", given_problem, problem));
    *options = (surefft_mpi_options)SUREFFT_INIT(surefft_mpi_options);
    if (given_options) {
        SF_TRY(sf_struct_read(SF_STRUCT(surefft_mpi_options), "options", given_options, options));
    }
    problem->size = sizeof *problem;
    SF_TRY(check_whole(*problem));
    SF_TRY(check_axes(problem));
    SF_TRY(check_layout(problem));
    problem->axis_count = 0;
    memset(problem->axes, 0, sizeof problem->axes);
    return SUREFFT_OK;
}

typedef struct {
    char text[SUREFFT_TOKEN_BYTES + 128];
} summary;

/* All that the ranks must have in common, in words that a message can quote. */
static surefft_status summarise(surefft_problem problem, const surefft_mpi_options *options,
                                summary *result) {
    char token[SUREFFT_TOKEN_BYTES];
    problem.threads = 0;
    problem.workspace_limit = 0;
    SF_TRY(surefft_token_format(&problem, token, sizeof token));
    snprintf(result->text, sizeof result->text, "%s (flags 0x%x, grid {%d, %d}, piece_bytes %zu)",
             token, problem.flags, options->grid[0], options->grid[1], options->piece_bytes);
    return SUREFFT_OK;
}

surefft_status sf_mpi_read_request(const sf_ranks *ranks, const surefft_problem *given_problem,
                                   const surefft_mpi_options *given_options,
                                   surefft_problem *problem, surefft_mpi_options *options) {
    summary own = {""};
    surefft_status status = read_own(given_problem, given_options, problem, options);
    status = status ? status : summarise(*problem, options, &own);
    SF_TRY(sf_ranks_agree(ranks, SF_CALL_CREATE, status));

    summary first = own;
    SF_TRY(SF_MPI(MPI_Bcast, first.text, sizeof first.text, MPI_CHAR, 0, ranks->communicator));
    if (strcmp(own.text, first.text) != 0) {
        status = SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                         "the problem is %.400s, but rank 0 has %.400s; describe the whole array, "
                         "the same on every rank",
                         own.text, first.text);
    }
    return sf_ranks_agree(ranks, SF_CALL_CREATE, status);
}
