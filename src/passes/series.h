/* A *series* is the passes of one long line, one for each digit, in one direction.
 *
 * With n = a b, the first pass transforms b columns of a points and multiplies bin k of column c by
 * w(k c, n); the second transforms a rows of b points, and stores them transposed. More digits
 * repeat the first step. A real line gives its first digit real columns, two to a line, and keeps
 * half of their bins; its inverse does the same from the other end. */
#ifndef SF_SERIES_H
#define SF_SERIES_H

#include "passes/builder.h"

/* Where a series of passes starts or ends. */
typedef struct {
    const sf_view *view; /* the caller's line in natural order; NULL to stay in scratch */
    sf_form form;
    bool conjugate;
    int64_t count;   /* of the line's points in the view */
    int64_t factors; /* the offset of their table, or -1 */
} sf_series_end;

typedef struct {
    const sf_task *task; /* for the maps of the ends that have a view */
    int axis;
    sf_digits digits;             /* in the order of their passes */
    int64_t place[SF_MAX_DIGITS]; /* each digit's weight in scratch */
    int real_digit;               /* the digit whose pass is real, or -1 */
    int64_t unit_place;           /* of the digit whose values are an open chain's units, or 0 */
    int64_t real_length;
    sf_view scratch;
    sf_series_end end[2];
    double scale;
    sf_multiplier product; /* of the first pass, which then goes both ways */
} sf_series;

/* Sets the digits' places in scratch, and returns how many points a line has there. */
int64_t sf_series_place_digits(sf_series *s);

/* Reverses the order of the passes, and leaves every digit in its place. */
void sf_series_reverse(sf_series *s);

/* Adds the pass of one digit. Unless `filter` is -1, the digit's lines are convolved with the table
 * at that offset. */
surefft_status sf_series_add_pass(sf_builder *builder, const sf_series *s, int digit,
                                  int64_t filter);

/* Adds the passes of the digits from `first` up to `end`. */
surefft_status sf_series_add_passes(sf_builder *builder, const sf_series *s, int first, int end);

#endif
