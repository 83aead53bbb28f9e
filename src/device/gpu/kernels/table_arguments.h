/* What the kernel that computes a long table is told. This file is valid C and C++. */
#ifndef SF_TABLE_ARGUMENTS_H
#define SF_TABLE_ARGUMENTS_H

/* Entry k is, with w(j) = exp(-2 pi i j / order): */
typedef enum {
    SF_FORMULA_CHIRP,     /* w(k^2) for k < ahead, w((count - k)^2) for count - k < behind, or 0 */
    SF_FORMULA_ROTATIONS, /* w(first + k step) */
    SF_FORMULA_WINDOW     /* the real number term[0] + term[1] Re w(k) + term[2] Re w(2 k) */
} sf_formula;

typedef struct {
    char *table;
    long long count, order;
    long long ahead, behind, first, step;
    double term[3];
    double edge[2]; /* factors of the first and the last entry */
    sf_formula formula;
    int scalar_bytes, conjugate;
} sf_table_arguments;

#endif
