/* Moving numbers between lanes. */
#ifndef SF_SHUFFLES_H
#define SF_SHUFFLES_H

#include "device/cpu/recipe.h"
#include "device/cpu/vector.h"

/* Shuffles are cheap within a piece of 16 bytes, and of whole pieces. */
#define SF_PIECE (16 / (int)sizeof(scalar))
#define SF_PIECES (SF_LANES / SF_PIECE)
#define SF_LINE_IN(i) SF_LINE_IN_LANE(i, SF_LANES, SF_PIECE)
#define SF_LANE_OF(i)                                                                              \
    ((i) % (SF_LANES / 2) / (SF_PIECE / 2) * SF_PIECE + (i) / (SF_LANES / 2) * (SF_PIECE / 2) +    \
     (i) % (SF_PIECE / 2))
#define SF_REAL_PARTS(i) (2 * SF_LINE_IN(i))
#define SF_IMAGINARY_PARTS(i) (2 * SF_LINE_IN(i) + 1)
#define SF_FIRST_HALF(i) ((i) % 2 * SF_LANES + SF_LANE_OF((i) / 2))
#define SF_SECOND_HALF(i) (SF_FIRST_HALF(i) + SF_PIECE / 2)
#define SF_EVEN_PIECES(i) ((i) + (i) / SF_PIECE * SF_PIECE)
#define SF_ODD_PIECES(i) (SF_EVEN_PIECES(i) + SF_PIECE)
#define SF_BACKWARDS(i) (SF_LANES - 1 - (i))
#define SF_IN_TURN(i) ((i) + (i) % 2 * SF_LANES) /* one vector's even lanes, and another's odd */

/* From interleaved scalars to real and imaginary parts, and back: see SF_LINE_IN_LANE. */
SF_INLINE point take_apart(lanes a, lanes b) {
    return (point){{SF_SHUFFLE(a, b, SF_REAL_PARTS), SF_SHUFFLE(a, b, SF_IMAGINARY_PARTS)}};
}

SF_INLINE point interleave(lanes a, lanes b) {
    return (point){{SF_SHUFFLE(a, b, SF_FIRST_HALF), SF_SHUFFLE(a, b, SF_SECOND_HALF)}};
}

/* Neighbouring complex numbers. */
SF_INLINE point load_point(const void *address) {
    return take_apart(load_lanes(address), load_lanes((const char *)address + sizeof(lanes)));
}

SF_INLINE void store_point(void *address, point value) {
    const point zipped = interleave(value.re, value.im);
    store_lanes(address, zipped.part[0]);
    store_lanes((char *)address + sizeof(lanes), zipped.part[1]);
}

SF_INLINE point broadcast(number a) {
    return (point){{a.re - (lanes){0}, a.im - (lanes){0}}};
}

SF_INLINE number first_lane(point a) {
    return (number){a.re[0], a.im[0]};
}

/* Part by part: as one assignment, the compiler may take the point through the stack. */
SF_INLINE void put_point(point *to, point value) {
    to->re = value.re;
    to->im = value.im;
}

/* Neighbouring real numbers, in the same order of lanes. */
SF_INLINE lanes load_reals(const char *address) {
    const lanes value = load_lanes(address);
    return SF_SHUFFLE(value, value, SF_LINE_IN);
}

SF_INLINE void store_reals(char *address, lanes value) {
    store_lanes(address, SF_SHUFFLE(value, value, SF_LANE_OF));
}

SF_INLINE point backwards(point a) {
    return (point){{SF_SHUFFLE(a.re, a.re, SF_BACKWARDS), SF_SHUFFLE(a.im, a.im, SF_BACKWARDS)}};
}

#define SF_UNROLL _Pragma("GCC unroll 16")

/* Hides a value from the compiler, which then takes a loop as it is written. Otherwise it may make
 * vectors of the loop, or give each point of a butterfly a pointer of its own. Preparing those
 * takes longer than a short loop takes to run. */
#define SF_CONCEAL(value) __asm__("" : "+r"(value))

/* Transposes each square of pieces. A round rotates the bits of (row, lane) by one. */
SF_INLINE void transpose_within_pieces(lanes rows[SF_PIECE]) {
    SF_UNROLL
    for (int round = 0; round < SF_PIECE / 2; round++) {
        point zipped[SF_PIECE / 2];
        SF_UNROLL
        for (int i = 0; i < SF_PIECE / 2; i++) {
            zipped[i] = interleave(rows[i], rows[i + SF_PIECE / 2]);
        }
        SF_UNROLL
        for (int i = 0; i < SF_PIECE; i++) {
            rows[i] = zipped[i / 2].part[i % 2];
        }
    }
}

/* Of rows that are `step` apart. */
SF_INLINE void transpose_pieces(lanes *rows, int step) {
    SF_UNROLL
    for (int round = 0; round < SF_PIECES / 2; round++) {
        lanes before[SF_PIECES + 1];
        SF_UNROLL
        for (int i = 0; i < SF_PIECES; i++) {
            before[i] = rows[i * step];
        }
        SF_UNROLL
        for (int i = 0; i < SF_PIECES / 2; i++) {
            const lanes a = before[2 * i];
            const lanes b = before[2 * i + 1];
            rows[i * step] = SF_SHUFFLE(a, b, SF_EVEN_PIECES);
            rows[(i + SF_PIECES / 2) * step] = SF_SHUFFLE(a, b, SF_ODD_PIECES);
        }
    }
}

SF_INLINE void transpose(lanes rows[SF_LANES]) {
    SF_UNROLL
    for (int i = 0; i < SF_PIECE; i++) {
        transpose_pieces(rows + i, SF_PIECE);
    }
    SF_UNROLL
    for (int i = 0; i < SF_LANES; i += SF_PIECE) {
        transpose_within_pieces(rows + i);
    }
}

#define SF_FIRST_PAIRS(i) ((i) / 4 * 4 + (i) % 2 + (i) % 4 / 2 * SF_LANES)
#define SF_SECOND_PAIRS(i) (SF_FIRST_PAIRS(i) + SF_PIECE / 2)

/* A square of SF_LANES / 2 complex numbers on a side. */
SF_INLINE void transpose_numbers(lanes rows[SF_LANES / 2]) {
    SF_UNROLL
    for (int i = 0; i < SF_PIECE / 2; i++) {
        transpose_pieces(rows + i, SF_PIECE / 2);
    }
    SF_UNROLL
    for (int i = 0; SF_PIECE == 4 && i + 1 < SF_LANES / 2; i += 2) {
        const lanes a = rows[i];
        const lanes b = rows[i + 1];
        rows[i] = SF_SHUFFLE(a, b, SF_FIRST_PAIRS);
        rows[i + 1] = SF_SHUFFLE(a, b, SF_SECOND_PAIRS);
    }
}

/* Turns bins k and n - k of a row of 2 n reals, taken as n complex numbers, into those of the row
 * itself, doubled; and with both conjugated, back. `turned` is (low - conj(high)) w(k, 2 n). */
SF_INLINE void unpack(point *low, point *high, point turned) {
    const point even = plus(*low, conjugate(*high));
    *low = (point){{even.re + turned.im, even.im - turned.re}};
    *high = (point){{even.re - turned.im, -turned.re - even.im}};
}

#endif
