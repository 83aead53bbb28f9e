/* The sizes of a problem's arrays, and what a run tells the kernels of them. */
#include "base/integers.h"
#include "base/status.h"
#include "pairs/problem.h"
#include "passes/tables.h"

#include <inttypes.h>

sf_extent sf_pairs_extent(const sf_pairs *pairs, surefft_pairs_array array, int64_t count) {
    if (array == SUREFFT_PAIRS_MASK) {
        return (sf_extent){0, sf_product(pairs->method.signals, pairs->method.windows)};
    }
    if (array == SUREFFT_PAIRS_RESULT) {
        return (sf_extent){0, sf_product(count, pairs->row_bytes)};
    }
    const sf_extent reals = sf_layout_extent(&pairs->input[array], ~0U);
    return (sf_extent){sf_product(reals.below, pairs->scalar_bytes),
                       sf_product(reals.above, pairs->scalar_bytes)};
}

int64_t sf_pairs_taper_bytes(const sf_pairs *pairs) {
    return sf_round_up(pairs->given.taper_count * (int64_t)sizeof(double), SF_ALIGNMENT);
}

int64_t sf_pairs_list_bytes(const sf_pairs *pairs) {
    return sf_round_up(pairs->given.list_count * 2 * (int64_t)sizeof(int), SF_ALIGNMENT);
}

int64_t sf_pairs_scale_bytes(const sf_pairs *pairs) {
    const int64_t windows = pairs->method.signals * pairs->method.windows;
    return sf_round_up(windows * (int64_t)sizeof(sf_window_scale), SF_ALIGNMENT);
}

surefft_status sf_pairs_refuse_limit(const sf_pairs *pairs, int64_t least) {
    return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                   "the pairs of %lld signals of %lld windows need at least %" PRId64
                   " bytes of workspace, but workspace_limit is %zu; raise it, or accumulate "
                   "fewer windows at a time",
                   pairs->method.signals, pairs->method.windows, least,
                   pairs->given.workspace_limit);
}

sf_job sf_pairs_job(const sf_pairs *pairs, const sf_pairs_run *run, int64_t pitch) {
    sf_job job = {
        .method = pairs->method,
        .first_other = pairs->given.signals,
        .mask = (const unsigned char *)run->array[SUREFFT_PAIRS_MASK].zero,
        .result = run->array[SUREFFT_PAIRS_RESULT].zero,
        .accumulates = run->accumulates,
    };
    job.method.pitch = pitch;
    for (int array = 0; array < 2; array++) {
        const int64_t *stride = pairs->input[array].stride;
        job.input[array] = (sf_signals){run->array[array].zero, {stride[0], stride[1], stride[2]}};
    }
    return job;
}
