/* The canonical form of a problem. It is made once from the caller's description, with the defaults
 * filled in and without the options that change nothing. No later layer reads the description. */
#ifndef SF_PROBLEM_H
#define SF_PROBLEM_H

#include "base/integers.h"
#include "base/storage.h"
#include "problem/box.h"
#include "problem/layout.h"

/* The most bytes in any array. It leaves room for every later product to fit in 64 bits. */
#define SF_MAX_BYTES ((int64_t)1 << 56)

enum {
    SF_SIDES = SUREFFT_AFTER + 1
};

/* In a transform, a direction reads the side with its own number, and writes the other. A
 * convolution's two are the transform of its filter, and the convolution itself. */
typedef enum {
    SF_FORWARD = SUREFFT_SIGNAL,
    SF_INVERSE = SUREFFT_SPECTRUM,
    SF_CONVOLVE = SF_INVERSE
} sf_direction;

/* A callback, and the whole array whose elements it is given. Cutting a problem leaves it alone. */
typedef struct {
    const surefft_callback *code; /* NULL if there is none; it is not copied */
    surefft_side side;
    int64_t elements;
    int64_t index_stride[SUREFFT_MAX_RANK];
} sf_callback;

typedef struct {
    int64_t numerator, denominator;
} sf_fraction;

/* The contour of a chirp z-transform, as in surefft_problem. Otherwise it is all zero. */
typedef struct {
    sf_fraction start, step, radius, growth;
} sf_chirp;

typedef struct {
    int rank;
    int scalar_bytes; /* of one real number in arithmetic */

    /* The axes. */
    sf_axes transformed;
    int real_axis;                       /* the halved axis of a real transform, or -1 */
    surefft_kind kind[SUREFFT_MAX_RANK]; /* a real-to-real kind, or else SUREFFT_COMPLEX */
    int64_t length[SUREFFT_MAX_RANK];    /* of the transform; on a batch axis, of the batch */
    /* On a transformed axis, this is where the samples that are stored start in their period. On a
     * batch axis of a convolution, it is the filter that the first member takes. On the axes that
     * are `reversed`, later members take earlier filters. On the axes that are `blocked`, it is
     * where the result starts in the full convolution. */
    int64_t first[SUREFFT_MAX_RANK];
    sf_axes reversed, centered, orthogonal;
    sf_axes adjoint;  /* the axes whose weights SUREFFT_ADJOINT changes; `norm` allows for it */
    sf_axes laddered; /* a convolution's axes whose lengths serve signals of many lengths */
    sf_axes blocked;  /* a convolution's axes that are cut into overlapping blocks of `length` */
    surefft_window window[SUREFFT_MAX_RANK];
    const double *window_values[SUREFFT_MAX_RANK]; /* of a custom window; they are not copied */

    /* A short-time or a chirp z-transform is *composite*, and runs along one axis. Frames lie
     * along the axis before that one, which counts as transformed since it cannot be cut. */
    int time_axis;
    int64_t frame, hop; /* a frame of 0 is none */
    surefft_padding padding;
    sf_chirp chirp;
    bool is_adjoint;

    /* What is done to the bins. */
    surefft_norm norm;
    surefft_convolution convolution;
    bool correlates;
    bool takes_filter; /* a convolution is given the filter, and not its spectrum */
    sf_axes summed;    /* the batch axes along which its result is the sum of its members' */
    sf_axes cropped; /* the axes along which a convolution keeps only a part of its mode's result */
    int64_t result_start[SUREFFT_MAX_RANK]; /* of that part */
    uint32_t reduction;                     /* SUREFFT_POWER, SUREFFT_MAGNITUDE or 0 */

    /* The sides. */
    bool gated[2]; /* it has SUREFFT_BEFORE, and SUREFFT_AFTER */
    sf_layout side[SF_SIDES];
    sf_extent extent[SF_SIDES];
    sf_storage storage[SF_SIDES];
    bool strided[SF_SIDES];  /* the strides were given, so they do not follow from the lengths */
    bool overlaps[SF_SIDES]; /* the side overlaps itself, so it can only be read */
    bool in_place;
    bool overwrites;  /* a run may destroy its input, as it always may in place */
    bool padded_rows; /* in place, a real signal's rows have room for their bins */
    /* A GPU plan's inverse sets that padding to 0. Over several axes it would otherwise hold
     * whatever the passes left there, and cuFFT's programs compare the whole buffer of one GPU with
     * that of several. */
    bool clears_padding;
    bool empty;
    sf_callback callback[2]; /* for loading and for storing, on the sides whose storage is called */
    size_t workspace_limit;

    /* The directions. */
    surefft_side reads[2], writes[2];
    bool runs[2];
    const char *excluded_by[2]; /* what the caller asked for that rules a direction out, or NULL */
} sf_problem;

surefft_status sf_problem_create(const surefft_problem *given, sf_problem *problem);

static inline bool sf_problem_has_side(const sf_problem *problem, int side) {
    return side >= SUREFFT_BEFORE ? problem->gated[side - SUREFFT_BEFORE]
                                  : side <= SUREFFT_SPECTRUM || problem->convolution;
}

/* The side that is made from the signal: a transform's spectrum, or a convolution's result. */
static inline surefft_side sf_problem_output(const sf_problem *problem) {
    return problem->convolution ? SUREFFT_RESULT : SUREFFT_SPECTRUM;
}

/* The side after this one among those that the problem has, or else SF_SIDES. */
static inline surefft_side sf_problem_next_side(const sf_problem *problem, surefft_side side) {
    int next = (int)side + 1;
    while (next < SF_SIDES && !sf_problem_has_side(problem, next)) {
        next++;
    }
    return (surefft_side)next;
}

#define SF_FOR_SIDES(side, problem)                                                                \
    for (surefft_side side = SUREFFT_SIGNAL; (int)(side) < SF_SIDES;                               \
         (side) = sf_problem_next_side(problem, side))

/* The side of a convolution that a gate multiplies. Any other side is returned as it is. */
static inline surefft_side sf_gated_side(surefft_side side) {
    return side == SUREFFT_BEFORE ? SUREFFT_SIGNAL : side == SUREFFT_AFTER ? SUREFFT_RESULT : side;
}

/* Whether a direction multiplies by SUREFFT_BEFORE as it reads, or by SUREFFT_AFTER as it writes.
 * A transform has a gate only as a part of a convolution, and then on its signal. */
static inline bool sf_problem_applies_gate(const sf_problem *problem, sf_direction direction,
                                           surefft_side gate) {
    const bool before = gate == SUREFFT_BEFORE;
    return sf_problem_has_side(problem, (int)gate) &&
           (before ? problem->reads[direction] == SUREFFT_SIGNAL : direction == SF_INVERSE);
}

static inline bool sf_problem_is_composite(const sf_problem *problem) {
    return problem->frame > 0 || problem->chirp.step.denominator > 0;
}

/* Drops one direction, and a window that only that direction applies. */
void sf_problem_drop_direction(sf_problem *problem, sf_direction direction);

/* The direction that multiplies by an axis's window. */
static inline sf_direction sf_problem_windowed(const sf_problem *problem, int axis) {
    return sf_has_axis(problem->adjoint, axis) ? SF_INVERSE : SF_FORWARD;
}

static inline bool sf_is_cosine_or_sine(surefft_kind kind) {
    return kind >= SUREFFT_DCT1 && kind <= SUREFFT_DST4;
}

/* The factor that the norm gives to a direction's output. */
double sf_problem_scale(const sf_problem *problem, sf_direction direction);

/* Whether the problem is a Fourier transform in f32 or f64 with no option that changes a value. */
bool sf_problem_is_plain(const sf_problem *problem);

/* The side that a convolution's run is given beside its signal and its result. */
static inline surefft_side sf_problem_factor(const sf_problem *problem) {
    return problem->takes_filter ? SUREFFT_FILTER : SUREFFT_SPECTRUM;
}

/* Whether a convolution holds its members' spectra in scratch: see passes/spectra.c. */
static inline bool sf_problem_holds_spectra(const sf_problem *problem) {
    return problem->takes_filter || problem->summed;
}

/* The axes along which one element of the output depends on many of the input. */
static inline sf_axes sf_problem_joined(const sf_problem *problem) {
    return problem->transformed | problem->summed;
}

/* How many bins the transform has along an axis, whether or not all of them are stored. */
static inline int64_t sf_problem_bins(const sf_problem *problem, int axis) {
    return axis == problem->real_axis ? problem->length[axis] / 2 + 1 : problem->length[axis];
}

/* The scalars in an element of the data between two axes: 1 if it is real, and 2 if complex. */
static inline int sf_problem_width(const sf_problem *problem) {
    return problem->real_axis < 0 && problem->side[SUREFFT_SIGNAL].width == 1
               ? problem->side[SUREFFT_SPECTRUM].width
               : 2;
}

/* A direction's name in the text of a plan, given the sides that the directions read. */
static inline const char *sf_direction_name(const surefft_side reads[2], sf_direction direction) {
    static const char *const names[2][2] = {{"forward", "inverse"}, {"filter", "convolution"}};
    return names[reads[SF_FORWARD] == SUREFFT_FILTER][direction];
}

/* Refuses a direction that the problem does not run, and says why. */
surefft_status sf_problem_check_direction(const sf_problem *problem, sf_direction direction);

/* Whether a direction writes anything. An empty batch may still have a filter to transform. */
static inline bool sf_problem_has_work(const sf_problem *problem, sf_direction direction) {
    return problem->extent[problem->writes[direction]].above > 0;
}

/* Whether a stride stays in range over the transform's whole length. Passes work out addresses for
 * all of a padded axis, although they touch only its samples. */
static inline bool sf_problem_can_step(const sf_problem *problem, int axis, int64_t stride) {
    return sf_product(sf_abs(stride), sf_max(problem->length[axis], 1)) <= SF_MAX_BYTES;
}

/* The bytes that one real number of a side takes in memory. */
static inline int sf_side_scalar_bytes(const sf_problem *problem, surefft_side side) {
    return sf_stored_bytes(problem->storage[side], problem->scalar_bytes);
}

/* The bytes from one element of a side to the next along an axis. */
static inline int64_t sf_side_step(const sf_problem *problem, surefft_side side, int axis) {
    return problem->side[side].stride[axis] * sf_side_scalar_bytes(problem, side);
}

/* A problem's name in messages, such as "in-place real transform of 8×8×8". */
typedef struct {
    char text[256];
} sf_title;

sf_title sf_problem_title(const sf_problem *problem);

/* Reports that the problem needs `least` bytes of workspace, which is over its limit. */
surefft_status sf_problem_refuse_workspace(const sf_problem *problem, size_t least);

/* ---- sides.c ---- */

extern const char *const sf_side_names[SF_SIDES];

static inline const char *sf_side_name(surefft_side side) {
    return sf_side_names[side];
}

/* Gives the problem a gate with the lengths and the width of one of its sides. */
void sf_problem_add_gate(sf_problem *problem, surefft_side gate, surefft_side gated,
                         sf_storage storage);

/* Gives the default strides to every side that is not `strided`, and finds the sides' extents. Call
 * it after shortening a side, or giving it strides with which it cannot overlap itself. */
void sf_problem_lay_out(sf_problem *problem);

/* A real convolution's result as the complex numbers that its padded rows have room for. Any other
 * side is returned as it is. */
sf_layout sf_problem_as_workspace(const sf_problem *problem, surefft_side side);

/* The packed array in whose corner a side lies by default. */
sf_layout sf_problem_room(const sf_problem *problem, surefft_side side);

/* The side that shares its element zero with this one, which may be itself. */
surefft_side sf_problem_partner(const sf_problem *problem, surefft_side side);

/* What a buffer for one side should hold: in place, its partner too. */
sf_extent sf_problem_buffer_extent(const sf_problem *problem, surefft_side side);

/* ---- callbacks.c ---- */

extern const char *const sf_callback_names[2];

static inline bool sf_problem_has_callbacks(const sf_problem *problem) {
    return problem->callback[0].code || problem->callback[1].code;
}

/* Whether a side's callback finds its elements by itself, so that its buffer cannot be checked. */
bool sf_side_is_unchecked(const sf_problem *problem, surefft_side side);

/* The index of the first element of a box. */
int64_t sf_callback_index(const sf_callback *callback, const sf_box *box);

/* ---- cut.c ---- */

/* The axes along which a problem can be cut: those of the batch, and the blocked ones. */
static inline bool sf_problem_can_cut(const sf_problem *problem, int axis) {
    return !sf_has_axis(sf_problem_joined(problem) & ~problem->blocked, axis);
}

/* All the members. Along a blocked axis, each sample of the result counts as one. */
sf_box sf_problem_members(const sf_problem *problem);

/* The box of one side that some members need. `members` counts only along those axes. A side
 * that all members share along an axis is needed whole there. */
sf_box sf_problem_box(const sf_problem *problem, surefft_side side, const sf_box *members);

/* Keeps only some members. The sides get the lengths of sf_problem_box, and keep their strides. */
void sf_problem_cut(sf_problem *problem, const sf_box *members);

/* Some of a problem's axes, in a series of such groups that starts with the halved axis. */
typedef struct {
    sf_axes axes;
    sf_axes before; /* the axes of the earlier groups, along which the data is a spectrum already */
    bool first, last;
} sf_axis_group;

/* The transform of one group, with every option of its axes. `signal` is the side that the series
 * starts from: the signal, or in a convolution the filter or the result. The other axes become the
 * batch. The sides have no strides yet, and no direction runs yet. */
sf_problem sf_problem_select(const sf_problem *whole, surefft_side signal, sf_axis_group group);

/* The convolution along the last group of a series, with no strides and no direction yet. */
sf_problem sf_problem_select_product(const sf_problem *whole, sf_axis_group group);

/* The whole problem out of place, with no direction yet. Its strides no longer count as given. */
sf_problem sf_problem_select_whole(const sf_problem *whole);

/* A copy of one side, as the inverse transform along no axis. It has no strides yet. */
sf_problem sf_problem_select_copy(const sf_problem *whole, surefft_side side);

/* ---- Frames, blocks and convolutions ---- */

/* The samples by which a short-time transform pads each end of its signal. */
static inline int64_t sf_problem_before(const sf_problem *problem) {
    return problem->padding == SUREFFT_PAD_NONE ? 0 : problem->frame / 2;
}

/* The samples of the result that one block gives along a blocked axis. */
int64_t sf_problem_hop(const sf_problem *problem, int axis);

/* Where a linear convolution's result starts in a period of `length`, if the signal starts at 0 and
 * the result at sample `start` of the full one. A correlation's lags start below zero. */
static inline int64_t sf_problem_place(const sf_problem *problem, int axis, int64_t start) {
    const int64_t taps = problem->side[SUREFFT_FILTER].length[axis];
    const int64_t length = problem->length[axis];
    return (start + (problem->correlates ? length - (taps - 1) : 0)) % length;
}

#endif
