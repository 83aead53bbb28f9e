/* Calls before MPI_Init and after MPI_Finalize are errors, where MPI would end the process. */
#include "test.h"

#include <surefft_mpi.h>

#define EXPECT_NOT_RUNNING(call) EXPECT_ERROR(call, SUREFFT_ERROR_ARGUMENT, "MPI is not running")

static void outside_the_life_of_mpi(void) {
    const surefft_problem problem = test_problem("c2c:f32:4x4:inplace");
    surefft_mpi_plan *plan = NULL;
    EXPECT_NOT_RUNNING(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    MPI_Init(NULL, NULL);
    EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
    MPI_Finalize();

    float values[32] = {3};
    float packed[32] = {0};
    const surefft_buffer data = surefft_wrap(values, sizeof values);
    surefft_buffer extra = SUREFFT_INIT(surefft_buffer);
    EXPECT_NOT_RUNNING(surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &extra));
    EXPECT_NOT_RUNNING(surefft_mpi_copy_in(plan, SUREFFT_SIGNAL, &data, packed, sizeof packed));
    EXPECT_NOT_RUNNING(surefft_mpi_copy_out(plan, SUREFFT_SIGNAL, &data, packed, sizeof packed));
    EXPECT_NOT_RUNNING(surefft_mpi_forward(plan, &data, &data));
    EXPECT_NOT_RUNNING(surefft_mpi_inverse(plan, &data, &data));
    EXPECT(!extra.data && values[0] == 3 && values[2] == 0 && packed[0] == 0);
    surefft_mpi_plan_destroy(plan);
    EXPECT_NOT_RUNNING(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));
}

static const test_case tests[] = {
    {"outside_the_life_of_mpi", outside_the_life_of_mpi},
};

TEST_MAIN(tests)
