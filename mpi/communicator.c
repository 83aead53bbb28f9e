/* Agreement among ranks, and each one's share of its machine. */
#include "plan.h"

#include <stdio.h>

surefft_status sf_mpi_status(int result, const char *function) {
    if (result == MPI_SUCCESS) {
        return SUREFFT_OK;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(result, text, &length);
    return SF_FAIL(SUREFFT_ERROR_DEVICE,
                   "%s failed: %s. The other ranks may not know; end the job with MPI_Abort",
                   function, text);
}

/* At any other time, MPI answers a call by ending the process. */
static surefft_status check_running(void) {
    int started = 0;
    int ended = 0;
    if (MPI_Initialized(&started) || MPI_Finalized(&ended) || !started || ended) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "MPI is not running; make this call between MPI_Init and MPI_Finalize");
    }
    return SUREFFT_OK;
}

surefft_status sf_ranks_join(MPI_Comm communicator, sf_ranks *ranks) {
    SF_TRY(check_running());
    if (communicator == MPI_COMM_NULL) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "communicator is MPI_COMM_NULL; plan only on the ranks that take part");
    }
    int has_two_groups;
    SF_TRY(SF_MPI(MPI_Comm_test_inter, communicator, &has_two_groups));
    if (has_two_groups) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "communicator has two groups; join them with MPI_Intercomm_merge");
    }
    ranks->communicator = communicator;
    SF_TRY(SF_MPI(MPI_Comm_rank, communicator, &ranks->rank));
    return SF_MPI(MPI_Comm_size, communicator, &ranks->size);
}

surefft_status sf_ranks_agree(const sf_ranks *ranks, sf_call call, surefft_status own) {
    static const char *const names[] = {"plan_create", "allocate", "copy_in",          "copy_out",
                                        "forward",     "inverse",  "transform_filter", "convolve"};
    SF_TRY(check_running());
    int least[] = {own ? ranks->rank : ranks->size, (int)call, -(int)call};
    SF_TRY(SF_MPI(MPI_Allreduce, MPI_IN_PLACE, least, SF_COUNT(least), MPI_INT, MPI_MIN,
                  ranks->communicator));
    if (least[1] != -least[2]) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "some MPI ranks called surefft_mpi_%s and others surefft_mpi_%s; make the "
                       "same calls in the same order on all",
                       names[least[1]], names[-least[2]]);
    }
    if (least[0] == ranks->size) {
        return SUREFFT_OK;
    }
    sf_outcome outcome = {.status = own};
    snprintf(outcome.message, sizeof outcome.message, "%s", surefft_last_error());
    SF_TRY(SF_MPI(MPI_Bcast, &outcome, sizeof outcome, MPI_BYTE, least[0], ranks->communicator));
    return SF_FAIL(outcome.status, "on MPI rank %d: %s", least[0], outcome.message);
}

/* A core that k ranks may run on counts 1/k for each, however mpirun has bound them. */
static surefft_status share_cores(MPI_Comm neighbours, int *cores) {
    cpu_set_t allowed;
    if (!surefft_internal_services()->process_cores(&allowed)) {
        CPU_ZERO(&allowed);
    }
    int users[CPU_SETSIZE];
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        users[core] = CPU_ISSET(core, &allowed) != 0;
    }
    SF_TRY(SF_MPI(MPI_Allreduce, MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, neighbours));
    double share = 1e-9; /* so that six thirds are not rounded down to one */
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        share += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0;
    }
    /* The library's own count is the lower one under a quota. */
    surefft_device_info cpu = SUREFFT_INIT(surefft_device_info);
    if (surefft_device_get_info("cpu", &cpu) == SUREFFT_OK &&
        cpu.processors < CPU_COUNT(&allowed)) {
        share = share * (double)cpu.processors / CPU_COUNT(&allowed);
    }
    *cores = share < 1 ? 1 : (int)share;
    return SUREFFT_OK;
}

surefft_status sf_ranks_share_machine(const sf_ranks *ranks, int *local_rank, int *cores) {
    MPI_Comm neighbours;
    SF_TRY(SF_MPI(MPI_Comm_split_type, ranks->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                  &neighbours));
    surefft_status status = SF_MPI(MPI_Comm_rank, neighbours, local_rank);
    status = status ? status : share_cores(neighbours, cores);
    MPI_Comm_free(&neighbours);
    return status;
}
