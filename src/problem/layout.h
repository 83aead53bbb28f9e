/* Where the elements of an array lie. All distances are in scalars: a complex element is two. */
#ifndef SF_LAYOUT_H
#define SF_LAYOUT_H

#include "surefft.h"

#include <stdbool.h>

typedef struct {
    int rank;
    int width; /* scalars in an element */
    int64_t length[SUREFFT_MAX_RANK];
    int64_t stride[SUREFFT_MAX_RANK];
    /* If this is not 0 the layout is planar, and its imaginary parts lie this far away. */
    int64_t imaginary;
} sf_layout;

/* The scalars of an element that lie together. The caller's strides count these. */
static inline int sf_layout_grain(const sf_layout *layout) {
    return layout->imaginary ? 1 : layout->width;
}

/* The distance from the real part of a complex element to its imaginary part. */
static inline int64_t sf_layout_imaginary(const sf_layout *layout) {
    return layout->imaginary ? layout->imaginary : 1;
}

/* The scalars from `below` before element zero to just short of `above` after it. */
typedef struct {
    int64_t below, above;
} sf_extent;

/* A set of axes: bit a stands for axis a. */
typedef unsigned sf_axes;

static inline bool sf_has_axis(sf_axes axes, int axis) {
    return (axes >> axis & 1) != 0;
}

static inline sf_axes sf_all_axes(int rank) {
    return rank > 0 ? (1U << rank) - 1 : 0;
}

/* The elements, and the extent, of a layout along some axes. They saturate at INT64_MAX. */
int64_t sf_layout_count(const sf_layout *layout, sf_axes axes);
sf_extent sf_layout_extent(const sf_layout *layout, sf_axes axes);

sf_extent sf_extent_union(sf_extent a, sf_extent b);

/* Lists the axes by the rising magnitude of their strides. On a tie the later axis is first. */
void sf_layout_order(const sf_layout *layout, int order[SUREFFT_MAX_RANK]);

/* Sets row-major strides with no gaps. Like the next function, it interleaves complex elements. */
void sf_layout_pack(sf_layout *layout);

/* Sets strides with no gaps, in the same order of axes as `model`. */
void sf_layout_pack_like(sf_layout *layout, const sf_layout *model);

/* Whether two elements may share a scalar. Exact, but for layouts so tangled that a bounded search
 * cannot tell, which count as overlapping. */
bool sf_layout_overlaps(const sf_layout *layout);

/* Whether an element of `a` may share a byte with one of `b`, whose element zero lies `distance`
 * bytes above a's. Neither is empty. It is as exact as sf_layout_overlaps. */
bool sf_layouts_meet(const sf_layout *a, int a_scalar_bytes, const sf_layout *b, int b_scalar_bytes,
                     int64_t distance);

/* Whether two layouts of one shape put every element in the same place. */
bool sf_layouts_same_strides(const sf_layout *a, const sf_layout *b);

/* Given two layouts with one element zero: whether each slice at fixed indices along `axes` has,
 * in both layouts together, memory that no other slice touches. */
bool sf_layouts_separate(const sf_layout *a, const sf_layout *b, sf_axes axes);

#endif
