/* Exact numbering of the pairs of n items, for every count that fits 64 bits.
 *
 * This header stands alone: it includes nothing and needs no library. It compiles as C99, as C++,
 * and as CUDA host and device code under nvcc and NVRTC. Floating point only guesses, and integers
 * decide, so fast-math builds give the same answers. */
#ifndef SUREFFT_INDEX_H
#define SUREFFT_INDEX_H

#ifdef __CUDACC__
#define SUREFFT_INDEX_INLINE static inline __host__ __device__
#else
#define SUREFFT_INDEX_INLINE static inline
#endif

/* The library also exports the functions of the interface, for other languages. */
#if defined(SUREFFT_EXPORT_HELPERS_)
#define SUREFFT_INDEX_CHECKED __attribute__((visibility("default")))
#elif defined(__GNUC__)
#define SUREFFT_INDEX_CHECKED __attribute__((warn_unused_result)) SUREFFT_INDEX_INLINE
#else
#define SUREFFT_INDEX_CHECKED SUREFFT_INDEX_INLINE
#endif

/* Items, pairs and their counts. */
typedef unsigned long long surefft_index;

/* Each goes through a triangle of the matrix of (i, j), row by row. */
typedef enum surefft_pair_order {
    SUREFFT_UPPER = 0,      /* i < j: (0,1) (0,2) ... (1,2) ...; SciPy's condensed form */
    SUREFFT_UPPER_DIAG = 1, /* i <= j: (0,0) (0,1) ... (1,1) ... */
    SUREFFT_LOWER = 2,      /* i > j: (1,0) (2,0) (2,1) ...; k = i (i - 1) / 2 + j */
    SUREFFT_LOWER_DIAG = 3  /* i >= j: (0,0) (1,0) (1,1) ...; k = i (i + 1) / 2 + j */
} surefft_pair_order;

/* A function that fails leaves its results as they were. Numbers are never reused. */
typedef enum surefft_index_status {
    SUREFFT_INDEX_OK = 0,
    SUREFFT_INDEX_ERROR_ORDER = 1,         /* not one of the four */
    SUREFFT_INDEX_ERROR_TOO_MANY = 2,      /* n items have 2^64 pairs or more */
    SUREFFT_INDEX_ERROR_RANGE = 3,         /* n items have no such index, or no such pair */
    SUREFFT_INDEX_ERROR_NOT_TRIANGULAR = 4 /* no n has that many pairs */
} surefft_index_status;

/* ---- Names that end in an underscore are not part of the interface. ---- */

/* The largest r for which r (r + 1) / 2 fits. */
#define SUREFFT_MOST_ROWS_ 6074000999ULL

/* Halves whichever factor is even, since their product may not fit. */
SUREFFT_INDEX_INLINE surefft_index surefft_triangle_(surefft_index rows) {
    return (rows + 1) / 2 * (rows | 1);
}

/* Within a few units of the square root of 2 k. */
SUREFFT_INDEX_INLINE surefft_index surefft_guess_rows_(surefft_index k) {
#ifdef __CUDA_ARCH__
    return k >> 40 == 0 ? (unsigned)sqrtf(2 * (float)k) : (surefft_index)sqrt(2 * (double)k);
#else
    /* Newton's method, which unlike sqrt needs no library. It falls until it has arrived. */
    surefft_index guess = 2;
    for (surefft_index rest = k; rest != 0; rest /= 4) {
        guess *= 2;
    }
    while (guess / 2 + k / guess < guess && guess > 1) {
        guess = guess / 2 + k / guess;
    }
    return guess;
#endif
}

/* The most whole rows, of 1, 2, 3, ... pairs, that k pairs fill. */
SUREFFT_INDEX_INLINE surefft_index surefft_whole_rows_(surefft_index k) {
#ifdef __CUDA_ARCH__
    /* Here 32 bits do. The root exceeds the answer by 0.5 to 1.5, and its error is under 0.1. */
    if (k >> 30 == 0) {
        const float twice = (float)(2 * (unsigned)k + 1);
        const unsigned guess = (unsigned)(twice * rsqrtf(twice));
        return guess - (guess * (guess + 1) > 2 * (unsigned)k);
    }
#endif
    surefft_index rows = surefft_guess_rows_(k);
    rows = rows < SUREFFT_MOST_ROWS_ ? rows : SUREFFT_MOST_ROWS_;
    while (surefft_triangle_(rows) > k) {
        rows--;
    }
    while (k - surefft_triangle_(rows) > rows) {
        rows++;
    }
    return rows;
}

/* 1 if the diagonal is left out, so that the first row is that of item 1. */
SUREFFT_INDEX_INLINE surefft_index surefft_gap_(surefft_pair_order order) {
    return order == SUREFFT_UPPER || order == SUREFFT_LOWER;
}

/* An upper order is the lower one backwards, with the items numbered backwards too. */
SUREFFT_INDEX_INLINE int surefft_is_upper_(surefft_pair_order order) {
    return order == SUREFFT_UPPER || order == SUREFFT_UPPER_DIAG;
}

/* ---- The interface ---- */

SUREFFT_INDEX_CHECKED surefft_index_status surefft_pair_count(surefft_pair_order order,
                                                              surefft_index n,
                                                              surefft_index *count) {
    const surefft_index rows = n == 0 ? 0 : n - surefft_gap_(order);
    if ((unsigned)order > SUREFFT_LOWER_DIAG) {
        return SUREFFT_INDEX_ERROR_ORDER;
    }
    if (rows > SUREFFT_MOST_ROWS_) {
        return SUREFFT_INDEX_ERROR_TOO_MANY;
    }
    *count = surefft_triangle_(rows);
    return SUREFFT_INDEX_OK;
}

SUREFFT_INDEX_CHECKED surefft_index_status surefft_pair_from_index(surefft_pair_order order,
                                                                   surefft_index n, surefft_index k,
                                                                   surefft_index *i,
                                                                   surefft_index *j) {
    surefft_index count = 0;
    const surefft_index_status status = surefft_pair_count(order, n, &count);
    if (k >= count) {
        return status != SUREFFT_INDEX_OK ? status : SUREFFT_INDEX_ERROR_RANGE;
    }
    const surefft_index lower = surefft_is_upper_(order) ? count - 1 - k : k;
    const surefft_index rows = surefft_whole_rows_(lower);
    const surefft_index row = rows + surefft_gap_(order);
    const surefft_index column = lower - surefft_triangle_(rows);
    *i = surefft_is_upper_(order) ? n - 1 - row : row;
    *j = surefft_is_upper_(order) ? n - 1 - column : column;
    return SUREFFT_INDEX_OK;
}

/* The pair must be the way round that the order has it. */
SUREFFT_INDEX_CHECKED surefft_index_status surefft_index_from_pair(surefft_pair_order order,
                                                                   surefft_index n, surefft_index i,
                                                                   surefft_index j,
                                                                   surefft_index *k) {
    surefft_index count = 0;
    const surefft_index_status status = surefft_pair_count(order, n, &count);
    if (status != SUREFFT_INDEX_OK) {
        return status;
    }
    const surefft_index row = surefft_is_upper_(order) ? n - 1 - i : i;
    const surefft_index column = surefft_is_upper_(order) ? n - 1 - j : j;
    if (i >= n || j >= n || row < column + surefft_gap_(order)) {
        return SUREFFT_INDEX_ERROR_RANGE;
    }
    const surefft_index lower = surefft_triangle_(row - surefft_gap_(order)) + column;
    *k = surefft_is_upper_(order) ? count - 1 - lower : lower;
    return SUREFFT_INDEX_OK;
}

/* The n that has `count` pairs. Without the diagonal both 0 and 1 have none, and this gives 1. */
SUREFFT_INDEX_CHECKED surefft_index_status surefft_items_from_count(surefft_pair_order order,
                                                                    surefft_index count,
                                                                    surefft_index *n) {
    if ((unsigned)order > SUREFFT_LOWER_DIAG) {
        return SUREFFT_INDEX_ERROR_ORDER;
    }
    const surefft_index rows = surefft_whole_rows_(count);
    if (surefft_triangle_(rows) != count) {
        return SUREFFT_INDEX_ERROR_NOT_TRIANGULAR;
    }
    *n = rows + surefft_gap_(order);
    return SUREFFT_INDEX_OK;
}

#endif
