/* A caller's description of pairs, checked, with its defaults filled in. */
#ifndef SF_PAIRS_PROBLEM_H
#define SF_PAIRS_PROBLEM_H

#include "pairs/shared/job.h"
#include "problem/buffers.h"
#include "surefft_pairs.h"

enum {
    SF_PAIR_ARRAYS = SUREFFT_PAIRS_RESULT + 1
};

typedef struct {
    surefft_pairs_problem given; /* without its pointers, which belong to the caller */
    int scalar_bytes;
    sf_method_of_pairs method; /* but for the pitch, which each back end chooses */
    sf_grid grid;              /* its list is the problem's own */
    double *taper;
    sf_layout input[2];
    int64_t pair_count, row_length, row_bytes;
} sf_pairs;

/* Destroy it even after a failure. */
surefft_status sf_pairs_create(const surefft_pairs_problem *given, sf_pairs *pairs);
void sf_pairs_destroy(sf_pairs *pairs);

/* The bytes of an array before and from its element zero, with `count` pairs in the result. They
 * saturate at INT64_MAX. */
sf_extent sf_pairs_extent(const sf_pairs *pairs, surefft_pairs_array array, int64_t count);

/* Those of the taper and the list, as a GPU holds them. */
int64_t sf_pairs_taper_bytes(const sf_pairs *pairs);
int64_t sf_pairs_list_bytes(const sf_pairs *pairs);

/* Those of the windows' scales, in scratch. */
int64_t sf_pairs_scale_bytes(const sf_pairs *pairs);

extern const char *const sf_pairs_array_names[SF_PAIR_ARRAYS];

/* Whether the rows are made by an inverse transform. */
static inline bool sf_pairs_in_time(const sf_pairs *pairs) {
    return pairs->method.output <= SF_PEAK;
}

/* Refuses a workspace of `least` bytes, which is over the limit. */
surefft_status sf_pairs_refuse_limit(const sf_pairs *pairs, int64_t least);

/* One run, checked. A region that is not used is empty. */
typedef struct {
    sf_region array[SF_PAIR_ARRAYS];
    bool on_host[SF_PAIR_ARRAYS];
    sf_region scratch;
    int64_t first, count;
    bool accumulates, reuses;
    void *stream;
    void (*progress)(void *context, double fraction);
    void *progress_context;
} sf_pairs_run;

/* All but the job's taper and its scratch. */
sf_job sf_pairs_job(const sf_pairs *pairs, const sf_pairs_run *run, int64_t pitch);

#endif
