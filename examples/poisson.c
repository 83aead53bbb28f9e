/* Solves Poisson's equation, laplacian u = f, in a periodic cube of side 2 pi, over MPI ranks.
 * Each Fourier mode of u is that of f divided by -|k|^2. The answer is checked against
 * u = sin(x) exp(cos 2y + sin z). Usage: mpirun -n 4 surefft-poisson [auto | cpu | cuda:N] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <surefft_mpi.h>

static const int64_t shape[3] = {37, 70, 45};

/* A collective call fails on every rank or on none, so all can leave together. */
static void require(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "surefft-poisson: %s\n", surefft_last_error());
        MPI_Finalize();
        exit(EXIT_FAILURE);
    }
}

static size_t count_of(const surefft_part *part) {
    return (size_t)(part->shape[0] * part->shape[1] * part->shape[2]);
}

/* The index in the whole array of element i of a packed part. */
static void locate(const surefft_part *part, size_t i, int64_t index[3]) {
    for (int axis = 2; axis >= 0; axis--) {
        index[axis] = part->start[axis] + (int64_t)i % part->shape[axis];
        i /= (size_t)part->shape[axis];
    }
}

typedef struct {
    double u, f;
} sample;

static sample analytic(const surefft_part *part, size_t i) {
    int64_t index[3];
    locate(part, i, index);
    const double x = 2 * M_PI * (double)index[0] / (double)shape[0];
    const double y = 2 * M_PI * (double)index[1] / (double)shape[1];
    const double z = 2 * M_PI * (double)index[2] / (double)shape[2];
    const double u = sin(x) * exp(cos(2 * y) + sin(z));
    const double along_y = 4 * (sin(2 * y) * sin(2 * y) - cos(2 * y));
    const double along_z = cos(z) * cos(z) - sin(z);
    return (sample){u, (along_y + along_z - 1) * u};
}

/* The mean of u is free, and is set to zero. */
static void divide_by_laplacian(const surefft_part *part, double *modes) {
    for (size_t i = 0; i < count_of(part); i++) {
        int64_t index[3];
        locate(part, i, index);
        int64_t square = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t k = index[axis] - (2 * index[axis] > shape[axis] ? shape[axis] : 0);
            square += k * k;
        }
        const double factor = square ? -1 / (double)square : 0;
        modes[2 * i] *= factor;
        modes[2 * i + 1] *= factor;
    }
}

/* Returns the sum of squared errors on this rank. */
static double solve(surefft_mpi_plan *plan, int rank) {
    surefft_part points = SUREFFT_INIT(surefft_part);
    surefft_part modes = SUREFFT_INIT(surefft_part);
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    require(surefft_mpi_plan_get_part(plan, SUREFFT_SIGNAL, rank, &points));
    require(surefft_mpi_plan_get_part(plan, SUREFFT_SPECTRUM, rank, &modes));
    require(surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &data));
    double *host = calloc(data.bytes / sizeof *host + 1, sizeof *host);
    if (!host) {
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        return NAN;
    }

    for (size_t i = 0; i < count_of(&points); i++) {
        host[i] = analytic(&points, i).f;
    }
    require(surefft_mpi_copy_in(plan, SUREFFT_SIGNAL, &data, host, data.bytes));
    require(surefft_mpi_forward(plan, &data, &data));
    require(surefft_mpi_copy_out(plan, SUREFFT_SPECTRUM, &data, host, data.bytes));
    divide_by_laplacian(&modes, host);
    require(surefft_mpi_copy_in(plan, SUREFFT_SPECTRUM, &data, host, data.bytes));
    require(surefft_mpi_inverse(plan, &data, &data));
    require(surefft_mpi_copy_out(plan, SUREFFT_SIGNAL, &data, host, data.bytes));

    double squares = 0;
    for (size_t i = 0; i < count_of(&points); i++) {
        squares += pow(host[i] - analytic(&points, i).u, 2);
    }
    free(host);
    surefft_free(&data);
    return squares;
}

int main(int argc, char **argv) {
    int threading;
    int rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* Division mode by mode works wherever the modes lie, so they need not be sent back. */
    surefft_problem problem = surefft_describe(SUREFFT_REAL, SUREFFT_F64, 3, shape,
                                               SUREFFT_IN_PLACE | SUREFFT_TRANSPOSED);
    problem.device = argc > 1 ? argv[1] : "auto";
    surefft_mpi_plan *plan;
    require(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, NULL, &plan));

    double squares = solve(plan, rank);
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double error = sqrt(squares / (double)(shape[0] * shape[1] * shape[2]));
    const int right = error < 1e-13;
    if (rank == 0) {
        printf("%serror against the analytic solution: %.1e (%s)\n", surefft_mpi_plan_text(plan),
               error, right ? "right" : "WRONG");
    }
    surefft_mpi_plan_destroy(plan);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
