/* A caller's description, checked, with its defaults filled in. */
#ifndef SF_PROBLEM_H
#define SF_PROBLEM_H

#include "base/integers.h"
#include "base/storage.h"
#include "problem/layout.h"

/* The most bytes in any array. It leaves room for every later product to fit in 64 bits. */
#define SF_MAX_BYTES ((int64_t)1 << 56)

enum {
    SF_SIDES = SUREFFT_RESULT + 1
};

/* In a transform, a direction reads the side with its own number, and writes the other. A
 * convolution's two are the transform of its filter, and the convolution itself. */
typedef enum {
    SF_FORWARD = SUREFFT_SIGNAL,
    SF_INVERSE = SUREFFT_SPECTRUM,
    SF_CONVOLVE = SF_INVERSE
} sf_direction;

typedef struct {
    /* Without its device, whose text belongs to the caller. So do the window's values, which last
     * only until the plan is made. */
    surefft_problem given;
    int scalar_bytes; /* in arithmetic */
    sf_axes transformed;
    int real_axis;                    /* -1 but for the real kind */
    int64_t length[SUREFFT_MAX_RANK]; /* of the transform; on a batch axis, of the batch */
    /* Where a convolution's result starts in its period. On a batch axis it is the filter that the
     * first member takes, and on those that are `reversed` the later members take earlier ones. */
    int64_t first[SUREFFT_MAX_RANK];
    sf_axes reversed;
    bool in_place;
    bool padded_rows; /* in place, a real signal's rows have room for their bins */
    bool empty;
    int side_count;
    sf_layout side[SF_SIDES];
    sf_extent extent[SF_SIDES];
    sf_storage storage[SF_SIDES];
    bool overlaps[SF_SIDES]; /* that side overlaps itself, so it can only be read */
    /* By direction. */
    surefft_side reads[2], writes[2];
    bool runs[2];
    double scale[2];
} sf_problem;

surefft_status sf_problem_create(const surefft_problem *given, sf_problem *problem);

/* Says why a direction is not among those that the problem runs. */
surefft_status sf_problem_check_direction(const sf_problem *problem, sf_direction direction);

/* An empty batch may still have a filter to transform. */
static inline bool sf_problem_has_work(const sf_problem *problem, sf_direction direction) {
    return problem->extent[problem->writes[direction]].above > 0;
}

/* Passes work out addresses for all of a padded axis, although they touch only its samples. */
static inline bool sf_problem_can_step(const sf_problem *problem, int axis, int64_t stride) {
    return sf_product(sf_abs(stride), sf_max(problem->length[axis], 1)) <= SF_MAX_BYTES;
}

/* Of one real number in memory. */
static inline int sf_side_scalar_bytes(const sf_problem *problem, surefft_side side) {
    return sf_stored_bytes(problem->storage[side], problem->scalar_bytes);
}

/* Checks the fields that a token needs, which is less than a plan does. */
surefft_status sf_problem_check_fields(const surefft_problem *given);

/* Refuses a field that is out of range. `where` is empty, or a condition that ends in a space. */
surefft_status sf_check_range(const char *field, int64_t value, int64_t least, int64_t most,
                              const char *where);

/* Lists some of the problem's axes in a description that has none: rising, the real one last. */
void sf_problem_list_axes(const sf_problem *problem, sf_axes axes, surefft_problem *given);

/* Such as "in-place real transform of 8×8×8". */
typedef struct {
    char text[256];
} sf_title;

sf_title sf_problem_title(const sf_problem *problem);

/* ---- sides.c ---- */

extern const char *const sf_side_names[SF_SIDES];

static inline const char *sf_side_name(surefft_side side) {
    return sf_side_names[side];
}
bool sf_problem_is_strided(const surefft_problem *given, surefft_side side);

/* Takes sides that have only their lengths. */
surefft_status sf_problem_lay_out(sf_problem *problem);

/* The packed array in whose corner a side lies by default. */
sf_layout sf_problem_room(const sf_problem *problem, surefft_side side);

/* The side that shares its element zero with this one, which may be itself. */
surefft_side sf_problem_partner(const sf_problem *problem, surefft_side side);

/* What a buffer for one side should hold: in place, its partner too. */
sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side);

/* ---- options.c ---- */

static inline bool sf_is_cosine_or_sine(surefft_kind kind) {
    return kind >= SUREFFT_DCT1;
}

static inline bool sf_any_is_set(const int64_t *values, int rank) {
    bool set = false;
    for (int axis = 0; axis < rank; axis++) {
        set |= values[axis] != 0;
    }
    return set;
}

/* A *fused* problem is anything but a bare Fourier transform in f32 or f64. This names its first
 * such option, or is NULL. */
static inline const char *sf_fused_option(const surefft_problem *given) {
    const bool resized = sf_any_is_set(given->lengths, given->rank) ||
                         sf_any_is_set(given->spectrum_shape, given->rank);
    return given->convolution                  ? "a convolution"
           : sf_is_cosine_or_sine(given->kind) ? "a cosine or sine transform"
           : given->precision > SUREFFT_F64    ? "16-bit storage"
           : resized                           ? "padding or cropping"
           : given->window                     ? "a window"
           : given->flags & SUREFFT_CENTERED   ? "a centered spectrum"
           : given->flags & SUREFFT_POWER      ? "a power spectrum"
           : given->flags & SUREFFT_MAGNITUDE  ? "a magnitude spectrum"
                                               : NULL;
}

/* Refuses options that do not go together. */
surefft_status sf_problem_check_options(const surefft_problem *given);

/* Sets the lengths of the transform and of its two sides. */
surefft_status sf_problem_measure_transform(sf_problem *problem);

/* Refuses a field that is out of range on an axis. 0 is always allowed. */
surefft_status sf_check_length(const char *field, int axis, int64_t value, int64_t least,
                               int64_t most, const char *reason);

/* ---- convolution.c ---- */

/* Sets the lengths of the transform and of all four sides. */
surefft_status sf_problem_measure_convolution(sf_problem *problem);

#endif
