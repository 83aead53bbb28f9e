/* Extents, packing and overlap of strided layouts. */
#include "problem/layout.h"

#include "base/integers.h"

int64_t sf_layout_count(const sf_layout *layout, sf_axes axes) {
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++) {
        count = sf_product(count, sf_has_axis(axes, axis) ? layout->length[axis] : 1);
    }
    return count;
}

sf_extent sf_layout_extent(const sf_layout *layout, sf_axes axes) {
    sf_extent extent = {sf_max(-layout->imaginary, 0),
                        sf_layout_grain(layout) + sf_max(layout->imaginary, 0)};
    for (int axis = 0; axis < layout->rank; axis++) {
        if (!sf_has_axis(axes, axis)) {
            continue;
        }
        if (layout->length[axis] == 0) {
            return (sf_extent){0, 0};
        }
        int64_t *end = layout->stride[axis] < 0 ? &extent.below : &extent.above;
        *end = sf_sum(*end, sf_product(layout->length[axis] - 1, sf_abs(layout->stride[axis])));
    }
    return extent;
}

sf_extent sf_extent_union(sf_extent a, sf_extent b) {
    return (sf_extent){sf_max(a.below, b.below), sf_max(a.above, b.above)};
}

void sf_layout_order(const sf_layout *layout, int order[SUREFFT_MAX_RANK]) {
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t stride = sf_abs(layout->stride[axis]);
        int place = axis;
        for (; place > 0 && sf_abs(layout->stride[order[place - 1]]) >= stride; place--) {
            order[place] = order[place - 1];
        }
        order[place] = axis;
    }
}

void sf_layout_pack_like(sf_layout *layout, const sf_layout *model) {
    int order[SUREFFT_MAX_RANK];
    sf_layout_order(model, order);
    int64_t stride = layout->width;
    layout->imaginary = 0;
    for (int i = 0; i < model->rank; i++) {
        layout->stride[order[i]] = stride;
        stride = sf_product(stride, sf_max(layout->length[order[i]], 1));
    }
}

void sf_layout_pack(sf_layout *layout) {
    sf_layout_pack_like(layout, &(sf_layout){.rank = layout->rank});
}

enum {
    MOST_DIMENSIONS = 2 * (SUREFFT_MAX_RANK + 1),
    SEARCH_STEPS = 1 << 22 /* a few hundredths of a second */
};

/* The points sum i[d] stride[d], 0 <= i[d] < length[d], with strides positive and rising. */
typedef struct {
    int count;
    int64_t length[MOST_DIMENSIONS];
    int64_t stride[MOST_DIMENSIONS];
    int64_t reach[MOST_DIMENSIONS];   /* the largest sum of the dimensions before d */
    int64_t divisor[MOST_DIMENSIONS]; /* what divides every sum up to and including d */
    int64_t budget;                   /* the steps that a search may still take */
} lattice;

static void lattice_add(lattice *points, int64_t length, int64_t stride) {
    if (length < 2) {
        return;
    }
    int place = points->count++;
    for (; place > 0 && points->stride[place - 1] > sf_abs(stride); place--) {
        points->length[place] = points->length[place - 1];
        points->stride[place] = points->stride[place - 1];
    }
    points->length[place] = length;
    points->stride[place] = sf_abs(stride);
}

/* The two parts of a planar layout are one more dimension. */
static void lattice_add_parts(lattice *points, const sf_layout *layout, int scalar_bytes) {
    lattice_add(points, layout->imaginary ? 2 : 1, layout->imaginary * scalar_bytes);
}

/* Joins each dimension to the one before it if their sums are evenly spaced, and fills in the
 * reaches and divisors. The set of points stays the same. */
static void lattice_simplify(lattice *points) {
    int kept = 0;
    int64_t reach = 0;
    for (int d = 0; d < points->count; d++) {
        const int64_t length = points->length[d];
        const int64_t stride = points->stride[d];
        if (stride == 0) {
            continue;
        }
        const int64_t inner = kept > 0 ? points->stride[kept - 1] : 0;
        if (inner > 0 && stride % inner == 0 && stride / inner <= points->length[kept - 1]) {
            points->length[kept - 1] += (length - 1) * (stride / inner);
        } else {
            points->length[kept] = length;
            points->stride[kept] = stride;
            points->reach[kept] = reach;
            points->divisor[kept] = sf_gcd(kept > 0 ? points->divisor[kept - 1] : 0, stride);
            kept++;
        }
        reach += (length - 1) * stride;
    }
    points->count = kept;
}

/* Whether a point of the dimensions up to d lies between `top - slack` and `top`. */
static bool has_point_near(lattice *points, int d, int64_t top, int64_t slack) {
    if (d < 0 || top < 0) {
        return top >= 0 && top <= slack;
    }
    if (top % points->divisor[d] > slack) {
        return false;
    }
    const int64_t stride = points->stride[d];
    const int64_t last = sf_min(points->length[d] - 1, top / stride);
    for (int64_t steps = sf_divide_up(sf_max(top - slack - points->reach[d], 0), stride);
         steps <= last; steps++) {
        if (--points->budget < 0 || has_point_near(points, d - 1, top - steps * stride, slack)) {
            return true;
        }
    }
    return false;
}

/* Whether a point lies between `top - slack` and `top`, or a bounded search cannot tell. */
static bool lattice_reaches(lattice points, int64_t top, int64_t slack) {
    lattice_simplify(&points);
    points.budget = SEARCH_STEPS;
    return has_point_near(&points, points.count - 1, top, slack);
}

/* Two points coincide if one or more steps along some dimension are undone by steps of either sign
 * along the smaller ones. Those are the points of `smaller`, less its middle, which is `reach`. */
static bool lattice_repeats(const lattice *points) {
    lattice smaller = {0};
    int64_t reach = 0;
    for (int d = 0; d < points->count; d++) {
        lattice both = smaller;
        lattice_add(&both, points->length[d] - 1, points->stride[d]);
        if (lattice_reaches(both, reach - points->stride[d], 0)) {
            return true;
        }
        lattice_add(&smaller, 2 * points->length[d] - 1, points->stride[d]);
        reach += (points->length[d] - 1) * points->stride[d];
    }
    return false;
}

bool sf_layout_overlaps(const sf_layout *layout) {
    lattice points = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        lattice_add(&points, layout->length[axis], layout->stride[axis] / sf_layout_grain(layout));
    }
    lattice_add_parts(&points, layout, 1);
    return sf_layout_count(layout, ~0U) > 0 && lattice_repeats(&points);
}

/* Count a's elements up from its lowest byte, and b's down from its highest. Two of them meet if
 * their steps together cover the way between those bytes, but for the widths of the two. */
bool sf_layouts_meet(const sf_layout *a, int a_scalar_bytes, const sf_layout *b, int b_scalar_bytes,
                     int64_t distance) {
    lattice points = {0};
    for (int axis = 0; axis < a->rank; axis++) {
        lattice_add(&points, a->length[axis], a->stride[axis] * a_scalar_bytes);
    }
    for (int axis = 0; axis < b->rank; axis++) {
        lattice_add(&points, b->length[axis], b->stride[axis] * b_scalar_bytes);
    }
    lattice_add_parts(&points, a, a_scalar_bytes);
    lattice_add_parts(&points, b, b_scalar_bytes);
    const int64_t lowest = -sf_layout_extent(a, ~0U).below * a_scalar_bytes;
    const int64_t highest = distance + sf_layout_extent(b, ~0U).above * b_scalar_bytes - 1;
    const int64_t slack =
        sf_layout_grain(a) * a_scalar_bytes + sf_layout_grain(b) * b_scalar_bytes - 2;
    return lattice_reaches(points, highest - lowest, slack);
}

bool sf_layouts_same_strides(const sf_layout *a, const sf_layout *b) {
    bool same = a->imaginary == b->imaginary;
    for (int axis = 0; axis < a->rank; axis++) {
        same &= a->length[axis] == 1 || a->stride[axis] == b->stride[axis];
    }
    return same;
}

/* `points` has any dimension that tells slices apart besides `axes`. */
static bool slices_are_separate(lattice points, const sf_layout *a, const sf_layout *b,
                                sf_axes axes) {
    /* This divides every distance between elements of one slice. */
    int64_t grain = sf_gcd(sf_abs(a->imaginary), sf_abs(b->imaginary));
    for (int axis = 0; axis < a->rank; axis++) {
        if (!sf_has_axis(axes, axis)) {
            grain = a->length[axis] > 1 ? sf_gcd(grain, sf_abs(a->stride[axis])) : grain;
            grain = b->length[axis] > 1 ? sf_gcd(grain, sf_abs(b->stride[axis])) : grain;
        } else if (a->length[axis] > 1 && a->stride[axis] != b->stride[axis]) {
            return false;
        } else {
            lattice_add(&points, a->length[axis], a->stride[axis]);
        }
    }
    /* Cover a slice by every multiple of the grain in its extent, each an element wide. */
    const sf_extent slice = sf_extent_union(sf_layout_extent(a, ~axes), sf_layout_extent(b, ~axes));
    const int64_t width = sf_max(sf_layout_grain(a), sf_layout_grain(b));
    if (grain == 0 || grain < width) {
        lattice_add(&points, slice.below + slice.above, 1);
    } else {
        lattice_add(&points, (slice.below + slice.above - 1) / grain + 1, grain);
        lattice_add(&points, width, 1);
    }
    return !lattice_repeats(&points);
}

bool sf_layouts_separate(const sf_layout *a, const sf_layout *b, sf_axes axes) {
    lattice points = {0};
    if (a->imaginary == 0 || a->imaginary != b->imaginary) {
        return slices_are_separate(points, a, b, axes);
    }
    sf_layout reals[2] = {*a, *b};
    reals[0].width = reals[1].width = 1;
    reals[0].imaginary = reals[1].imaginary = 0;
    lattice_add_parts(&points, a, 1);
    return slices_are_separate(points, &reals[0], &reals[1], axes);
}
