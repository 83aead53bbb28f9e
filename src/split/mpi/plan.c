/* The entry points that make, inspect and destroy plans. Whatever can fail on one rank alone is
 * followed by an agreement, before the next collective call. */
#include "split/mpi/plan.h"

#include "api/structs.h"
#include "base/integers.h"
#include "base/pages.h"
#include "base/status.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE_BYTES = 64,
    /* A smaller piece stays nearer the core; a larger one needs fewer rounds of messages. */
    THREAD_PIECE_BYTES = 1 << 20,
    /* What a message should carry to be worth its latency. */
    MESSAGE_BYTES = 64 << 10,
    /* Enough lines to fill vectors and cache lines. */
    PIECE_LINES = 32,
    /* Enough to fill a GPU. Three such buffers keep the workspace under 64 MiB. */
    LARGEST_PIECE_BYTES = 16 << 20
};

static bool is_dry(const surefft_mpi_plan *plan) {
    return plan->problem.flags & SUREFFT_DRY_RUN;
}

static int64_t default_threads(const sf_node *node) {
    const char *setting = getenv("OMP_NUM_THREADS");
    int64_t threads;
    return setting && sf_read_integer(&setting, &threads) && threads > 0 ? threads : node->cores;
}

static surefft_status open_device(surefft_mpi_plan *plan, const sf_node *node) {
    surefft_problem *problem = &plan->problem;
    surefft_problem idle = surefft_describe(SUREFFT_COMPLEX, problem->precision, 2,
                                            (int64_t[]){0, 1}, problem->flags & SUREFFT_DRY_RUN);
    idle.axis_count = idle.axes[0] = 1;
    idle.device = problem->device ? problem->device : "auto";
    if (strchr(idle.device, ',')) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the device \"%.100s\" is a list; start one rank for each device",
                       idle.device);
    }
    char turn[SF_DEVICE_NAME_BYTES];
    const int gpus = strcmp(idle.device, "auto") == 0 ? surefft_gpu_count() : 0;
    if (gpus > 0) {
        surefft_device_info found = SUREFFT_INIT(surefft_device_info);
        snprintf(turn, sizeof turn, "cuda:%d", node->rank % gpus);
        idle.device = surefft_device_get_info(turn, &found) == SUREFFT_OK ? turn : "auto";
    }
    SF_TRY(surefft_plan_create(&idle, &plan->device));
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    SF_TRY(surefft_plan_get_info(plan->device, &info));
    plan->devices = calloc((size_t)plan->ranks.size, sizeof *plan->devices);
    if (!plan->devices) {
        return SF_OUT_OF_MEMORY((size_t)plan->ranks.size * sizeof *plan->devices, "the plan");
    }
    problem->device = memcpy(plan->devices[plan->ranks.rank], info.device, sizeof info.device);
    problem->threads = problem->threads ? problem->threads : default_threads(node);
    problem->threads = sf_min(problem->threads, SF_MAX_THREADS);
    plan->gpu = strcmp(info.device, "cpu") != 0;
    return SUREFFT_OK;
}

static int64_t preferred_piece(const surefft_mpi_plan *plan) {
    const sf_mpi_route *route = &plan->route;
    const int64_t longest = sf_max(route->shape[0], route->shape[route->rank - 2]);
    int64_t bytes = plan->gpu ? LARGEST_PIECE_BYTES : THREAD_PIECE_BYTES * plan->problem.threads;
    bytes = sf_max(bytes, MESSAGE_BYTES * sf_max(route->grid[0], route->grid[1]));
    bytes = sf_max(bytes, PIECE_LINES * longest * route->complex_bytes);
    return sf_min(bytes, LARGEST_PIECE_BYTES);
}

/* Rounds are common to all ranks: the largest wish wins, within the smallest limit. */
static surefft_status agree_on_piece(surefft_mpi_plan *plan, size_t given) {
    const size_t limit = plan->problem.workspace_limit;
    const int64_t allowed = limit ? (int64_t)(limit / 8 + 1) : SF_MAX_BYTES;
    int64_t most[] = {preferred_piece(plan), -allowed};
    SF_TRY(SF_MPI(MPI_Allreduce, MPI_IN_PLACE, most, SF_COUNT(most), MPI_INT64_T, MPI_MAX,
                  plan->ranks.communicator));
    given = given < (size_t)SF_MAX_BYTES ? given : (size_t)SF_MAX_BYTES;
    plan->piece_bytes = given ? (int64_t)given : sf_min(most[0], -most[1]);
    return SUREFFT_OK;
}

static surefft_status plan_step(surefft_mpi_plan *plan, sf_direction direction, int index) {
    sf_mpi_step *step = &plan->route.steps[direction][index];
    /* Without an exchange, pieces serve only to keep a plane in the cache for its second axis. */
    const bool has_planes = !plan->gpu && __builtin_popcount(step->axes) > 1;
    if (step->remote[SF_FROM] || step->remote[SF_TO] || has_planes) {
        sf_step_cut(step, plan->route.complex_bytes, plan->piece_bytes);
    }
    if (step->place[SF_TO] == SF_PLACE_WORK) {
        plan->work.bytes = sf_route_block(&plan->route, SF_PLACE_WORK, plan->ranks.rank).bytes;
    }
    SF_TRY(sf_mpi_plan_exchanges(plan, direction, index));
    return sf_mpi_plan_transforms(plan, direction, index);
}

static size_t scratch_bytes(const surefft_mpi_plan *plan) {
    return plan->work.bytes + plan->piece.bytes + plan->scratch.bytes + plan->wire_bytes[0] +
           plan->wire_bytes[1];
}

static surefft_status allocate_on_device(const surefft_mpi_plan *plan, surefft_buffer *buffer) {
    buffer->size = sizeof *buffer;
    return surefft_allocate_bytes(plan->device, buffer->bytes, buffer);
}

static surefft_status allocate_workspace(surefft_mpi_plan *plan) {
    SF_TRY(allocate_on_device(plan, &plan->work));
    SF_TRY(allocate_on_device(plan, &plan->piece));
    SF_TRY(allocate_on_device(plan, &plan->scratch));
    for (int i = 0; i < SF_COUNT(plan->wire); i++) {
        plan->wire[i] = sf_pages_allocate(plan->wire_bytes[i], CACHE_LINE_BYTES);
        if (!plan->wire[i]) {
            return SF_OUT_OF_MEMORY(plan->wire_bytes[i], "messages");
        }
    }
    plan->requests = calloc(plan->request_count + 1, sizeof(MPI_Request));
    return plan->requests ? SUREFFT_OK
                          : SF_OUT_OF_MEMORY(plan->request_count * sizeof(MPI_Request), "messages");
}

static surefft_status prepare(surefft_mpi_plan *plan) {
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        for (int i = 0; sf_mpi_runs(plan, direction) && i < plan->route.count; i++) {
            SF_TRY(plan_step(plan, direction, i));
        }
    }
    const size_t limit = plan->problem.workspace_limit;
    const size_t needed = plan->table_bytes + scratch_bytes(plan);
    if (limit && needed > limit) {
        return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                       "the plan needs %zu bytes of workspace, but workspace_limit is %zu; raise "
                       "it, or %s",
                       needed, limit,
                       plan->work.bytes ? "plan in place and without SUREFFT_TRANSPOSED"
                                        : "lower piece_bytes");
    }
    SF_TRY(sf_text_create(sf_mpi_print, plan, &plan->text));
    return is_dry(plan) ? SUREFFT_OK : allocate_workspace(plan);
}

static surefft_status build(surefft_mpi_plan *plan, const surefft_mpi_options *options) {
    const sf_ranks *ranks = &plan->ranks;
    SF_TRY(sf_route_create(&plan->problem, ranks->size, options->grid, &plan->route));
    sf_node node;
    SF_TRY(sf_ranks_share_node(ranks, &node));
    SF_TRY(sf_ranks_agree(ranks, SF_CALL_CREATE, open_device(plan, &node)));
    SF_TRY(SF_MPI(MPI_Allgather, MPI_IN_PLACE, 0, MPI_CHAR, plan->devices, SF_DEVICE_NAME_BYTES,
                  MPI_CHAR, ranks->communicator));
    SF_TRY(agree_on_piece(plan, options->piece_bytes));
    return sf_ranks_agree(ranks, SF_CALL_CREATE, prepare(plan));
}

surefft_status surefft_mpi_plan_create(const surefft_problem *problem, MPI_Comm communicator,
                                       const surefft_mpi_options *options,
                                       surefft_mpi_plan **plan) {
    if (plan) {
        *plan = NULL;
    }
    sf_ranks ranks;
    SF_TRY(sf_ranks_join(communicator, &ranks));
    surefft_problem whole;
    surefft_mpi_options chosen;
    SF_TRY(sf_mpi_read_request(&ranks, problem, options, &whole, &chosen));

    surefft_mpi_plan *made = plan ? calloc(1, sizeof *made) : NULL;
    surefft_status status = sf_require(plan, "plan");
    status = status || made ? status : SF_OUT_OF_MEMORY(sizeof *made, "the plan");
    status = sf_ranks_agree(&ranks, SF_CALL_CREATE, status);
    /* So that our messages never meet the caller's. */
    status = status ? status : SF_MPI(MPI_Comm_dup, communicator, &ranks.communicator);
    if (status || !made) {
        free(made);
        return status;
    }
    made->ranks = ranks;
    made->problem = whole;
    status = build(made, &chosen);
    if (status == SUREFFT_OK) {
        *plan = made;
    } else {
        surefft_mpi_plan_destroy(made);
    }
    return status;
}

static void destroy_kit(sf_kit *kit) {
    for (int shape = 0; shape < SF_PIECE_SHAPES; shape++) {
        surefft_plan_destroy(kit->transforms[shape]);
    }
    free(kit->peers);
}

void surefft_mpi_plan_destroy(surefft_mpi_plan *plan) {
    if (!plan) {
        return;
    }
    /* Cleaning up after a failure must not replace its message. */
    char earlier[SF_MESSAGE_BYTES];
    snprintf(earlier, sizeof earlier, "%s", surefft_last_error());
    /* A destructor may well run after MPI_Finalize, which has freed the communicator. */
    int ended = 0;
    if (MPI_Finalized(&ended) == MPI_SUCCESS && !ended) {
        MPI_Comm_free(&plan->ranks.communicator);
    }
    for (int i = 0; i < SF_MAX_STEPS; i++) {
        destroy_kit(&plan->kits[SF_FORWARD][i]);
        destroy_kit(&plan->kits[SF_INVERSE][i]);
    }
    surefft_free(&plan->work);
    surefft_free(&plan->piece);
    surefft_free(&plan->scratch);
    surefft_plan_destroy(plan->device);
    free(plan->wire[0]);
    free(plan->wire[1]);
    free(plan->requests);
    free(plan->devices);
    free(plan->text);
    free(plan);
    sf_set_message("%s", earlier);
}

surefft_status surefft_mpi_plan_get_info(const surefft_mpi_plan *plan, surefft_plan_info *info) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_plan_info), "info", info));
    surefft_plan_info ours = {.table_bytes = plan->table_bytes,
                              .scratch_bytes = scratch_bytes(plan)};
    memcpy(ours.device, plan->devices[plan->ranks.rank], sizeof ours.device);
    sf_struct_write(SF_STRUCT(surefft_plan_info), info, &ours);
    return SUREFFT_OK;
}

const char *surefft_mpi_plan_text(const surefft_mpi_plan *plan) {
    return plan ? plan->text : "";
}

surefft_status sf_mpi_check_ready(const surefft_mpi_plan *plan) {
    return is_dry(plan) ? sf_refuse_dry_plan() : SUREFFT_OK;
}
