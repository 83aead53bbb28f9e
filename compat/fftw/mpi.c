/* Takes the place of FFTW's MPI library, which needs private functions of FFTW and so cannot be
 * loaded with the drop-in. A program that only links that library, or sets it up, carries on. One
 * that asks for a distributed transform is stopped with the cause. No function reads its arguments,
 * so this file needs no MPI. */
#include "precision.h"
#include "report.h"

static _Noreturn void refuse(const char *function) {
    stop("it calls %s_mpi_%s, but the drop-in has no distributed transforms; run it on FFTW "
         "itself, or port it to libsurefft_mpi",
         PREFIX, function);
}

#define IGNORED(name)                                                                              \
    EXPORTED void API(mpi_##name)(void) {                                                          \
    }
#define REFUSED(name)                                                                              \
    EXPORTED void API(mpi_##name)(void) {                                                          \
        refuse(#name);                                                                             \
    }

/* Fortran reaches a function that takes a communicator under a second name. */
#define REFUSED_IN_BOTH(name) REFUSED(name) REFUSED(name##_f03)

/* clang-format off */
IGNORED(init)
IGNORED(cleanup)
IGNORED(gather_wisdom)
IGNORED(gather_wisdom_f03)
IGNORED(broadcast_wisdom)
IGNORED(broadcast_wisdom_f03)

REFUSED_IN_BOTH(local_size)
REFUSED_IN_BOTH(local_size_1d)
REFUSED_IN_BOTH(local_size_2d)
REFUSED_IN_BOTH(local_size_3d)
REFUSED_IN_BOTH(local_size_many)
REFUSED_IN_BOTH(local_size_many_1d)
REFUSED_IN_BOTH(local_size_transposed)
REFUSED_IN_BOTH(local_size_2d_transposed)
REFUSED_IN_BOTH(local_size_3d_transposed)
REFUSED_IN_BOTH(local_size_many_transposed)
REFUSED_IN_BOTH(plan_dft)
REFUSED_IN_BOTH(plan_dft_1d)
REFUSED_IN_BOTH(plan_dft_2d)
REFUSED_IN_BOTH(plan_dft_3d)
REFUSED_IN_BOTH(plan_dft_r2c)
REFUSED_IN_BOTH(plan_dft_r2c_2d)
REFUSED_IN_BOTH(plan_dft_r2c_3d)
REFUSED_IN_BOTH(plan_dft_c2r)
REFUSED_IN_BOTH(plan_dft_c2r_2d)
REFUSED_IN_BOTH(plan_dft_c2r_3d)
REFUSED_IN_BOTH(plan_r2r)
REFUSED_IN_BOTH(plan_r2r_2d)
REFUSED_IN_BOTH(plan_r2r_3d)
REFUSED_IN_BOTH(plan_many_dft)
REFUSED_IN_BOTH(plan_many_dft_r2c)
REFUSED_IN_BOTH(plan_many_dft_c2r)
REFUSED_IN_BOTH(plan_many_r2r)
REFUSED_IN_BOTH(plan_many_transpose)
REFUSED_IN_BOTH(plan_transpose)
REFUSED(local_size_guru)
REFUSED(plan_guru_dft)
REFUSED(plan_guru_r2r)
REFUSED(execute_dft)
REFUSED(execute_dft_r2c)
REFUSED(execute_dft_c2r)
REFUSED(execute_r2r)
/* clang-format on */
