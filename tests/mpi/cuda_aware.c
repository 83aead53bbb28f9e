/* An MPI that says it is CUDA-aware is given the GPU's own memory. This program stands in front of
 * an ordinary MPI as such a one: it moves each message through the host by itself. */
#include "cuda_calls.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_MESSAGES = 256
};

static struct {
    MPI_Request *request;
    void *on_host, *destination;
    size_t bytes;
} messages[MOST_MESSAGES];

static void *stream;
static int message_count;

__attribute__((visibility("default"))) int MPIX_Query_cuda_support(void) {
    return 1;
}

static void copy(void *to, const void *from, size_t bytes) {
    CUDA(cuMemcpyAsync, to, from, bytes, stream);
    CUDA(cuStreamSynchronize, stream);
}

/* The library's own check for the CPU tells whether a pointer is the GPU's. */
static bool is_on_gpu(const void *data) {
    surefft_problem problem = test_problem("1");
    problem.device = "cpu";
    surefft_plan *plan = NULL;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    const surefft_buffer to = surefft_wrap(&(char){0}, 1);
    const surefft_buffer from = surefft_wrap((void *)data, 1);
    const bool refused = surefft_copy_bytes(plan, &to, &from) == SUREFFT_ERROR_POINTER;
    surefft_plan_destroy(plan);
    return refused;
}

static void *stage(const void *data, int bytes, MPI_Request *request, bool sends) {
    EXPECT(is_on_gpu(data));
    int free_place = 0;
    while (free_place < MOST_MESSAGES - 1 && messages[free_place].request) {
        free_place++;
    }
    void *on_host = ranks_allocate((size_t)bytes);
    if (sends) {
        copy(on_host, data, (size_t)bytes);
    }
    messages[free_place].request = request;
    messages[free_place].on_host = on_host;
    messages[free_place].destination = sends ? NULL : (void *)data;
    messages[free_place].bytes = (size_t)bytes;
    message_count++;
    return on_host;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return PMPI_Isend(stage(buf, count, request, true), count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return PMPI_Irecv(stage(buf, count, request, false), count, datatype, source, tag, comm,
                      request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses) {
    const int result = PMPI_Waitall(count, array_of_requests, array_of_statuses);
    for (int i = 0; i < MOST_MESSAGES; i++) {
        if (messages[i].request >= array_of_requests &&
            messages[i].request < array_of_requests + count) {
            if (messages[i].destination) {
                copy(messages[i].destination, messages[i].on_host, messages[i].bytes);
            }
            free(messages[i].on_host);
            messages[i].request = NULL;
        }
    }
    return result;
}

static void messages_lie_on_the_gpu(void) {
    use_primary_context();
    stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    trial_plan_and_run(test_problem("r2c:f32:11x11x10:inplace"), ranks_options(1, 0));
    trial_plan_and_run(test_problem("r2c:f32:11x11x10"), ranks_options(2, 1000));
    EXPECT(message_count > 0);
    CUDA(cuStreamDestroy, stream);
}

static const test_case tests[] = {{"messages_lie_on_the_gpu", messages_lie_on_the_gpu}};
RANKS_MAIN(tests)
