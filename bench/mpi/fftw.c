/* Loads FFTW's MPI library at run time, and describes its slabs as parts. */
#include "fftw.h"

#include "library.h"

#include <stdlib.h>
#include <sys/mman.h>

/* As in fftw3-mpi.h. */
static const unsigned transposed_in = 1U << 29;
static const unsigned transposed_out = 1U << 30;

typedef void *real_planner(int rank, const ptrdiff_t *shape, void *input, void *output,
                           MPI_Comm communicator, unsigned flags);

static struct {
    void (*mpi_init)(void);
    void (*set_timelimit)(double seconds);
    ptrdiff_t (*mpi_local_size_transposed)(int rank, const ptrdiff_t *shape, MPI_Comm communicator,
                                           ptrdiff_t *rows, ptrdiff_t *first_row,
                                           ptrdiff_t *columns, ptrdiff_t *first_column);
    void *(*mpi_plan_dft)(int rank, const ptrdiff_t *shape, void *input, void *output,
                          MPI_Comm communicator, int sign, unsigned flags);
    real_planner *mpi_plan_dft_r2c;
    real_planner *mpi_plan_dft_c2r;
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
    const char *version;
} fftw;

static void *plans[2];

static bool on_all_ranks(bool holds) {
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return holds;
}

#define FIND(function) BENCH_FIND(library, prefix, fftw, function)

static bool load(surefft_precision precision) {
    const bool single = precision == SUREFFT_F32;
    const char *prefix = single ? "fftwf_" : "fftw_";
    void *library = bench_library_open(
        (const char *[]){single ? "libfftw3f_mpi.so.3" : "libfftw3_mpi.so.3", NULL});
    return library && FIND(mpi_init) && FIND(set_timelimit) && FIND(mpi_local_size_transposed) &&
           FIND(mpi_plan_dft) && FIND(mpi_plan_dft_r2c) && FIND(mpi_plan_dft_c2r) &&
           FIND(execute) && FIND(destroy_plan) && FIND(version);
}

const char *bench_fftw_version(void) {
    return fftw.version;
}

/* A slab along `axis`, which is also the slowest in memory. */
static surefft_part slab(int rank, const ptrdiff_t *shape, int axis, ptrdiff_t first,
                         ptrdiff_t length) {
    surefft_part part = {.rank = rank};
    int64_t stride = 1;
    for (int i = rank - 1; i >= 0; i--) {
        const int a = i < 2 && axis == 1 ? !i : i;
        part.start[a] = a == axis ? first : 0;
        part.shape[a] = a == axis ? length : shape[a];
        part.strides[a] = stride;
        stride *= part.shape[a];
    }
    return part;
}

/* Returns the complex elements to allocate. FFTW pads a real signal even out of place. */
static size_t find_parts(bench_array *array) {
    const surefft_problem *problem = &array->problem;
    const int last = problem->rank - 1;
    const bool real = problem->kind == SUREFFT_REAL;
    ptrdiff_t shape[SUREFFT_MAX_RANK] = {0};
    for (int axis = 0; axis <= last; axis++) {
        shape[axis] = real && axis == last ? problem->shape[axis] / 2 + 1 : problem->shape[axis];
    }
    ptrdiff_t length[2];
    ptrdiff_t first[2];
    const ptrdiff_t count = fftw.mpi_local_size_transposed(
        problem->rank, shape, MPI_COMM_WORLD, &length[0], &first[0], &length[1], &first[1]);
    const int cut = problem->flags & SUREFFT_TRANSPOSED ? 1 : 0;
    array->part[SUREFFT_SPECTRUM] = slab(problem->rank, shape, cut, first[cut], length[cut]);
    shape[last] *= real ? 2 : 1;
    array->part[SUREFFT_SIGNAL] = slab(problem->rank, shape, 0, first[0], length[0]);
    array->part[SUREFFT_SIGNAL].shape[last] = problem->shape[last];
    return (size_t)count;
}

static void *plan_from(const bench_array *array, surefft_side from) {
    const surefft_problem *problem = &array->problem;
    const bool forward = from == SUREFFT_SIGNAL;
    const unsigned order = forward ? transposed_out : transposed_in;
    const unsigned flags = problem->flags & SUREFFT_TRANSPOSED ? order : 0;
    ptrdiff_t shape[SUREFFT_MAX_RANK];
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        shape[axis] = problem->shape[axis];
    }
    if (problem->kind == SUREFFT_COMPLEX) {
        return fftw.mpi_plan_dft(problem->rank, shape, array->data[from], array->data[!from],
                                 MPI_COMM_WORLD, forward ? -1 : 1, flags);
    }
    return (forward ? fftw.mpi_plan_dft_r2c : fftw.mpi_plan_dft_c2r)(
        problem->rank, shape, array->data[from], array->data[!from], MPI_COMM_WORLD, flags);
}

/* In huge pages where the system has them, as the library's buffers are. */
static void *allocate(size_t bytes) {
    const size_t page = 2 << 20;
    bytes = (bytes / page + 1) * page;
    void *memory = aligned_alloc(page, bytes);
    if (memory) {
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

bool bench_fftw_create(bench_array *array, double planning_seconds) {
    if (!on_all_ranks(load(array->problem.precision))) {
        return false;
    }
    fftw.mpi_init();
    fftw.set_timelimit(planning_seconds);
    const size_t element = array->problem.precision == SUREFFT_F32 ? 8 : 16;
    const size_t bytes = find_parts(array) * element;
    const bool in_place = array->problem.flags & SUREFFT_IN_PLACE;
    array->data[0] = allocate(bytes);
    array->data[1] = in_place ? array->data[0] : allocate(bytes);
    if (!on_all_ranks(array->data[0] && array->data[1])) {
        return false;
    }
    plans[SUREFFT_SIGNAL] = plan_from(array, SUREFFT_SIGNAL);
    plans[SUREFFT_SPECTRUM] = plan_from(array, SUREFFT_SPECTRUM);
    return on_all_ranks(plans[0] && plans[1]);
}

void bench_fftw_run(surefft_side from) {
    fftw.execute(plans[from]);
}

void bench_fftw_destroy(bench_array *array) {
    for (int i = 0; i < 2; i++) {
        if (plans[i]) {
            fftw.destroy_plan(plans[i]);
            plans[i] = NULL;
        }
    }
    if (array->data[1] != array->data[0]) {
        free(array->data[1]);
    }
    free(array->data[0]);
}
