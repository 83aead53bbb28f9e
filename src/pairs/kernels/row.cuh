// From a pair's circular correlation, times its length, to its row of lags or its peak.
//
// Beyond what pairs/shared/rows.h needs, the includer defines Index, the unsigned form of sf_lag;
// scan_unrolling; and two_reals(line, m), which reads reals 2 m and 2 m + 1. The second of those
// may be past the end.
#pragma once

#include "pairs/shared/rows.h"

inline void write_lags(const sf_pairs_job &job, sf_correlation line, sf_row_scale scale,
                       scalar *row) {
    const Index max_lag = job.method.max_lag;
    constexpr unsigned burst = 4;
    for (Index first = thread_in_group(); first <= 2 * max_lag; first += burst * SF_GROUP_THREADS) {
        scalar values[burst];
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            const Index place = first + i * SF_GROUP_THREADS;
            if (place <= 2 * max_lag) {
                const Index t = place - max_lag + (place < max_lag ? (Index)job.method.length : 0);
                values[i] = sf_finish_lag(scale, real_at(line, t), Variant::rescales) +
                            (job.accumulates ? row[place] : 0);
            }
        }
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            if (first + i * SF_GROUP_THREADS <= 2 * max_lag) {
                row[first + i * SF_GROUP_THREADS] = values[i];
            }
        }
    }
}

// Two reals as the search for a peak ranks them.
inline Complex two_ranks(sf_correlation line, Index m) {
    const Complex two = two_reals(line, m);
    return Variant::absolute ? Complex{fabs(two.re), fabs(two.im)} : two;
}

// The first of a thread's largest values, among the reals that it has seen. A later value is better
// only if it is larger by more than the margin of a tie.
struct Best {
    scalar margin;
    scalar bar = -1 / scalar(0); // the best value plus the margin
    Index round = 0;
    bool negative = false; // whether its lag is negative

    // Looks at the reals from `begin` up to `end`, two at a time. Where these are constants, only
    // the first and the last round test them.
    void scan(sf_correlation line, Index begin, Index end, bool are_negative) {
        constexpr Index step = 2 * SF_GROUP_THREADS;
        const scalar before = bar;
#pragma unroll scan_unrolling
        for (Index r = begin / step; r * step < end; r++) {
            const bool inside = r * step >= begin && (r + 1) * step <= end;
            const Index t = r * step + 2 * thread_in_group();
            if (inside || (t + 1 >= begin && t < end)) {
                const Complex two = two_ranks(line, r * SF_GROUP_THREADS + thread_in_group());
                const scalar larger =
                    fmax(inside || t >= begin ? two.re : bar, inside || t + 1 < end ? two.im : bar);
                if (larger > bar) {
                    round = r;
                    bar = larger + margin;
                }
            }
        }
        negative = bar > before ? are_negative : negative;
    }
};

// Finds the lowest lag whose value ties with the largest. It writes the peak unless `row` is null.
inline void find_peak(const sf_pairs_method &method, sf_correlation line, scalar margin,
                      sf_row_scale scale, scalar *row) {
    const Index length = Variant::length ? Variant::length : method.length;
    const Index max_lag = Variant::length ? Variant::max_lag : method.max_lag;
    const Index first_negative = length - max_lag;
    Best best = {margin};
    const scalar nothing = best.bar;
    best.scan(line, first_negative, length, true);
    best.scan(line, 0, max_lag + 1, false);
    const scalar top = group_largest(best.bar);

    constexpr Index none = ~Index(0);
    Index place = none;
    if (best.bar >= top - margin && best.bar != nothing && margin > 0) {
        Index t = 2 * (best.round * SF_GROUP_THREADS + thread_in_group());
        const Complex two = two_ranks(line, t / 2);
        const bool has_second = t + 1 < (best.negative ? length : max_lag + 1);
        t += (best.negative && t < first_negative) || (has_second && two.im > two.re + margin);
        place = best.negative ? t - first_negative : t + max_lag;
    }
    const Index lowest = group_reduce(place, [](Index a, Index b) { return a < b ? a : b; });
    if (row && lowest == none && thread_in_group() == 0) {
        sf_write_no_peak(margin, scale, row);
    } else if (row && lowest != none && place == lowest) {
        sf_write_peak(&method, line, (sf_lag)place - (sf_lag)max_lag, margin, scale, row);
    }
}

// Writes a cell's row. All of the block's threads call this, also for a cell that is not wanted.
inline void write_row(const sf_pairs_job &job, const sf_cell &cell, sf_correlation line) {
    scalar margin;
    const sf_row_scale scale = sf_scale_of_lags(&job, &cell, &margin);
    scalar *result = static_cast<scalar *>(job.result);
    if constexpr (Variant::output == SF_PEAK) {
        find_peak(job.method, line, margin, scale, cell.row >= 0 ? result + 2 * cell.row : nullptr);
    } else if (cell.row >= 0) {
        write_lags(job, line, scale, result + cell.row * (2 * job.method.max_lag + 1));
    }
}
