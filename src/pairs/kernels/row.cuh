// From a pair's circular correlation, times its length, to its row of lags or its peak.
//
// A `Line` has the type Index; `length` and `max_lag`; at(t), its real t; and two(m), its reals
// 2 m and 2 m + 1, of which the second may be past the end.
#pragma once

#include "pairs/kernels/team.cuh"
#include "pairs/shared/peak.h"

// The sum of term(w) over the windows. Each thread sums a few for itself, and the team shares many.
template <class Threads, class Term>
inline double sum_over_windows(const Threads &team, const sf_job &job, Term term) {
    if constexpr (Shape::windows > 0) {
        double sum = term(0);
#pragma unroll
        for (unsigned w = 1; w < Shape::windows; w++) {
            sum += term(w);
        }
        return sum;
    } else {
        double sum = 0;
        for (long long w = team.lane(); w < job.method.windows; w += team.size) {
            sum += term(w);
        }
        return team.sum(sum);
    }
}

// The energy of a signal over the windows that the other signal has too.
template <class Threads>
inline double common_energy(const Threads &team, const sf_job &job, const sf_window_scale *own,
                            const sf_window_scale *other) {
    return sum_over_windows(team, job, [&](long long w) {
        return own[w].energy < 0 || other[w].energy < 0 ? 0 : own[w].norm * own[w].norm;
    });
}

inline scalar finished(sf_row_scale scale, scalar value) {
    return Shape::rescales ? sf_within_one(sf_in_units(scale, value)) : sf_in_units(scale, value);
}

template <class Threads, class Line>
inline void write_lags(const Threads &team, const Line &line, sf_row_scale scale, bool accumulates,
                       scalar *row) {
    using Index = typename Line::Index;
    constexpr unsigned burst = 4;
    for (Index first = team.lane(); first <= 2 * line.max_lag; first += burst * team.size) {
        scalar values[burst];
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            const Index place = first + i * team.size;
            if (place <= 2 * line.max_lag) {
                const Index t = place - line.max_lag + (place < line.max_lag ? line.length : 0);
                values[i] = finished(scale, line.at(t)) + (accumulates ? row[place] : 0);
            }
        }
#pragma unroll
        for (unsigned i = 0; i < burst; i++) {
            if (first + i * team.size <= 2 * line.max_lag) {
                row[first + i * team.size] = values[i];
            }
        }
    }
}

// The first of a thread's largest values, among the reals that it has seen. A later value is better
// only if it is larger by more than the margin of a tie.
template <class Line>
struct Best {
    using Index = typename Line::Index;
    scalar margin;
    scalar bar = -1 / scalar(0); // the best value plus the margin
    Index round = 0;
    bool negative = false; // of the lag

    // Looks at the reals from `begin` up to `end`, two at a time. Where these are constants, only
    // the first and the last round test them.
    template <unsigned SIZE, bool NEGATIVE>
    void scan(const Line &line, Index lane, Index begin, Index end) {
        const scalar before = bar;
#pragma unroll Line::unrolling
        for (Index r = begin / (2 * SIZE); r * 2 * SIZE < end; r++) {
            const bool inside = r * 2 * SIZE >= begin && (r + 1) * 2 * SIZE <= end;
            const Index t = 2 * (r * SIZE + lane);
            if (inside || (t + 1 >= begin && t < end)) {
                const Complex two = line.two(r * SIZE + lane);
                const scalar larger =
                    fmax(inside || t >= begin ? two.re : bar, inside || t + 1 < end ? two.im : bar);
                if (larger > bar) {
                    round = r;
                    bar = larger + margin;
                }
            }
        }
        negative = bar > before ? NEGATIVE : negative;
    }
};

template <class Threads, class Line>
inline void write_peak(const Threads &team, const Line &line, scalar margin, sf_row_scale scale,
                       bool wraps, scalar *row) {
    using Index = typename Line::Index;
    const Index first_negative = line.length - line.max_lag;
    Best<Line> best = {margin};
    const scalar nothing = best.bar;
    best.template scan<Threads::size, true>(line, team.lane(), first_negative, line.length);
    best.template scan<Threads::size, false>(line, team.lane(), 0, line.max_lag + 1);
    const scalar top = team.largest(best.bar);

    // Of equal values, that of the lowest lag wins.
    Index t = 2 * (best.round * team.size + team.lane());
    constexpr Index none = ~Index(0);
    Index place = none;
    if (best.bar >= top - margin && best.bar != nothing && margin > 0) {
        const Complex two = line.two(t / 2);
        const bool has_second = t + 1 < (best.negative ? line.length : line.max_lag + 1);
        t += (best.negative && t < first_negative) || (has_second && two.im > two.re + margin);
        place = best.negative ? t - first_negative : t + line.max_lag;
    }
    const Index lowest = team.reduce(place, [](Index a, Index b) { return a < b ? a : b; });
    if (row && lowest == none && team.lane() == 0) {
        // A correlation that is zero or NaN throughout has no best lag.
        const scalar nan = nothing - nothing;
        row[0] = nan;
        row[1] = sf_in_units(scale, margin == 0 ? 0 : nan);
    } else if (row && lowest != none && place == lowest) {
        auto next = [&](Index at) {
            return at + 1 == line.length ? 0 : at + 1;
        };
        scalar before = line.at(t == 0 ? line.length - 1 : t - 1);
        scalar peak = line.at(t);
        t = next(t);
        scalar after = line.at(t);
        const bool climbs = place > 0 && sf_is_flank(before, peak, margin);
#pragma unroll 1
        for (; climbs && after > peak && place < 2 * line.max_lag; place++) {
            before = peak;
            peak = after;
            t = next(t);
            after = line.at(t);
        }
        const scalar lag =
            place < line.max_lag ? -(scalar)(line.max_lag - place) : (scalar)(place - line.max_lag);
        row[0] = sf_refine_lag(lag, before, peak, after, place == 0 ? margin : 0,
                               !wraps && (place == 0 || place == 2 * line.max_lag));
        row[1] = finished(scale, peak);
    }
}

// All of the block's threads call this, also for a cell that is not wanted.
template <class Threads, class Line>
inline void write_row(const Threads &team, const sf_job &job, const sf_cell &cell,
                      const Line &line) {
    const sf_window_scale *first = scales_of(job, cell.first);
    const sf_window_scale *second = scales_of(job, cell.second);
    const scalar factor = 1 / (scalar)line.length;
    sf_row_scale scale =
        Shape::rescales ? sf_row_scale_of(factor, 0) : sf_scale_of_pair(factor, first, second);
    if constexpr (Shape::masked) {
        const double energy = common_energy(team, job, first, second);
        scale = sf_scale_of_energies(factor, energy, common_energy(team, job, second, first));
    }
    scalar *result = static_cast<scalar *>(job.result);
    if constexpr (Shape::output == SF_PEAK) {
        const double norms = sum_over_windows(
            team, job, [&](long long w) { return first[w].norm * second[w].norm; });
        write_peak(team, line, sf_tie_margin(&job.method, norms), scale, job.method.wraps,
                   cell.row >= 0 ? result + 2 * cell.row : nullptr);
    } else if (cell.row >= 0) {
        write_lags(team, line, scale, job.accumulates, result + cell.row * (2 * line.max_lag + 1));
    }
}
