/* `surefft pair`: the pair of items that has a given index. */
#include "command.h"
#include "options.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <surefft_index.h>

const char *const pair_orders[] = {"upper", "upper-diag", "lower", "lower-diag", NULL};

static bool print_pair(surefft_pair_order order, surefft_index n, surefft_index k) {
    surefft_index count;
    surefft_index i;
    surefft_index j;
    if (surefft_pair_count(order, n, &count) != SUREFFT_INDEX_OK) {
        return FAIL("%llu items have more pairs than 64 bits can count; give a smaller --n", n);
    }
    if (surefft_pair_from_index(order, n, k, &i, &j) != SUREFFT_INDEX_OK) {
        return FAIL("there is no pair %llu: %llu items have %llu in the order %s, numbered from 0",
                    k, n, count, pair_orders[order]);
    }
    printf("%llu %llu\n", i, j);
    return true;
}

static int run(const command *self, char **words) {
    const char *items = NULL;
    const char *order_name = NULL;
    const option options[] = {{"--n", &items, false}, {"--order", &order_name, false}, {0}};
    int operands = 0;
    if (!options_parse(words, options, &operands)) {
        return EXIT_USAGE;
    }
    if (operands != 1 || !items) {
        report("%s takes one index and --n, as in `surefft pair 7 --n 5`", self->name);
        return EXIT_USAGE;
    }
    uint64_t k = 0;
    uint64_t n = 0;
    int order = SUREFFT_UPPER;
    if (!options_read_unsigned("K", words[0], &k) || !options_read_unsigned("--n", items, &n) ||
        !options_read_choice("--order", order_name, pair_orders, &order)) {
        return EXIT_USAGE;
    }
    return print_pair((surefft_pair_order)order, n, k) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command pair_command = {
    "pair",
    "K --n N [--order O]",
    "Print `i j`, the pair of N items that has the index K",
    "Items and indices count from 0. Each order goes through a triangle row by row:\n"
    "  upper        i < j, SciPy's condensed form (the default)\n"
    "  upper-diag   i <= j\n"
    "  lower        i > j, so K = i (i - 1) / 2 + j\n"
    "  lower-diag   i >= j\n",
    run,
};
