/* How one line is transformed inside a tile.
 *
 * A line of length = m * rough points goes through in-place stages, by decimation in frequency.
 * The first `split_count` have radices whose product is m. If rough > 1 they leave m sub-lines, and
 * each of those is transformed as a cyclic convolution of `padded` slots: the other stages forward,
 * a product with a filter, then the same stages in reverse order. For example 1099 = 7 * 157 is a
 * stage of 7, then Rader's convolution of 156 = 12 * 13. */
#ifndef SF_LINE_H
#define SF_LINE_H

#include "butterfly/butterfly.h"
#include "passes/arguments.h"

typedef struct {
    int length;
    int inputs, outputs; /* points from these on are zero, or not wanted */
    sf_method method;
    int rough, padded;
    int split_count, stage_count;
    int radix[SF_MAX_STAGES];
    int gap[SF_MAX_STAGES]; /* unused places in the tile after each step of that stage's digit */
} sf_line;

/* The radices and the room that a device offers for a line. */
typedef struct {
    double cost[SF_MAX_RADIX + 1]; /* of a stage, for each point; 0 if there is no such radix */
    int capacity;
} sf_line_rules;

enum {
    SF_MAX_LINE_CHOICES = 32,
    /* Below this a prime's own butterfly always beats a convolution. */
    SF_SMALLEST_CONVOLVED = 29
};

/* Lists promising ways to transform a line, the cheapest first, with radices in falling order.
 * Returns how many: 0 if the line does not fit. With `cyclic` the ways are those of SF_CYCLIC, for
 * which the length must be a product of two radices or more. */
int sf_line_choices(const sf_line_rules *rules, int length, int inputs, int outputs, bool cyclic,
                    sf_line choices[SF_MAX_LINE_CHOICES]);

/* Rader's method keeps point 0 of each sub-line in a slot after the others. */
static inline int sf_line_least_gap(const sf_line *line, int stage) {
    return line->method == SF_RADER && stage == line->split_count - 1;
}

/* The distance between the points of a butterfly: in the line or sub-line, and in the tile. */
int sf_line_span(const sf_line *line, int stage);
int sf_line_pitch(const sf_line *line, int stage);

/* Returns how many places the line takes up in the tile. */
int sf_line_footprint(const sf_line *line);

/* Where a slot of a sub-line lies. With SF_DIRECT every point is a sub-line of one slot. */
int sf_line_place(const sf_line *line, int sub_line, int slot);

/* The sub-line in which the split stages leave bin k. */
int sf_line_reverse(const sf_line *line, int k);

/* These return how many of a sub-line's points may be non-zero, and how many are wanted. */
int sf_line_rough_inputs(const sf_line *line);
int sf_line_rough_outputs(const sf_line *line);

/* The shortest cyclic convolution that Bluestein's method can use. */
long long sf_bluestein_least(long long inputs, long long outputs);

#endif
