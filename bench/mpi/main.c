/* surefft-bench-mpi: times transforms over CPU ranks, beside FFTW's or else beside one rank. */
#include "failure.h"
#include "fftw.h"
#include "timing.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    REPEATS = 5
};

static const char usage[] =
    "usage: mpirun -n RANKS surefft-bench-mpi [OPTION]... TOKEN...\n"
    "Times each problem, such as r2c:f64:512x512x512:inplace, with one thread on each rank.\n"
    "  --columns N       parts along axis 1; 1 is slabs (default: the library's choice)\n"
    "  --piece BYTES     piece_bytes (default: the library's choice)\n"
    "  --planning SECS   FFTW's limit for each direction (default 8); 0 leaves FFTW out\n"
    "  --one-rank        also time one rank, as is done when FFTW is not installed\n";

typedef struct {
    surefft_mpi_options options;
    double planning_seconds;
    bool one_rank;
} settings;

typedef struct {
    double planning, seconds[2]; /* by the side that is read */
    bool right;
} timing;

/* With no plan, FFTW runs. */
typedef struct {
    bench_array array;
    MPI_Comm communicator;
    surefft_mpi_plan *plan;
    surefft_buffer buffer[2];
} variant;

static int world_rank;

static void require(surefft_status status) {
    if (!bench_succeeded(status)) {
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/* From when all ranks are ready until the last is done. */
static double time_run(const variant *c, surefft_side from) {
    MPI_Barrier(c->communicator);
    const double start = MPI_Wtime();
    if (c->plan) {
        require((from == SUREFFT_SIGNAL ? surefft_mpi_forward : surefft_mpi_inverse)(
            c->plan, &c->buffer[from], &c->buffer[!from]));
    } else {
        bench_fftw_run(from);
    }
    MPI_Barrier(c->communicator);
    return MPI_Wtime() - start;
}

/* The median of several runs, after one that is checked. */
static timing measure(const variant *c, double start) {
    timing result = {.planning = MPI_Wtime() - start};
    const bool checked = c->communicator == MPI_COMM_WORLD;
    bench_fill_signal(&c->array);
    time_run(c, SUREFFT_SIGNAL);
    result.right = !checked || bench_spectrum_is_right(&c->array);
    time_run(c, SUREFFT_SPECTRUM);
    result.right &= !checked || bench_signal_is_right(&c->array);
    double seconds[2][REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        bench_fill_signal(&c->array);
        seconds[SUREFFT_SIGNAL][i] = time_run(c, SUREFFT_SIGNAL);
        seconds[SUREFFT_SPECTRUM][i] = time_run(c, SUREFFT_SPECTRUM);
    }
    for (int from = 0; from < 2; from++) {
        result.seconds[from] = bench_median(seconds[from], REPEATS);
    }
    return result;
}

static timing measure_library(const surefft_problem *problem, MPI_Comm communicator,
                              const surefft_mpi_options *options) {
    variant c = {.array = {.problem = *problem}, .communicator = communicator};
    const bool in_place = problem->flags & SUREFFT_IN_PLACE;
    const double start = MPI_Wtime();
    require(surefft_mpi_plan_create(problem, communicator, options, &c.plan));
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        c.array.part[side] = (surefft_part)SUREFFT_INIT(surefft_part);
        require(surefft_mpi_plan_get_part(c.plan, side, world_rank, &c.array.part[side]));
        c.buffer[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        if (in_place && side == SUREFFT_SPECTRUM) {
            c.buffer[side] = c.buffer[SUREFFT_SIGNAL];
        } else {
            require(surefft_mpi_allocate(c.plan, side, &c.buffer[side]));
        }
        c.array.data[side] = c.buffer[side].data;
    }
    const timing result = measure(&c, start);
    surefft_free(&c.buffer[SUREFFT_SIGNAL]);
    surefft_free(in_place ? NULL : &c.buffer[SUREFFT_SPECTRUM]);
    surefft_mpi_plan_destroy(c.plan);
    return result;
}

static void report(const char *name, const timing *own, const timing *library) {
    if (world_rank != 0) {
        return;
    }
    printf("  %-8s planning %5.2f s  forward %8.1f ms  inverse %8.1f ms", name, own->planning,
           1e3 * own->seconds[0], 1e3 * own->seconds[1]);
    if (own != library) {
        printf("  speed-up %.2f, %.2f", own->seconds[0] / library->seconds[0],
               own->seconds[1] / library->seconds[1]);
    }
    puts(own->right ? "" : "  WRONG");
    fflush(stdout);
}

/* Returns whether FFTW ran. */
static bool compare_with_fftw(const surefft_problem *problem, double planning_seconds,
                              const timing *library) {
    variant c = {.array = {.problem = *problem}, .communicator = MPI_COMM_WORLD};
    const double start = MPI_Wtime();
    const bool ready = bench_fftw_create(&c.array, planning_seconds);
    if (ready) {
        const timing peer = measure(&c, start);
        report("FFTW", &peer, library);
        if (world_rank == 0) {
            printf("# peer: %s\n", bench_fftw_version());
        }
    } else if (world_rank == 0) {
        puts("  FFTW     did not run; it needs libfftw3-mpi3 on Debian");
    }
    bench_fftw_destroy(&c.array);
    return ready;
}

static bool run_token(const char *token, const settings *chosen) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    require(surefft_token_parse(token, &problem));
    problem.device = "cpu";
    problem.threads = 1;
    problem.norm = SUREFFT_NORM_NONE;
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (world_rank == 0) {
        printf("%s on %d ranks\n", token, ranks);
    }
    const timing library = measure_library(&problem, MPI_COMM_WORLD, &chosen->options);
    report("surefft", &library, &library);
    const bool lacks_peer = chosen->planning_seconds > 0 &&
                            !compare_with_fftw(&problem, chosen->planning_seconds, &library);
    if ((chosen->one_rank || lacks_peer) && world_rank == 0) {
        const timing alone = measure_library(&problem, MPI_COMM_SELF, NULL);
        report("one rank", &alone, &library);
    }
    return library.right;
}

static bool read_settings(int argc, char **argv, settings *chosen) {
    static const struct option known[] = {{"columns", required_argument, NULL, 'c'},
                                          {"piece", required_argument, NULL, 'p'},
                                          {"planning", required_argument, NULL, 's'},
                                          {"one-rank", no_argument, NULL, '1'},
                                          {0}};
    opterr = world_rank == 0;
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *end = "";
        const double value = optarg ? strtod(optarg, &end) : 0;
        if (option == '?' || *end || !(value >= 0 && value <= INT32_MAX)) {
            return false;
        }
        if (option == 'c') {
            chosen->options.grid[1] = (int32_t)value;
        } else if (option == 'p') {
            chosen->options.piece_bytes = (size_t)value;
        } else if (option == 's') {
            chosen->planning_seconds = value;
        } else {
            chosen->one_rank = true;
        }
    }
    return optind < argc;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    settings chosen = {.options = SUREFFT_INIT(surefft_mpi_options), .planning_seconds = 8};
    int status = read_settings(argc, argv, &chosen) ? EXIT_SUCCESS : EXIT_USAGE;
    if (status == EXIT_USAGE && world_rank == 0) {
        fputs(usage, stderr);
    }
    for (int i = optind; status == EXIT_SUCCESS && i < argc; i++) {
        status = run_token(argv[i], &chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    MPI_Finalize();
    return status;
}
