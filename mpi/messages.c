/* The messages between ranks, and those for the user. */
#include "plan.h"

#include <dlfcn.h>
#include <stdarg.h>

static surefft_status post(void *context, int tag, bool sends, char *data, int bytes, int peer) {
    surefft_mpi_plan *plan = context;
    MPI_Comm communicator = plan->ranks.communicator;
    MPI_Request *request = &plan->requests[tag][plan->posted[tag]++];
    return sends ? SF_MPI(MPI_Isend, data, bytes, MPI_BYTE, peer, tag, communicator, request)
                 : SF_MPI(MPI_Irecv, data, bytes, MPI_BYTE, peer, tag, communicator, request);
}

static surefft_status finish(void *context, int tag) {
    surefft_mpi_plan *plan = context;
    const int count = plan->posted[tag];
    plan->posted[tag] = 0;
    return SF_MPI(MPI_Waitall, count, plan->requests[tag], MPI_STATUSES_IGNORE);
}

static surefft_status agree(void *context, surefft_status own) {
    const surefft_mpi_plan *plan = context;
    return sf_ranks_agree(&plan->ranks, plan->call, own);
}

/* Open MPI and MPICH both answer by this function, which is no part of the standard. */
static bool is_cuda_aware(void) {
    int (*query)(void) = NULL;
    *(void **)&query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return query && query();
}

sf_messenger sf_mpi_messenger(surefft_mpi_plan *plan) {
    return (sf_messenger){.rank = plan->ranks.rank,
                          .size = plan->ranks.size,
                          .takes_device_memory = is_cuda_aware(),
                          .post = post,
                          .finish = finish,
                          .agree = agree,
                          .context = plan};
}

/* This replaces the function in base/status.c, so that surefft_last_error finds the message. */
void sf_set_message(const char *format, ...) {
    char text[SF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    surefft_internal_services()->set_message(text);
}
