/* A line too long for a tile, as a product of lengths that fit: its digits. */
#ifndef SF_DIGITS_H
#define SF_DIGITS_H

#include "passes/target.h"

#include <stdint.h>

enum {
    SF_MAX_DIGITS = 8
};

typedef struct {
    int count;
    int64_t length[SF_MAX_DIGITS];
} sf_digits;

/* Of the digits from `first` up to `end`. */
int64_t sf_digits_product(const sf_digits *digits, int first, int end);

/* At least two digits, the one that takes most room in a tile first; or none, if a prime factor of
 * the length is too large. */
sf_digits sf_digits_choose(const sf_target *target, int scalar_bytes, int64_t length);

/* A length from `least` on that splits into small radices. */
int64_t sf_smooth_length(int64_t least);

/* The most room in a tile that a line of this length can need. */
int64_t sf_line_room(int64_t length);

#endif
