/* The pair index on the host, against 128-bit arithmetic. It is built with fast math. */
#include <surefft_index.h>

#include "rows.h"
#include "test.h"

static const surefft_pair_order orders[] = {SUREFFT_UPPER, SUREFFT_UPPER_DIAG, SUREFFT_LOWER,
                                            SUREFFT_LOWER_DIAG};

static void every_pair_of_few_items(void) {
    for (int o = 0; o < 4; o++) {
        for (surefft_index n = 0; n <= 40; n++) {
            surefft_index k = 0;
            for (surefft_index cell = 0; cell < (n + 1) * (n + 1); cell++) {
                const surefft_index i = cell / (n + 1);
                const surefft_index j = cell % (n + 1);
                const bool listed[] = {(i < j), (i <= j), (i > j), (i >= j)};
                surefft_index found = 77;
                if (i < n && j < n && listed[o]) {
                    EXPECT_THAT(maps_both_ways(orders[o], n, k++, i, j), "%llu, %llu", i, j);
                } else {
                    EXPECT(surefft_index_from_pair(orders[o], n, i, j, &found) ==
                           SUREFFT_INDEX_ERROR_RANGE);
                    EXPECT(found == 77);
                }
            }
            surefft_index count = 77;
            EXPECT(surefft_pair_count(orders[o], n, &count) == SUREFFT_INDEX_OK && count == k);
            EXPECT(surefft_pair_from_index(orders[o], n, k, &count, &count) ==
                   SUREFFT_INDEX_ERROR_RANGE);
        }
    }
}

static void expect_rows(surefft_pair_order order, surefft_index n, surefft_index step) {
    for (surefft_index row = 0; row < n; row += step) {
        if (!EXPECT_THAT(row_is_exact(order, n, row) && row_is_exact(order, n, n - 1 - row),
                         "order %d, n %llu, row %llu from either end", (int)order, n, row)) {
            return;
        }
    }
}

static void ends_of_every_row(void) {
    for (int o = 0; o < 4; o++) {
        expect_rows(orders[o], 10000, 1);
        expect_rows(orders[o], (1 << 20) + 1, 1);
    }
}

static void ends_of_rows_up_to_the_limit(void) {
    for (int o = 0; o < 4; o++) {
        expect_rows(orders[o], most_items(orders[o]), 30011);
    }
}

static void where_floats_go_wrong(void) {
    EXPECT(maps_both_ways(SUREFFT_LOWER, 4999, 10619135, 4608, 4607));
    EXPECT(maps_both_ways(SUREFFT_UPPER, 46342, 1073767311 - 1, 46340, 46341));
    surefft_index n = 0;
    EXPECT(surefft_items_from_count(SUREFFT_LOWER, 12492501, &n) == SUREFFT_INDEX_OK && n == 4999);
    EXPECT(surefft_items_from_count(SUREFFT_UPPER, 1073767311, &n) == SUREFFT_INDEX_OK);
    EXPECT(n == 46342);
}

static void counts_and_limits(void) {
    surefft_index count = 0;
    surefft_index n = 0;
    for (int o = 0; o < 4; o++) {
        const surefft_index most = most_items(orders[o]);
        EXPECT(row_start(orders[o], most + 1, most + 1) >> 64 != 0);
        EXPECT(surefft_pair_count(orders[o], most + 1, &count) == SUREFFT_INDEX_ERROR_TOO_MANY);
        EXPECT(surefft_pair_from_index(orders[o], ~0ULL, 0, &n, &n) ==
               SUREFFT_INDEX_ERROR_TOO_MANY);
        EXPECT(surefft_items_from_count(orders[o], ~0ULL, &n) ==
               SUREFFT_INDEX_ERROR_NOT_TRIANGULAR);
        for (surefft_index items = most; items > 2; items -= items / 100 + 1) {
            EXPECT(surefft_pair_count(orders[o], items, &count) == SUREFFT_INDEX_OK);
            EXPECT(count == row_start(orders[o], items, items));
            EXPECT(surefft_items_from_count(orders[o], count, &n) == SUREFFT_INDEX_OK &&
                   n == items);
            EXPECT(surefft_items_from_count(orders[o], count - 1, &n) ==
                   SUREFFT_INDEX_ERROR_NOT_TRIANGULAR);
        }
    }
    EXPECT(surefft_items_from_count(SUREFFT_UPPER, 0, &n) == SUREFFT_INDEX_OK && n == 1);
    EXPECT(surefft_items_from_count(SUREFFT_UPPER_DIAG, 0, &n) == SUREFFT_INDEX_OK && n == 0);
    const surefft_pair_order unknown = (surefft_pair_order)4;
    EXPECT(surefft_pair_from_index(unknown, 5, 0, &n, &n) == SUREFFT_INDEX_ERROR_ORDER);
    EXPECT(surefft_items_from_count(unknown, 3, &n) == SUREFFT_INDEX_ERROR_ORDER);
}

static const test_case tests[] = {
    {"every_pair_of_few_items", every_pair_of_few_items},
    {"ends_of_every_row", ends_of_every_row},
    {"ends_of_rows_up_to_the_limit", ends_of_rows_up_to_the_limit},
    {"where_floats_go_wrong", where_floats_go_wrong},
    {"counts_and_limits", counts_and_limits},
};

TEST_MAIN(tests)
