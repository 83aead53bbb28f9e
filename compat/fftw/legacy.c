/* The subroutines of legacy Fortran: dfftw_ and sfftw_. Every argument comes by reference, a plan
 * is returned through the first, and the basic and advanced interfaces list dimensions in reverse.
 * The guru interface keeps their order, but reverses the real-to-real kinds, as FFTW does. */
#include "precision.h"
#include "report.h"
#include "request.h"

typedef struct {
    int at[MOST_AXES];
} integers;

typedef struct {
    fftw_r2r_kind at[MOST_AXES];
} kinds;

typedef struct {
    fftw_iodim at[MOST_AXES];
} dimensions;

static int checked_rank(const int *rank) {
    if (*rank > MOST_AXES) {
        stop("an FFTW plan has more than %d dimensions", MOST_AXES);
    }
    return *rank;
}

static integers reversed(const int *rank, const int *values) {
    integers list = {{0}};
    for (int i = 0; i < checked_rank(rank); i++) {
        list.at[i] = values[*rank - 1 - i];
    }
    return list;
}

static kinds reversed_kinds(const int *rank, const int *values) {
    kinds list = {{0}};
    for (int i = 0; i < checked_rank(rank); i++) {
        list.at[i] = (fftw_r2r_kind)values[*rank - 1 - i];
    }
    return list;
}

static dimensions joined(const int *rank, const int *n, const int *is, const int *os) {
    dimensions list = {{{0}}};
    for (int i = 0; i < checked_rank(rank); i++) {
        list.at[i] = (fftw_iodim){n[i], is[i], os[i]};
    }
    return list;
}

/* The parameters that start each guru subroutine, and the arguments that C takes for them. */
#define GURU_PARAMETERS                                                                            \
    handle *plan, const int *rank, const int *n, const int *is, const int *os, const int *loops,   \
        const int *loop_n, const int *loop_is, const int *loop_os
#define GURU_ARGUMENTS                                                                             \
    *rank, joined(rank, n, is, os).at, *loops, joined(loops, loop_n, loop_is, loop_os).at

/* ---- Complex ---- */

LEGACY(plan_dft_1d, handle *plan, const int *n, pair *in, pair *out, const int *sign,
       const unsigned *flags) {
    *plan = API(plan_dft_1d)(*n, in, out, *sign, *flags);
}

LEGACY(plan_dft_2d, handle *plan, const int *n0, const int *n1, pair *in, pair *out,
       const int *sign, const unsigned *flags) {
    *plan = API(plan_dft_2d)(*n1, *n0, in, out, *sign, *flags);
}

LEGACY(plan_dft_3d, handle *plan, const int *n0, const int *n1, const int *n2, pair *in, pair *out,
       const int *sign, const unsigned *flags) {
    *plan = API(plan_dft_3d)(*n2, *n1, *n0, in, out, *sign, *flags);
}

LEGACY(plan_dft, handle *plan, const int *rank, const int *n, pair *in, pair *out, const int *sign,
       const unsigned *flags) {
    *plan = API(plan_dft)(*rank, reversed(rank, n).at, in, out, *sign, *flags);
}

LEGACY(plan_many_dft, handle *plan, const int *rank, const int *n, const int *howmany, pair *in,
       const int *inembed, const int *istride, const int *idist, pair *out, const int *onembed,
       const int *ostride, const int *odist, const int *sign, const unsigned *flags) {
    *plan = API(plan_many_dft)(*rank, reversed(rank, n).at, *howmany, in,
                               reversed(rank, inembed).at, *istride, *idist, out,
                               reversed(rank, onembed).at, *ostride, *odist, *sign, *flags);
}

LEGACY(plan_guru_dft, GURU_PARAMETERS, pair *in, pair *out, const int *sign,
       const unsigned *flags) {
    *plan = API(plan_guru_dft)(GURU_ARGUMENTS, in, out, *sign, *flags);
}

LEGACY(plan_guru_split_dft, GURU_PARAMETERS, real *ri, real *ii, real *ro, real *io,
       const unsigned *flags) {
    *plan = API(plan_guru_split_dft)(GURU_ARGUMENTS, ri, ii, ro, io, *flags);
}

LEGACY(execute_dft, const handle *plan, pair *in, pair *out) {
    API(execute_dft)(*plan, in, out);
}

LEGACY(execute_split_dft, const handle *plan, real *ri, real *ii, real *ro, real *io) {
    API(execute_split_dft)(*plan, ri, ii, ro, io);
}

/* ---- Real to complex ---- */

LEGACY(plan_dft_r2c_1d, handle *plan, const int *n, real *in, pair *out, const unsigned *flags) {
    *plan = API(plan_dft_r2c_1d)(*n, in, out, *flags);
}

LEGACY(plan_dft_r2c_2d, handle *plan, const int *n0, const int *n1, real *in, pair *out,
       const unsigned *flags) {
    *plan = API(plan_dft_r2c_2d)(*n1, *n0, in, out, *flags);
}

LEGACY(plan_dft_r2c_3d, handle *plan, const int *n0, const int *n1, const int *n2, real *in,
       pair *out, const unsigned *flags) {
    *plan = API(plan_dft_r2c_3d)(*n2, *n1, *n0, in, out, *flags);
}

LEGACY(plan_dft_r2c, handle *plan, const int *rank, const int *n, real *in, pair *out,
       const unsigned *flags) {
    *plan = API(plan_dft_r2c)(*rank, reversed(rank, n).at, in, out, *flags);
}

LEGACY(plan_many_dft_r2c, handle *plan, const int *rank, const int *n, const int *howmany, real *in,
       const int *inembed, const int *istride, const int *idist, pair *out, const int *onembed,
       const int *ostride, const int *odist, const unsigned *flags) {
    *plan = API(plan_many_dft_r2c)(*rank, reversed(rank, n).at, *howmany, in,
                                   reversed(rank, inembed).at, *istride, *idist, out,
                                   reversed(rank, onembed).at, *ostride, *odist, *flags);
}

LEGACY(plan_guru_dft_r2c, GURU_PARAMETERS, real *in, pair *out, const unsigned *flags) {
    *plan = API(plan_guru_dft_r2c)(GURU_ARGUMENTS, in, out, *flags);
}

LEGACY(plan_guru_split_dft_r2c, GURU_PARAMETERS, real *in, real *ro, real *io,
       const unsigned *flags) {
    *plan = API(plan_guru_split_dft_r2c)(GURU_ARGUMENTS, in, ro, io, *flags);
}

LEGACY(execute_dft_r2c, const handle *plan, real *in, pair *out) {
    API(execute_dft_r2c)(*plan, in, out);
}

LEGACY(execute_split_dft_r2c, const handle *plan, real *in, real *ro, real *io) {
    API(execute_split_dft_r2c)(*plan, in, ro, io);
}

/* ---- Complex to real ---- */

LEGACY(plan_dft_c2r_1d, handle *plan, const int *n, pair *in, real *out, const unsigned *flags) {
    *plan = API(plan_dft_c2r_1d)(*n, in, out, *flags);
}

LEGACY(plan_dft_c2r_2d, handle *plan, const int *n0, const int *n1, pair *in, real *out,
       const unsigned *flags) {
    *plan = API(plan_dft_c2r_2d)(*n1, *n0, in, out, *flags);
}

LEGACY(plan_dft_c2r_3d, handle *plan, const int *n0, const int *n1, const int *n2, pair *in,
       real *out, const unsigned *flags) {
    *plan = API(plan_dft_c2r_3d)(*n2, *n1, *n0, in, out, *flags);
}

LEGACY(plan_dft_c2r, handle *plan, const int *rank, const int *n, pair *in, real *out,
       const unsigned *flags) {
    *plan = API(plan_dft_c2r)(*rank, reversed(rank, n).at, in, out, *flags);
}

LEGACY(plan_many_dft_c2r, handle *plan, const int *rank, const int *n, const int *howmany, pair *in,
       const int *inembed, const int *istride, const int *idist, real *out, const int *onembed,
       const int *ostride, const int *odist, const unsigned *flags) {
    *plan = API(plan_many_dft_c2r)(*rank, reversed(rank, n).at, *howmany, in,
                                   reversed(rank, inembed).at, *istride, *idist, out,
                                   reversed(rank, onembed).at, *ostride, *odist, *flags);
}

LEGACY(plan_guru_dft_c2r, GURU_PARAMETERS, pair *in, real *out, const unsigned *flags) {
    *plan = API(plan_guru_dft_c2r)(GURU_ARGUMENTS, in, out, *flags);
}

LEGACY(plan_guru_split_dft_c2r, GURU_PARAMETERS, real *ri, real *ii, real *out,
       const unsigned *flags) {
    *plan = API(plan_guru_split_dft_c2r)(GURU_ARGUMENTS, ri, ii, out, *flags);
}

LEGACY(execute_dft_c2r, const handle *plan, pair *in, real *out) {
    API(execute_dft_c2r)(*plan, in, out);
}

LEGACY(execute_split_dft_c2r, const handle *plan, real *ri, real *ii, real *out) {
    API(execute_split_dft_c2r)(*plan, ri, ii, out);
}

/* ---- Real to real ---- */

LEGACY(plan_r2r_1d, handle *plan, const int *n, real *in, real *out, const fftw_r2r_kind *kind,
       const unsigned *flags) {
    *plan = API(plan_r2r_1d)(*n, in, out, *kind, *flags);
}

LEGACY(plan_r2r_2d, handle *plan, const int *n0, const int *n1, real *in, real *out,
       const fftw_r2r_kind *kind0, const fftw_r2r_kind *kind1, const unsigned *flags) {
    *plan = API(plan_r2r_2d)(*n1, *n0, in, out, *kind1, *kind0, *flags);
}

LEGACY(plan_r2r_3d, handle *plan, const int *n0, const int *n1, const int *n2, real *in, real *out,
       const fftw_r2r_kind *kind0, const fftw_r2r_kind *kind1, const fftw_r2r_kind *kind2,
       const unsigned *flags) {
    *plan = API(plan_r2r_3d)(*n2, *n1, *n0, in, out, *kind2, *kind1, *kind0, *flags);
}

LEGACY(plan_r2r, handle *plan, const int *rank, const int *n, real *in, real *out, const int *kind,
       const unsigned *flags) {
    *plan =
        API(plan_r2r)(*rank, reversed(rank, n).at, in, out, reversed_kinds(rank, kind).at, *flags);
}

LEGACY(plan_many_r2r, handle *plan, const int *rank, const int *n, const int *howmany, real *in,
       const int *inembed, const int *istride, const int *idist, real *out, const int *onembed,
       const int *ostride, const int *odist, const int *kind, const unsigned *flags) {
    *plan = API(plan_many_r2r)(
        *rank, reversed(rank, n).at, *howmany, in, reversed(rank, inembed).at, *istride, *idist,
        out, reversed(rank, onembed).at, *ostride, *odist, reversed_kinds(rank, kind).at, *flags);
}

LEGACY(plan_guru_r2r, GURU_PARAMETERS, real *in, real *out, const int *kind,
       const unsigned *flags) {
    *plan = API(plan_guru_r2r)(GURU_ARGUMENTS, in, out, reversed_kinds(rank, kind).at, *flags);
}

LEGACY(execute_r2r, const handle *plan, real *in, real *out) {
    API(execute_r2r)(*plan, in, out);
}

/* ---- Any plan ---- */

LEGACY(execute, const handle *plan) {
    API(execute)(*plan);
}

LEGACY(destroy_plan, const handle *plan) {
    API(destroy_plan)(*plan);
}

LEGACY(print_plan, const handle *plan) {
    API(print_plan)(*plan);
    fflush(stdout);
}

LEGACY(flops, const handle *plan, double *add, double *mul, double *fmas) {
    API(flops)(*plan, add, mul, fmas);
}

LEGACY(estimate_cost, double *cost, const handle *plan) {
    *cost = API(estimate_cost)(*plan);
}

LEGACY(cost, double *cost, const handle *plan) {
    *cost = API(cost)(*plan);
}

LEGACY(set_timelimit, const double *seconds) {
    API(set_timelimit)(*seconds);
}

LEGACY(cleanup, void) {
    API(cleanup)();
}

/* ---- Wisdom ---- */

typedef struct {
    void (*write_char)(char *c, void *data);
    void (*read_char)(int *c, void *data);
    void *data;
} callbacks;

static void write_by_reference(char c, void *context) {
    const callbacks *given = context;
    given->write_char(&c, given->data);
}

static int read_by_reference(void *context) {
    const callbacks *given = context;
    int c = EOF;
    given->read_char(&c, given->data);
    return c;
}

LEGACY(export_wisdom, void (*write_char)(char *, void *), void *data) {
    API(export_wisdom)(write_by_reference, &(callbacks){.write_char = write_char, .data = data});
}

LEGACY(import_wisdom, int *success, void (*read_char)(int *, void *), void *data) {
    *success =
        API(import_wisdom)(read_by_reference, &(callbacks){.read_char = read_char, .data = data});
}

LEGACY(import_system_wisdom, int *success) {
    *success = API(import_system_wisdom)();
}

LEGACY(forget_wisdom, void) {
    API(forget_wisdom)();
}
