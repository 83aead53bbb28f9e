/* A mistake on the last rank alone is the same error on all, writes nothing, and leaves the plan
 * usable. These need two ranks or more. */
#include "trial.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_last(void) {
    return world_rank == world_size - 1;
}

static bool blames_last(void) {
    char words[32];
    snprintf(words, sizeof words, "on MPI rank %d: ", world_size - 1);
    return strstr(surefft_last_error(), words);
}

#define EXPECT_BLAME(call, status, words)                                                          \
    (EXPECT_ERROR(call, status, words), EXPECT_THAT(blames_last(), "%s", surefft_last_error()))

static surefft_status create(surefft_problem problem, surefft_mpi_options options) {
    surefft_mpi_plan *plan = (surefft_mpi_plan *)&problem;
    const surefft_status status =
        surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan);
    if (EXPECT((status == SUREFFT_OK) == (plan != NULL))) {
        surefft_mpi_plan_destroy(plan);
    }
    return status;
}

static surefft_status create_with_last(const char *token) {
    return create(test_problem("%s", is_last() ? token : "r2c:f32:13x10x9"), ranks_options(0, 0));
}

static void ranks_disagree(void) {
    const char *const others[] = {"r2c:f32:13x10x8",           "c2c:f32:13x10x9",
                                  "r2c:f64:13x10x9",           "r2c:f32:13x90",
                                  "r2c:f32:13x10x9:inplace",   "r2c:f32:13x10x9:transposed",
                                  "r2c:f32:13x10x9:norm=ortho"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        EXPECT_BLAME(create_with_last(others[i]), SUREFFT_ERROR_ARGUMENT, others[i]);
    }
    surefft_problem problem = test_problem("13x10x9");
    EXPECT_BLAME(create(problem, ranks_options(is_last(), 0)), SUREFFT_ERROR_ARGUMENT, "{0, 1}");
    EXPECT_BLAME(create(problem, ranks_options(0, is_last())), SUREFFT_ERROR_ARGUMENT, "bytes 1)");
    problem.flags = is_last() ? SUREFFT_DRY_RUN : 0;
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT, "rank 0 has");
    EXPECT_OK(create_with_last("r2c:f32:13x10x9:axes=0,1,2:threads=2:limit=99999999"));
}

static void do_nothing(const surefft_elements *elements) {
    (void)elements;
}

static void callbacks_disagree(void) {
    surefft_callback code = SUREFFT_INIT(surefft_callback);
    code.function = do_nothing;
    surefft_problem problem = test_problem("r2c:f32:13x10x9");
    problem.store = is_last() ? &code : NULL;
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT, "a store callback");
    problem.store = &code;
    EXPECT_OK(create(problem, ranks_options(0, 0)));
    code.element_bytes = is_last() ? 2 : 4;
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT, "element_bytes 2");
    code.element_bytes = 0;
    code.source = "only for a GPU";
    code.function = is_last() ? NULL : do_nothing;
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT, "needs a function");
}

static void bad_problems(void) {
    EXPECT_BLAME(create_with_last("13x0x9"), SUREFFT_ERROR_ARGUMENT, "axis 1 has length 0");
    EXPECT_BLAME(create_with_last("4x4:signal=1,4"), SUREFFT_ERROR_ARGUMENT, "has strides");
    EXPECT_BLAME(create_with_last("4x4:imaginary=16,16"), SUREFFT_ERROR_ARGUMENT, "a planar side");
    EXPECT_BLAME(create_with_last("4x4:scratch"), SUREFFT_ERROR_ARGUMENT, "owns its scratch");
    EXPECT_BLAME(create_with_last("4000000x4000000x4000000"), SUREFFT_ERROR_TOO_LARGE, "2^56");
    EXPECT_BLAME(create_with_last("r2c:f32:13x10x9:limit=10"), SUREFFT_ERROR_WORKSPACE_LIMIT, "10");
    surefft_problem problem = test_problem("8x8");
    EXPECT_ERROR(create(problem, ranks_options(world_size, 0)), SUREFFT_ERROR_ARGUMENT, "in 2D");
    EXPECT_ERROR(create(test_problem("8x8x8"), ranks_options(5, 0)), SUREFFT_ERROR_ARGUMENT,
                 "grid");
    EXPECT_ERROR(create(problem, ranks_options(-1, 0)), SUREFFT_ERROR_ARGUMENT, "grid");
    problem.device = is_last() ? "cuda:99" : "cpu";
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_NO_DEVICE, NULL);
    problem.device = is_last() ? "cuda:0,cuda:1" : "cpu";
    EXPECT_BLAME(create(problem, ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT, "is a list");
}

static void bad_arguments(void) {
    const surefft_problem problem = test_problem("8x8");
    surefft_mpi_options options = ranks_options(0, 0);
    surefft_mpi_plan *plan;
    EXPECT_BLAME(surefft_mpi_plan_create(is_last() ? NULL : &problem, MPI_COMM_WORLD, NULL, &plan),
                 SUREFFT_ERROR_ARGUMENT, "problem is NULL");
    EXPECT_BLAME(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, is_last() ? NULL : &plan),
                 SUREFFT_ERROR_ARGUMENT, "plan is NULL");
    options.size = is_last() ? 0 : options.size;
    EXPECT_BLAME(create(problem, options), SUREFFT_ERROR_ARGUMENT, "surefft_mpi_options");
    EXPECT_ERROR(surefft_mpi_plan_create(&problem, MPI_COMM_NULL, NULL, &plan),
                 SUREFFT_ERROR_ARGUMENT, "MPI_COMM_NULL");
    EXPECT_ERROR(surefft_mpi_forward(NULL, NULL, NULL), SUREFFT_ERROR_ARGUMENT, "plan is NULL");
}

static void an_intercommunicator(void) {
    MPI_Comm group, both;
    MPI_Comm_split(MPI_COMM_WORLD, is_last(), 0, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, is_last() ? 0 : world_size - 1, 0, &both);
    const surefft_problem problem = test_problem("8x8");
    surefft_mpi_plan *plan;
    EXPECT_ERROR(surefft_mpi_plan_create(&problem, both, NULL, &plan), SUREFFT_ERROR_ARGUMENT,
                 "two groups");
    MPI_Comm_free(&both);
    MPI_Comm_free(&group);
}

typedef struct {
    surefft_problem problem;
    surefft_mpi_plan *plan;
    surefft_buffer signal, spectrum;
} job;

enum {
    FILLER = 0x3c
};

static job start_job(const char *token) {
    job j = {test_problem("%s", token), NULL, SUREFFT_INIT(surefft_buffer),
             SUREFFT_INIT(surefft_buffer)};
    EXPECT_OK(surefft_mpi_plan_create(&j.problem, MPI_COMM_WORLD, NULL, &j.plan));
    EXPECT_OK(surefft_mpi_allocate(j.plan, SUREFFT_SIGNAL, &j.signal));
    EXPECT_OK(surefft_mpi_allocate(j.plan, SUREFFT_SPECTRUM, &j.spectrum));
    memset(j.signal.data, FILLER, j.signal.bytes);
    memset(j.spectrum.data, FILLER, j.spectrum.bytes);
    return j;
}

static bool is_untouched(const surefft_buffer *buffer) {
    const char *bytes = buffer->data;
    return bytes[0] == FILLER && memcmp(bytes, bytes + 1, buffer->bytes - 1) == 0;
}

static void finish_job(job *j) {
    EXPECT(is_untouched(&j->signal) && is_untouched(&j->spectrum));
    trial_run(&j->problem, MPI_COMM_WORLD, j->plan);
    surefft_free(&j->signal);
    surefft_free(&j->spectrum);
    surefft_mpi_plan_destroy(j->plan);
}

static surefft_status forward_to(const job *j, surefft_buffer on_last) {
    return surefft_mpi_forward(j->plan, &j->signal, is_last() ? &on_last : &j->spectrum);
}

static void bad_buffers(void) {
    job j = start_job("c2c:f32:13x10x9");
    char *data = j.spectrum.data;
    const size_t bytes = j.spectrum.bytes;
    surefft_buffer changed = j.spectrum;
    EXPECT_BLAME(forward_to(&j, surefft_wrap(data, bytes - 1)), SUREFFT_ERROR_BUFFER_SIZE, "needs");
    EXPECT_BLAME(forward_to(&j, surefft_wrap(NULL, bytes)), SUREFFT_ERROR_POINTER, "allocate it");
    EXPECT_BLAME(forward_to(&j, surefft_wrap(data + 1, bytes)), SUREFFT_ERROR_POINTER, "align it");
    EXPECT_BLAME(forward_to(&j, j.signal), SUREFFT_ERROR_OVERLAP, "out of place");
    changed.offset = 8;
    EXPECT_BLAME(forward_to(&j, changed), SUREFFT_ERROR_BUFFER_SIZE, "the buffer has");
    changed.memory = SUREFFT_MEMORY_CUDA;
    EXPECT_BLAME(forward_to(&j, changed), SUREFFT_ERROR_POINTER, "GPU memory");
    EXPECT_BLAME(surefft_mpi_inverse(j.plan, is_last() ? NULL : &j.spectrum, &j.signal),
                 SUREFFT_ERROR_ARGUMENT, "spectrum is NULL");

    void *zeros = ranks_allocate(bytes);
    EXPECT_BLAME(surefft_mpi_copy_in(j.plan, SUREFFT_SIGNAL, &j.signal, zeros, bytes - is_last()),
                 SUREFFT_ERROR_BUFFER_SIZE, "packed_bytes");
    EXPECT_BLAME(surefft_mpi_copy_out(j.plan, SUREFFT_SPECTRUM, &j.spectrum,
                                      is_last() ? data : zeros, bytes),
                 SUREFFT_ERROR_OVERLAP, "packed overlaps");
    free(zeros);
    surefft_buffer extra = SUREFFT_INIT(surefft_buffer);
    EXPECT_BLAME(surefft_mpi_allocate(j.plan, (surefft_side)(is_last() ? 2 : 0), &extra),
                 SUREFFT_ERROR_ARGUMENT, "side is 2");
    EXPECT(!extra.data);
    finish_job(&j);

    j = start_job("r2c:f32:13x10x9:inplace");
    EXPECT_BLAME(surefft_mpi_forward(j.plan, &j.signal, is_last() ? &j.spectrum : &j.signal),
                 SUREFFT_ERROR_OVERLAP, "pass one buffer twice");
    finish_job(&j);
}

static void bad_options(void) {
    job j = start_job("c2c:f32:13x10x9");
    char room[64];
    const surefft_buffer extra = surefft_wrap(room, sizeof room);
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    const surefft_run_options *own = is_last() ? &options : NULL;
    options.scratch = &extra;
    EXPECT_BLAME(surefft_mpi_forward_with(j.plan, &j.signal, &j.spectrum, own),
                 SUREFFT_ERROR_ARGUMENT, "owns its scratch");
    options.scratch = NULL;
    options.load_data = &extra;
    EXPECT_BLAME(surefft_mpi_inverse_with(j.plan, &j.spectrum, &j.signal, own),
                 SUREFFT_ERROR_ARGUMENT, "no load callback");
    finish_job(&j);
}

static void wrong_calls(void) {
    job j = start_job("c2c:f32:13x10x9");
    EXPECT_ERROR(is_last() ? surefft_mpi_inverse(j.plan, &j.spectrum, &j.signal)
                           : surefft_mpi_forward(j.plan, &j.signal, &j.spectrum),
                 SUREFFT_ERROR_ARGUMENT, "surefft_mpi_forward and others surefft_mpi_inverse");
    surefft_part part = SUREFFT_INIT(surefft_part);
    EXPECT_ERROR(surefft_mpi_plan_get_part(j.plan, SUREFFT_SIGNAL, world_size, &part),
                 SUREFFT_ERROR_ARGUMENT, "rank is");
    finish_job(&j);

    j = start_job("c2c:f32:13x10x9:forward");
    EXPECT_ERROR(surefft_mpi_inverse(j.plan, &j.spectrum, &j.signal), SUREFFT_ERROR_ARGUMENT,
                 "SUREFFT_FORWARD_ONLY");
    surefft_problem problem = j.problem;
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_mpi_plan *dry;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &dry));
    EXPECT_ERROR(surefft_mpi_forward(dry, &j.signal, &j.spectrum), SUREFFT_ERROR_ARGUMENT,
                 "SUREFFT_DRY_RUN");
    surefft_mpi_plan_destroy(dry);
    finish_job(&j);
}

/* Only rank 0 holds the one plane. */
static void empty_ranks_need_no_buffer(void) {
    const surefft_problem problem = test_problem("c2c:f32:1x8x8:inplace");
    const surefft_mpi_options slabs = ranks_options(1, 0);
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &slabs, &plan));
    float impulse[8 * 8][2] = {{1}};
    const surefft_buffer data =
        world_rank == 0 ? surefft_wrap(impulse, sizeof impulse) : surefft_wrap(NULL, 0);
    EXPECT_OK(surefft_mpi_forward(plan, &data, &data));
    EXPECT(impulse[63][0] == (world_rank == 0));
    surefft_mpi_plan_destroy(plan);
}

/* This definition stands in front of the library's, for libsurefft_mpi too. */
static const char *other_release;

const char *surefft_version(void) {
    const char *(*own)(void) = NULL;
    *(void **)&own = dlsym(RTLD_NEXT, "surefft_version");
    return other_release ? other_release : own();
}

static void libraries_of_two_releases(void) {
    other_release = is_last() ? "99.0.0" : NULL;
    EXPECT_BLAME(create(test_problem("c2c:f32:8x8"), ranks_options(0, 0)), SUREFFT_ERROR_ARGUMENT,
                 "libsurefft is 99.0.0");
    other_release = NULL;
}

static const test_case tests[] = {
    {"libraries_of_two_releases", libraries_of_two_releases},
    {"ranks_disagree", ranks_disagree},
    {"callbacks_disagree", callbacks_disagree},
    {"bad_problems", bad_problems},
    {"bad_arguments", bad_arguments},
    {"an_intercommunicator", an_intercommunicator},
    {"bad_buffers", bad_buffers},
    {"bad_options", bad_options},
    {"wrong_calls", wrong_calls},
    {"empty_ranks_need_no_buffer", empty_ranks_need_no_buffer},
};
RANKS_MAIN(tests)
