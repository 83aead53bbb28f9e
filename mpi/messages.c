/* The messages between ranks, and those for the user. */
#include "base/status.h"
#include "plan.h"

#include <dlfcn.h>
#include <stdarg.h>

static surefft_status post(void *context, int tag, bool sends, char *data, int bytes, int peer) {
    sf_traffic *traffic = context;
    MPI_Comm communicator = traffic->ranks.communicator;
    MPI_Request *request = &traffic->requests[tag][traffic->posted[tag]++];
    return sends ? SF_MPI(MPI_Isend, data, bytes, MPI_BYTE, peer, tag, communicator, request)
                 : SF_MPI(MPI_Irecv, data, bytes, MPI_BYTE, peer, tag, communicator, request);
}

static surefft_status finish(void *context, int tag) {
    sf_traffic *traffic = context;
    const int count = traffic->posted[tag];
    traffic->posted[tag] = 0;
    return SF_MPI(MPI_Waitall, count, traffic->requests[tag], MPI_STATUSES_IGNORE);
}

static surefft_status agree(void *context, surefft_status own) {
    const sf_traffic *traffic = context;
    return sf_ranks_agree(&traffic->ranks, traffic->call, own);
}

/* Open MPI and MPICH both answer by this function, which is no part of the standard. */
static bool is_cuda_aware(void) {
    int (*query)(void) = NULL;
    *(void **)&query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return query && query();
}

sf_messenger sf_mpi_messenger(sf_traffic *traffic) {
    return (sf_messenger){.rank = traffic->ranks.rank,
                          .size = traffic->ranks.size,
                          .takes_device_memory = is_cuda_aware(),
                          .post = post,
                          .finish = finish,
                          .agree = agree,
                          .context = traffic};
}

/* This takes the place of base/status.c, so that messages go where surefft_last_error finds them.
 */
void sf_set_message(const char *format, ...) {
    char text[SF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    surefft_internal_services()->set_message(text);
}
