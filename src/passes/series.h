/* A series of passes, one for each digit of a long line: see long_axis.c. */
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
} sf_terminal;

typedef struct {
    const sf_task *task; /* for the maps of the ends that have a view */
    int axis;
    sf_digits digits;             /* in the order of their passes */
    int64_t place[SF_MAX_DIGITS]; /* each digit's weight in scratch */
    int real_digit;               /* the one whose pass is real, or -1 */
    int64_t unit_place;           /* of the digit whose values are an open chain's units, or 0 */
    int64_t real_length;
    sf_view scratch;
    sf_terminal end[2];
    double scale;
} sf_series;

/* Sets the digits' places in scratch, and returns how many points a line has there. */
int64_t sf_series_place(sf_series *s);

/* Turns the order of the passes round, and leaves every digit in its place. */
void sf_series_reverse(sf_series *s);

/* If `filter` is not -1, the digit's lines are convolved with their parts of the table there. */
surefft_status sf_series_add_pass(sf_builder *builder, const sf_series *s, int digit,
                                  int64_t filter);

/* The digits from `first` up to `end`. */
surefft_status sf_series_add_passes(sf_builder *builder, const sf_series *s, int first, int end);

#endif
