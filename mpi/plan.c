/* The entry points that make, inspect and destroy plans. Whatever can fail on one rank alone is
 * followed by an agreement, before the next collective call. */
#include "plan.h"

#include "api/structs.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A smaller piece stays nearer the core; a larger one needs fewer rounds of messages. */
    THREAD_PIECE_BYTES = 1 << 20,
    /* This is enough to fill a GPU. Seven such buffers keep the workspace under 64 MiB. */
    LARGEST_PIECE_BYTES = 8 << 20
};

/* Gives the problem this rank's threads and device. `name` has room for the device's name. */
static surefft_status choose_device(int local_rank, int cores, surefft_problem *problem,
                                    char *name) {
    const char *given = problem->device ? problem->device : "auto";
    if (strchr(given, ',')) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the device \"%.100s\" is a list; start one rank for each device", given);
    }
    surefft_device_info found = SUREFFT_INIT(surefft_device_info);
    SF_TRY(surefft_device_get_info("cpu", &found));
    const int64_t usual = getenv("OMP_NUM_THREADS") ? found.processors : cores;
    problem->threads = problem->threads ? problem->threads : usual;
    if (strcmp(given, "auto") == 0) {
        const int gpus = surefft_gpu_count();
        snprintf(name, SF_DEVICE_NAME_BYTES, "cuda:%d", gpus > 0 ? local_rank % gpus : 0);
        const bool usable = gpus > 0 && surefft_device_get_info(name, &found) == SUREFFT_OK;
        problem->device = usable ? name : gpus > 0 ? "auto" : "cpu";
    }
    return SUREFFT_OK;
}

/* The largest piece that this rank allows. Tables and a work array may leave only a little of a
 * workspace limit for pieces, so those halve until a dry run keeps to it. */
static int64_t allowed_piece(sf_messenger messenger, surefft_problem problem) {
    const size_t limit = problem.workspace_limit;
    messenger.piece_bytes =
        limit ? sf_min((int64_t)(limit / 8 + 1), LARGEST_PIECE_BYTES) : LARGEST_PIECE_BYTES;
    problem.flags |= SUREFFT_DRY_RUN;
    for (; limit && messenger.piece_bytes > 1; messenger.piece_bytes /= 2) {
        surefft_plan *dry;
        const surefft_status status =
            surefft_internal_services()->create(&problem, &messenger, &dry);
        surefft_plan_destroy(dry);
        if (status != SUREFFT_ERROR_WORKSPACE_LIMIT) {
            break;
        }
    }
    return messenger.piece_bytes;
}

/* Rounds are common to all ranks: the largest wish wins, within the smallest limit. */
static surefft_status agree_on_pieces(surefft_mpi_plan *plan, const surefft_problem *problem,
                                      size_t given) {
    const bool on_cpu = problem->device && strcmp(problem->device, "cpu") == 0;
    int64_t most[] = {on_cpu ? THREAD_PIECE_BYTES * problem->threads : LARGEST_PIECE_BYTES,
                      given ? 0 : -allowed_piece(plan->messenger, *problem)};
    SF_TRY(SF_MPI(MPI_Allreduce, MPI_IN_PLACE, most, SF_COUNT(most), MPI_INT64_T, MPI_MAX,
                  plan->ranks.communicator));
    plan->messenger.piece_bytes = given < (size_t)SF_MAX_BYTES ? (int64_t)given : SF_MAX_BYTES;
    plan->messenger.preferred_bytes = most[0];
    plan->messenger.allowed_bytes = -most[1];
    return SUREFFT_OK;
}

static surefft_status create_share(surefft_mpi_plan *plan, const surefft_problem *problem) {
    SF_TRY(surefft_internal_services()->create(problem, &plan->messenger, &plan->share));
    const size_t count = (size_t)plan->messenger.most_messages + 1;
    if (count > INT32_MAX) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "piece_bytes is %zu, which takes more than 2^31 messages at once; raise it",
                       (size_t)plan->messenger.piece_bytes);
    }
    plan->requests[0] = calloc(2 * count, sizeof(MPI_Request));
    plan->devices = calloc((size_t)plan->messenger.size, sizeof *plan->devices);
    if (!plan->requests[0] || !plan->devices) {
        return SF_OUT_OF_MEMORY(2 * count * sizeof(MPI_Request), "messages");
    }
    plan->requests[1] = plan->requests[0] + count;
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    SF_TRY(surefft_plan_get_info(plan->share, &info));
    memcpy(plan->devices[plan->messenger.rank], info.device, sizeof info.device);
    return SUREFFT_OK;
}

static surefft_status build(surefft_mpi_plan *plan, surefft_problem problem, size_t piece_bytes) {
    const sf_ranks *ranks = &plan->ranks;
    plan->messenger = sf_mpi_messenger(plan);
    int local_rank;
    int cores;
    char name[SF_DEVICE_NAME_BYTES];
    SF_TRY(sf_ranks_share_machine(ranks, &local_rank, &cores));
    SF_TRY(sf_ranks_agree(ranks, SF_CALL_CREATE, choose_device(local_rank, cores, &problem, name)));
    SF_TRY(agree_on_pieces(plan, &problem, piece_bytes));
    SF_TRY(sf_ranks_agree(ranks, SF_CALL_CREATE, create_share(plan, &problem)));
    return SF_MPI(MPI_Allgather, MPI_IN_PLACE, 0, MPI_CHAR, plan->devices, SF_DEVICE_NAME_BYTES,
                  MPI_CHAR, ranks->communicator);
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
    status = build(made, whole, chosen.piece_bytes);
    if (status == SUREFFT_OK) {
        *plan = made;
    } else {
        surefft_mpi_plan_destroy(made);
    }
    return status;
}

void surefft_mpi_plan_destroy(surefft_mpi_plan *plan) {
    if (!plan) {
        return;
    }
    /* A destructor may well run after MPI_Finalize, which has freed the communicator. */
    int ended = 0;
    if (MPI_Finalized(&ended) == MPI_SUCCESS && !ended) {
        MPI_Comm_free(&plan->ranks.communicator);
    }
    surefft_plan_destroy(plan->share);
    free(plan->requests[0]);
    free(plan->devices);
    free(plan);
}

surefft_status surefft_mpi_plan_get_part(const surefft_mpi_plan *plan, surefft_side side, int rank,
                                         surefft_part *part) {
    SF_TRY(sf_require(plan, "plan"));
    if (rank < 0 || rank >= plan->messenger.size) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "rank is %d; it must be from 0 to %d", rank,
                       plan->messenger.size - 1);
    }
    return surefft_internal_services()->get_part(plan->share, side, rank, plan->devices[rank],
                                                 part);
}

surefft_status surefft_mpi_plan_get_info(const surefft_mpi_plan *plan, surefft_plan_info *info) {
    return surefft_plan_get_info(plan ? plan->share : NULL, info);
}

const char *surefft_mpi_plan_text(const surefft_mpi_plan *plan) {
    return surefft_plan_text(plan ? plan->share : NULL);
}
