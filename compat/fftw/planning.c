/* FFTW's planning functions. The basic interface is a case of the advanced one, and the advanced
 * and guru interfaces each fill in a request. */
#include "plan.h"

/* What a planning function is given beside the dimensions. */
typedef struct {
    transform_type type;
    array in, out;
    unsigned flags;
    int sign;                   /* for TYPE_C2C */
    const fftw_r2r_kind *kinds; /* for TYPE_R2R */
    bool split;
} call;

static call c2c(pair *in, pair *out, int sign, unsigned flags) {
    return (call){TYPE_C2C, complex_array(in), complex_array(out), flags, .sign = sign};
}

static call r2c(real *in, pair *out, unsigned flags) {
    return (call){TYPE_R2C, real_array(in), complex_array(out), .flags = flags};
}

static call c2r(pair *in, real *out, unsigned flags) {
    return (call){TYPE_C2R, complex_array(in), real_array(out), .flags = flags};
}

static call r2r(real *in, real *out, const fftw_r2r_kind *kinds, unsigned flags) {
    return (call){TYPE_R2R, real_array(in), real_array(out), flags, .kinds = kinds};
}

/* A program gets the backward transform by exchanging the real and the imaginary arrays. */
static call split(transform_type type, array in, array out, unsigned flags) {
    return (call){type, in, out, flags, .sign = FFTW_FORWARD, .split = true};
}

static request start_request(const call *given, int rank) {
    request asked = {.type = given->type, .split = given->split, .invalid = rank < 0};
    asked.backward =
        given->type == TYPE_C2R || (given->type == TYPE_C2C && given->sign != FFTW_FORWARD);
    /* FFTW may destroy any complex-to-real input. Keeping it costs nothing with one axis. */
    const bool by_default = given->type == TYPE_C2R && rank > 1;
    asked.may_overwrite = !(given->flags & FFTW_PRESERVE_INPUT) &&
                          (by_default || (given->flags & FFTW_DESTROY_INPUT));
    if (rank == 0 && (given->type == TYPE_R2C || given->type == TYPE_C2R)) {
        request_add(&asked, 1, 1, 1, KIND_HALVED);
    }
    return asked;
}

static void add_transformed(request *asked, const call *given, int rank, int index,
                            fftw_iodim64 dimension) {
    int kind = given->type != TYPE_C2C && index == rank - 1 ? KIND_HALVED : KIND_FOURIER;
    if (given->type == TYPE_R2R) {
        kind = (int)given->kinds[index];
        if (kind < FFTW_R2HC || kind > FFTW_RODFT11) {
            asked->invalid = true;
            return;
        }
    }
    request_add(asked, dimension.n, dimension.is, dimension.os, kind);
}

/* One side of the advanced interface. */
typedef struct {
    const int *embed;
    int stride, distance;
} embedding;

/* The length of the last axis of an array for which no embedding is given. */
static int64_t default_row(const request *asked, const call *given, side which, int64_t n) {
    if (given->type == TYPE_C2C || given->type == TYPE_R2R) {
        return n;
    }
    if (side_is_complex(asked, which)) {
        return n / 2 + 1;
    }
    return given->in.re == given->out.re ? 2 * (n / 2 + 1) : n;
}

static handle plan_many(int rank, const int *n, int howmany, embedding in, embedding out,
                        call given) {
    request asked = start_request(&given, rank);
    request_add(&asked, howmany, in.distance, out.distance, KIND_LOOP);
    const int *embeds[] = {in.embed, out.embed};
    int64_t strides[] = {in.stride, out.stride};
    for (int i = rank - 1; i >= 0; i--) {
        add_transformed(&asked, &given, rank, i,
                        (fftw_iodim64){n[i], strides[INPUT], strides[OUTPUT]});
        for (side which = INPUT; which <= OUTPUT && i > 0; which++) {
            const int64_t row = i == rank - 1 ? default_row(&asked, &given, which, n[i]) : n[i];
            asked.invalid |= __builtin_mul_overflow(
                strides[which], embeds[which] ? embeds[which][i] : row, &strides[which]);
        }
    }
    return plan_create(&asked, given.in, given.out);
}

static handle plan_basic(int rank, const int *n, call given) {
    const embedding packed = {.stride = 1};
    return plan_many(rank, n, 1, packed, packed, given);
}

/* A list of the guru interface. It holds fftw_iodim64 if it is wide, else fftw_iodim. */
typedef struct {
    int rank;
    const void *at;
    bool is_wide;
} dimensions;

static dimensions narrow(int rank, const fftw_iodim *dims) {
    return (dimensions){rank, dims, false};
}

static dimensions wide(int rank, const fftw_iodim64 *dims) {
    return (dimensions){rank, dims, true};
}

static fftw_iodim64 dimension_at(dimensions list, int index) {
    if (list.is_wide) {
        return ((const fftw_iodim64 *)list.at)[index];
    }
    const fftw_iodim dimension = ((const fftw_iodim *)list.at)[index];
    return (fftw_iodim64){dimension.n, dimension.is, dimension.os};
}

static handle plan_guru(dimensions transformed, dimensions loops, call given) {
    request asked = start_request(&given, transformed.rank);
    asked.invalid |= loops.rank < 0;
    for (int i = 0; i < loops.rank; i++) {
        const fftw_iodim64 loop = dimension_at(loops, i);
        request_add(&asked, loop.n, loop.is, loop.os, KIND_LOOP);
    }
    for (int i = 0; i < transformed.rank; i++) {
        add_transformed(&asked, &given, transformed.rank, i, dimension_at(transformed, i));
    }
    return plan_create(&asked, given.in, given.out);
}

/* ---- Complex ---- */

handle API(plan_dft_1d)(int n, pair *in, pair *out, int sign, unsigned flags) {
    return plan_basic(1, (int[]){n}, c2c(in, out, sign, flags));
}

handle API(plan_dft_2d)(int n0, int n1, pair *in, pair *out, int sign, unsigned flags) {
    return plan_basic(2, (int[]){n0, n1}, c2c(in, out, sign, flags));
}

handle API(plan_dft_3d)(int n0, int n1, int n2, pair *in, pair *out, int sign, unsigned flags) {
    return plan_basic(3, (int[]){n0, n1, n2}, c2c(in, out, sign, flags));
}

handle API(plan_dft)(int rank, const int *n, pair *in, pair *out, int sign, unsigned flags) {
    return plan_basic(rank, n, c2c(in, out, sign, flags));
}

handle API(plan_many_dft)(int rank, const int *n, int howmany, pair *in, const int *inembed,
                          int istride, int idist, pair *out, const int *onembed, int ostride,
                          int odist, int sign, unsigned flags) {
    return plan_many(rank, n, howmany, (embedding){inembed, istride, idist},
                     (embedding){onembed, ostride, odist}, c2c(in, out, sign, flags));
}

handle API(plan_guru_dft)(int rank, const fftw_iodim *dims, int howmany_rank,
                          const fftw_iodim *howmany_dims, pair *in, pair *out, int sign,
                          unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims),
                     c2c(in, out, sign, flags));
}

handle API(plan_guru_split_dft)(int rank, const fftw_iodim *dims, int howmany_rank,
                                const fftw_iodim *howmany_dims, real *ri, real *ii, real *ro,
                                real *io, unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims),
                     split(TYPE_C2C, (array){ri, ii}, (array){ro, io}, flags));
}

handle API(plan_guru64_dft)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                            const fftw_iodim64 *howmany_dims, pair *in, pair *out, int sign,
                            unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims), c2c(in, out, sign, flags));
}

handle API(plan_guru64_split_dft)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                  const fftw_iodim64 *howmany_dims, real *ri, real *ii, real *ro,
                                  real *io, unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims),
                     split(TYPE_C2C, (array){ri, ii}, (array){ro, io}, flags));
}

/* ---- Real to complex ---- */

handle API(plan_dft_r2c_1d)(int n, real *in, pair *out, unsigned flags) {
    return plan_basic(1, (int[]){n}, r2c(in, out, flags));
}

handle API(plan_dft_r2c_2d)(int n0, int n1, real *in, pair *out, unsigned flags) {
    return plan_basic(2, (int[]){n0, n1}, r2c(in, out, flags));
}

handle API(plan_dft_r2c_3d)(int n0, int n1, int n2, real *in, pair *out, unsigned flags) {
    return plan_basic(3, (int[]){n0, n1, n2}, r2c(in, out, flags));
}

handle API(plan_dft_r2c)(int rank, const int *n, real *in, pair *out, unsigned flags) {
    return plan_basic(rank, n, r2c(in, out, flags));
}

handle API(plan_many_dft_r2c)(int rank, const int *n, int howmany, real *in, const int *inembed,
                              int istride, int idist, pair *out, const int *onembed, int ostride,
                              int odist, unsigned flags) {
    return plan_many(rank, n, howmany, (embedding){inembed, istride, idist},
                     (embedding){onembed, ostride, odist}, r2c(in, out, flags));
}

handle API(plan_guru_dft_r2c)(int rank, const fftw_iodim *dims, int howmany_rank,
                              const fftw_iodim *howmany_dims, real *in, pair *out, unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims), r2c(in, out, flags));
}

handle API(plan_guru_split_dft_r2c)(int rank, const fftw_iodim *dims, int howmany_rank,
                                    const fftw_iodim *howmany_dims, real *in, real *ro, real *io,
                                    unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims),
                     split(TYPE_R2C, real_array(in), (array){ro, io}, flags));
}

handle API(plan_guru64_dft_r2c)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                const fftw_iodim64 *howmany_dims, real *in, pair *out,
                                unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims), r2c(in, out, flags));
}

handle API(plan_guru64_split_dft_r2c)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                      const fftw_iodim64 *howmany_dims, real *in, real *ro,
                                      real *io, unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims),
                     split(TYPE_R2C, real_array(in), (array){ro, io}, flags));
}

/* ---- Complex to real ---- */

handle API(plan_dft_c2r_1d)(int n, pair *in, real *out, unsigned flags) {
    return plan_basic(1, (int[]){n}, c2r(in, out, flags));
}

handle API(plan_dft_c2r_2d)(int n0, int n1, pair *in, real *out, unsigned flags) {
    return plan_basic(2, (int[]){n0, n1}, c2r(in, out, flags));
}

handle API(plan_dft_c2r_3d)(int n0, int n1, int n2, pair *in, real *out, unsigned flags) {
    return plan_basic(3, (int[]){n0, n1, n2}, c2r(in, out, flags));
}

handle API(plan_dft_c2r)(int rank, const int *n, pair *in, real *out, unsigned flags) {
    return plan_basic(rank, n, c2r(in, out, flags));
}

handle API(plan_many_dft_c2r)(int rank, const int *n, int howmany, pair *in, const int *inembed,
                              int istride, int idist, real *out, const int *onembed, int ostride,
                              int odist, unsigned flags) {
    return plan_many(rank, n, howmany, (embedding){inembed, istride, idist},
                     (embedding){onembed, ostride, odist}, c2r(in, out, flags));
}

handle API(plan_guru_dft_c2r)(int rank, const fftw_iodim *dims, int howmany_rank,
                              const fftw_iodim *howmany_dims, pair *in, real *out, unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims), c2r(in, out, flags));
}

handle API(plan_guru_split_dft_c2r)(int rank, const fftw_iodim *dims, int howmany_rank,
                                    const fftw_iodim *howmany_dims, real *ri, real *ii, real *out,
                                    unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims),
                     split(TYPE_C2R, (array){ri, ii}, real_array(out), flags));
}

handle API(plan_guru64_dft_c2r)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                const fftw_iodim64 *howmany_dims, pair *in, real *out,
                                unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims), c2r(in, out, flags));
}

handle API(plan_guru64_split_dft_c2r)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                      const fftw_iodim64 *howmany_dims, real *ri, real *ii,
                                      real *out, unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims),
                     split(TYPE_C2R, (array){ri, ii}, real_array(out), flags));
}

/* ---- Real to real ---- */

handle API(plan_r2r_1d)(int n, real *in, real *out, fftw_r2r_kind kind, unsigned flags) {
    return plan_basic(1, (int[]){n}, r2r(in, out, (fftw_r2r_kind[]){kind}, flags));
}

handle API(plan_r2r_2d)(int n0, int n1, real *in, real *out, fftw_r2r_kind kind0,
                        fftw_r2r_kind kind1, unsigned flags) {
    return plan_basic(2, (int[]){n0, n1}, r2r(in, out, (fftw_r2r_kind[]){kind0, kind1}, flags));
}

handle API(plan_r2r_3d)(int n0, int n1, int n2, real *in, real *out, fftw_r2r_kind kind0,
                        fftw_r2r_kind kind1, fftw_r2r_kind kind2, unsigned flags) {
    return plan_basic(3, (int[]){n0, n1, n2},
                      r2r(in, out, (fftw_r2r_kind[]){kind0, kind1, kind2}, flags));
}

handle API(plan_r2r)(int rank, const int *n, real *in, real *out, const fftw_r2r_kind *kind,
                     unsigned flags) {
    return plan_basic(rank, n, r2r(in, out, kind, flags));
}

handle API(plan_many_r2r)(int rank, const int *n, int howmany, real *in, const int *inembed,
                          int istride, int idist, real *out, const int *onembed, int ostride,
                          int odist, const fftw_r2r_kind *kind, unsigned flags) {
    return plan_many(rank, n, howmany, (embedding){inembed, istride, idist},
                     (embedding){onembed, ostride, odist}, r2r(in, out, kind, flags));
}

handle API(plan_guru_r2r)(int rank, const fftw_iodim *dims, int howmany_rank,
                          const fftw_iodim *howmany_dims, real *in, real *out,
                          const fftw_r2r_kind *kind, unsigned flags) {
    return plan_guru(narrow(rank, dims), narrow(howmany_rank, howmany_dims),
                     r2r(in, out, kind, flags));
}

handle API(plan_guru64_r2r)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                            const fftw_iodim64 *howmany_dims, real *in, real *out,
                            const fftw_r2r_kind *kind, unsigned flags) {
    return plan_guru(wide(rank, dims), wide(howmany_rank, howmany_dims), r2r(in, out, kind, flags));
}
