/* Where each row of a triangle starts, by closed forms in 128 bits. For the host and the device. */
#ifndef TEST_ROWS_H
#define TEST_ROWS_H

#include <stdbool.h>
#include <surefft_index.h>

SUREFFT_INDEX_INLINE bool has_diagonal(surefft_pair_order order) {
    return order == SUREFFT_UPPER_DIAG || order == SUREFFT_LOWER_DIAG;
}

SUREFFT_INDEX_INLINE surefft_index most_items(surefft_pair_order order) {
    return has_diagonal(order) ? 6074000999ULL : 6074001000ULL;
}

/* Row n starts at the number of pairs. */
SUREFFT_INDEX_INLINE __uint128_t row_start(surefft_pair_order order, __uint128_t n, __uint128_t i) {
    const __uint128_t diagonal = has_diagonal(order) ? i : 0;
    const bool upper = order == SUREFFT_UPPER || order == SUREFFT_UPPER_DIAG;
    return (upper ? i * (2 * n - i - 1) : i * i - i) / 2 + diagonal;
}

SUREFFT_INDEX_INLINE bool maps_both_ways(surefft_pair_order order, surefft_index n, surefft_index k,
                                         surefft_index i, surefft_index j) {
    surefft_index found[3] = {0, 0, 0};
    return surefft_pair_from_index(order, n, k, &found[0], &found[1]) == SUREFFT_INDEX_OK &&
           surefft_index_from_pair(order, n, i, j, &found[2]) == SUREFFT_INDEX_OK &&
           found[0] == i && found[1] == j && found[2] == k;
}

/* The first and the last pair of row i, if it has any. */
SUREFFT_INDEX_INLINE bool row_is_exact(surefft_pair_order order, surefft_index n, surefft_index i) {
    const surefft_index start = (surefft_index)row_start(order, n, i);
    const surefft_index length = (surefft_index)row_start(order, n, i + 1) - start;
    const surefft_index first =
        order == SUREFFT_UPPER || order == SUREFFT_UPPER_DIAG ? n - length : 0;
    return length == 0 || (maps_both_ways(order, n, start, i, first) &&
                           maps_both_ways(order, n, start + length - 1, i, first + length - 1));
}

#endif
