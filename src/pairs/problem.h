/* A caller's description of pairs, checked, with its defaults filled in. */
#ifndef SF_PAIRS_PROBLEM_H
#define SF_PAIRS_PROBLEM_H

#include "pairs/shared/job.h"
#include "problem/buffers.h"
#include "surefft_pairs.h"

enum {
    SF_PAIR_ARRAYS = SUREFFT_PAIRS_COUNTS + 1
};

typedef struct {
    surefft_pairs_problem given; /* without its pointers, which belong to the caller */
    int scalar_bytes;
    sf_pairs_method method;
    sf_pair_set set; /* its list lies in the tables */
    /* The taper, the bins' weights and the list, each padded with zeros to a multiple of
     * SF_ALIGNMENT. */
    char *tables;
    int64_t weight_offset, list_offset, table_bytes;
    sf_layout input[2]; /* the signals and the others */
    int64_t pair_count, row_length, row_bytes;
} sf_pairs;

/* Checks a description. The caller frees the tables, even after a failure. */
surefft_status sf_pairs_create(const surefft_pairs_problem *given, sf_pairs *pairs);

/* Checks and copies the taper, the bins' weights and the list, once the method has been chosen. */
surefft_status sf_pairs_make_tables(const surefft_pairs_problem *given, sf_pairs *pairs);

/* The bytes of an array before and from its element zero, with `count` pairs in the result. They
 * saturate at INT64_MAX. */
sf_extent sf_pairs_extent(const sf_pairs *pairs, surefft_pairs_array array, int64_t count);

/* What messages call each surefft_pairs_array. */
extern const char *const sf_pairs_array_names[SF_PAIR_ARRAYS];

/* Whether the rows are made by an inverse transform. */
static inline bool sf_pairs_in_time(const sf_pairs *pairs) {
    return pairs->method.output <= SF_PEAK;
}

#endif
