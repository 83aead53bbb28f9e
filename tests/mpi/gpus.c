/* Ranks on GPUs, real or emulated, alone and beside ranks on the CPU. The problems are few and
 * alike, since the emulator compiles every new kernel. These need an even number of ranks. */
#include "trial.h"

#include <dlfcn.h>
#include <emulator.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char volume[] = "r2c:f32:11x11x10";

static void slabs_and_pencils(void) {
    trial_plan_and_run(test_problem("%s:inplace", volume), ranks_options(1, 0));
    trial_plan_and_run(test_problem("%s", volume), ranks_options(2, 1000));
    trial_plan_and_run(test_problem("%s:transposed", volume), ranks_options(2, 0));
    trial_plan_and_run(test_problem("c2c:f64:2x520:inplace:transposed:forward"),
                       ranks_options(1, 0));
}

static void beside_cpus(void) {
    surefft_problem problem = test_problem("%s:inplace", volume);
    problem.device = world_rank % 2 ? "cpu" : test_device();
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    EXPECT(strcmp(ranks_part(plan, SUREFFT_SIGNAL, 0).device, test_device()) == 0);
    EXPECT(strcmp(ranks_part(plan, SUREFFT_SIGNAL, 1).device, "cpu") == 0);
    trial_run(&problem, MPI_COMM_WORLD, plan);
    surefft_mpi_plan_destroy(plan);
}

static void gpus_are_taken_in_turn(void) {
    surefft_problem problem = test_problem("%s:inplace", volume);
    problem.device = "auto";
    surefft_mpi_plan *plan;
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    char wanted[32];
    snprintf(wanted, sizeof wanted, "cuda:%d", world_rank % surefft_gpu_count());
    EXPECT(strcmp(ranks_part(plan, SUREFFT_SIGNAL, world_rank).device, wanted) == 0);
    trial_run(&problem, MPI_COMM_WORLD, plan);

    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &data));
    const surefft_buffer host = surefft_wrap(ranks_allocate(data.bytes), data.bytes);
    const surefft_buffer *given = world_rank == 1 ? &host : &data;
    EXPECT_ERROR(surefft_mpi_forward(plan, given, given), SUREFFT_ERROR_POINTER, "MPI rank 1");
    free(host.data);
    surefft_free(&data);
    surefft_mpi_plan_destroy(plan);
}

/* Sizes at which pieces are many, and messages too long for MPI to buffer. */
static void large_volumes(void) {
    if (test_is_emulated()) {
        test_skip("too slow on the emulator");
        return;
    }
    trial_plan_and_run(test_problem("r2c:f32:107x64x45:inplace"), ranks_options(1, 200000));
    trial_plan_and_run(test_problem("c2c:f64:64x47x64:transposed"), ranks_options(2, 200000));
}

static surefft_status plan_and_transform(const surefft_problem *problem) {
    surefft_mpi_plan *plan;
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    surefft_status status = surefft_mpi_plan_create(problem, MPI_COMM_WORLD, NULL, &plan);
    status = status ? status : surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &data);
    status = status ? status : surefft_mpi_forward(plan, &data, &data);
    surefft_free(&data);
    surefft_mpi_plan_destroy(plan);
    return status;
}

#define FIND(library, name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static _Atomic int calls_left;

static int fail_when_due(const char *name) {
    (void)name;
    return --calls_left == 0 ? 999 : 0;
}

static void do_nothing(void) {
}

/* Driver calls on rank 1 fail in turn, from planning to the end of a run. */
static void a_gpu_fails_midway(void) {
    if (!test_is_emulated()) {
        test_skip("only the emulator can be made to fail");
        return;
    }
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    const surefft_problem problem = test_problem("%s:inplace:forward", volume);
    int failures = 0;
    const emulator_watcher watcher = {fail_when_due, do_nothing};
    for (int nth = 1, reached = 1; reached; nth += 3) {
        calls_left = nth;
        FIND(driver, emulator_watch)(world_rank == 1 ? &watcher : NULL);
        const surefft_status status = plan_and_transform(&problem);
        int seen[] = {(int)status, -(int)status, calls_left <= 0};
        FIND(driver, emulator_watch)(NULL);
        MPI_Allreduce(MPI_IN_PLACE, seen, 3, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        EXPECT_THAT(seen[0] == -seen[1], "call %d: the ranks differ in status", nth);
        EXPECT_THAT(!status || strstr(surefft_last_error(), "on MPI rank 1"), "call %d: %s", nth,
                    surefft_last_error());
        failures += status != SUREFFT_OK;
        reached = seen[2];
    }
    EXPECT_THAT(failures >= 20, "only %d calls failed", failures);
    trial_plan_and_run(problem, ranks_options(0, 0));
    /* Rank 1 may have lost the very calls that free its memory. */
    emulator_counters counters;
    FIND(driver, emulator_read_counters)(&counters);
    EXPECT(world_rank == 1 || counters.allocations == 0);
    dlclose(driver);
}

static const test_case tests[] = {
    {"slabs_and_pencils", slabs_and_pencils},           {"beside_cpus", beside_cpus},
    {"gpus_are_taken_in_turn", gpus_are_taken_in_turn}, {"large_volumes", large_volumes},
    {"a_gpu_fails_midway", a_gpu_fails_midway},
};
RANKS_MAIN(tests)
