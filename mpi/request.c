/* What a caller asks for: whether it can be done over ranks, and whether all ranks ask the same. */
#include "api/structs.h"
#include "plan.h"

#include <stdarg.h>
#include <string.h>

#define SF_FIRST_surefft_mpi_options SF_SIZE_UP_TO(surefft_mpi_options, piece_bytes)

static const char *const callback_names[] = {"load", "store"};

static surefft_status check_layout(const surefft_problem *problem) {
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_AFTER; side++) {
        if (surefft_internal_services()->is_strided(problem, side)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "the problem has strides, but over MPI the plan lays out each part; "
                           "clear them, and ask surefft_mpi_plan_get_part");
        }
    }
    if (problem->signal_imaginary_offset || problem->spectrum_imaginary_offset) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the problem has a planar side, but over MPI the plan lays out each part; "
                       "clear its imaginary offset");
    }
    if (problem->flags & SUREFFT_CALLER_SCRATCH) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "flags has SUREFFT_CALLER_SCRATCH, but an MPI plan owns its scratch; clear "
                       "it, and set workspace_limit to bound the scratch");
    }
    return SUREFFT_OK;
}

/* Reads the load and the store callback. One that the problem lacks comes out as zeros. */
static surefft_status read_callbacks(const surefft_problem *problem, surefft_callback code[2]) {
    const surefft_callback *const given[] = {problem->load, problem->store};
    for (int end = 0; end < 2; end++) {
        code[end] = (surefft_callback){0};
        SF_TRY(given[end] ? sf_struct_read(SF_STRUCT(surefft_callback), callback_names[end],
                                           given[end], &code[end])
                          : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

static bool is_only_for_gpus(const surefft_callback *code) {
    return !code->function && (code->source || code->lto_ir);
}

/* What a single device would refuse is refused in the same words. */
static surefft_status check_whole(surefft_problem whole) {
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    surefft_callback code[2];
    SF_TRY(read_callbacks(&whole, code));
    whole.device = is_only_for_gpus(&code[0]) || is_only_for_gpus(&code[1]) ? "sm_90" : "cpu";
    whole.workspace_limit = 0;
    whole.grid[0] = whole.grid[1] = 0;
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
    SF_TRY(check_layout(problem));
    if (options->grid[0] || options->grid[1]) {
        memcpy(problem->grid, options->grid, sizeof problem->grid);
    }
    /* Ranks may list the same axes in different ways. */
    bool all_in_order = sf_listed_count(problem) == problem->rank;
    for (int i = 0; i < problem->axis_count; i++) {
        problem->axes[i] = sf_listed_axis(problem, i);
        all_in_order &= problem->axes[i] == i;
    }
    if (all_in_order) {
        problem->axis_count = 0;
        memset(problem->axes, 0, sizeof problem->axes);
    }
    return SUREFFT_OK;
}

typedef struct {
    char text[SUREFFT_TOKEN_BYTES + 320];
} summary;

__attribute__((format(printf, 2, 3))) static void append(summary *result, const char *format, ...) {
    const size_t used = strlen(result->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->text + used, sizeof result->text - used, format, arguments);
    va_end(arguments);
}

/* All that the ranks must have in common, in words that a message can quote. */
static surefft_status summarise(surefft_problem problem, const surefft_mpi_options *options,
                                summary *result) {
    char token[SUREFFT_TOKEN_BYTES];
    const int32_t grid[] = {problem.grid[0], problem.grid[1]};
    problem.threads = problem.grid[0] = problem.grid[1] = 0;
    problem.workspace_limit = 0;
    SF_TRY(surefft_token_format(&problem, token, sizeof token));
    append(result, "%s (flags 0x%x, grid {%d, %d}, piece_bytes %zu)", token, problem.flags, grid[0],
           grid[1], options->piece_bytes);
    double sum = 0;
    for (size_t i = 0; i < problem.window_count; i++) {
        sum += problem.window_values[i] * (double)(i + 1);
    }
    if (problem.window_count > 0) {
        append(result, " with a window whose checksum is %.9g", sum);
    }
    /* Only the code of a callback may differ, since the ranks may have different devices. */
    surefft_callback code[2];
    SF_TRY(read_callbacks(&problem, code));
    for (int end = 0; end < 2; end++) {
        if (code[end].size > 0) {
            append(result, " with a %s callback (element_bytes %zu, flags 0x%x)",
                   callback_names[end], code[end].element_bytes, code[end].flags);
        }
    }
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
