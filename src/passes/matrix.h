/* The matrices of the real transforms, for a device that multiplies short lines by them. */
#ifndef SF_PASSES_MATRIX_H
#define SF_PASSES_MATRIX_H

#include "base/roots.h"
#include "problem/problem.h"

/* The forward transform of one kind. Only SUREFFT_REAL may be `inverse`, `conjugated` or `folded`.
 * The scalars of its spectrum are the real and the imaginary part of each bin in turn. */
typedef struct {
    surefft_kind kind;
    int64_t length;
    double scale; /* that of its task, with the factors that cosine.c gives it */
    /* The square of the weight that moves from the edge inputs to the edge outputs: see cosine.c.
     */
    int edge;
    bool inverse;
    bool conjugated; /* its bins are */
    bool folded; /* each sample will be added to its mirror image, so sample n / 2 counts half */
} sf_matrix;

bool sf_matrices_are_same(const sf_matrix *a, const sf_matrix *b);

/* Describes what one direction does along an axis that has two real sides, but for its scale. */
sf_matrix sf_matrix_of_axis(const sf_problem *problem, sf_direction direction, int axis);

/* Returns the order of the roots of unity that the entries are made from. */
int64_t sf_matrix_order(const sf_matrix *matrix);

/* Sets the weights of the first `count` inputs in one output, precisely enough for scalars of that
 * size. `roots` are those of the matrix's order. */
void sf_matrix_weights(const sf_matrix *matrix, const sf_roots *roots, size_t scalar_bytes,
                       int64_t output, int64_t count, double *weights);

#endif
