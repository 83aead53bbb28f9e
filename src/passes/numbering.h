/* How a kernel finds the index of an element that it gives to a callback.
 *
 * A callback is a part of a map, as a window and a gate are (see map.h), and the map finds the
 * address of each sample for all three. Only the index is found here. It could be carried through
 * the loops with strides, as a gate's offset is. But an end may have both a gate and a callback, so
 * the index would need strides of its own in the arguments of every kernel, and in every repeat and
 * chain. In a layout that is not row-major, those strides would also keep loops from merging and
 * passes from being chained. Deriving the index from the address costs other kernels nothing.
 *
 * In most layouts each stride clears all the smaller ones, so an
 * element's distance from the lowest one is a number in mixed radix, whose *digits* are its indices
 * along the axes. For 3 rows of 5 floats that are padded to 6, the distance 52 is 2 × 24 + 1 × 4,
 * and so the index is 2 × 5 + 1. Neighbouring axes that are packed make one digit.
 *
 * In other layouts, such as sliding windows, an address does not tell which element is meant. The
 * passes are then given a packed layout in its place, and the digits yield the true address too. */
#ifndef SF_NUMBERING_H
#define SF_NUMBERING_H

#include "problem/problem.h"

typedef struct {
    int64_t length;
    int64_t unit;   /* in the layout that the passes have, in bytes */
    int64_t weight; /* in the index */
    int64_t stride; /* in the true layout, in bytes */
} sf_index_digit;

typedef struct {
    const surefft_callback *code; /* NULL if there is no callback */
    int width, element_bytes;
    bool repacked; /* the passes do not have the true layout */
    bool narrow;   /* every distance and every index fits 32 bits without a sign */
    int64_t below; /* the bytes from the lowest element to element zero */
    int64_t first; /* the index of the lowest element, less that of element zero */
    int count;
    sf_index_digit digit[SUREFFT_MAX_RANK]; /* the highest first */
} sf_numbering;

/* The layout that passes use for a side. `end` says whether they load it or store it. */
sf_layout sf_numbering_layout(const sf_problem *problem, surefft_side side, int end);

sf_numbering sf_numbering_create(const sf_problem *problem, surefft_side side, int end);

/* Elements that are evenly spaced, in memory and in their indices. */
typedef struct {
    int64_t count;
    int64_t offset, stride; /* in bytes, the first from element zero */
    int64_t index, index_step;
} sf_numbered_run;

/* A pass walks `count` elements, `step` bytes apart, from `offset` bytes past element zero. This
 * describes the first of them, and as many more as are evenly spaced with it. */
sf_numbered_run sf_numbering_run(const sf_numbering *numbering, int64_t offset, int64_t step,
                                 int64_t count);

#endif
