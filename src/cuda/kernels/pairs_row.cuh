// From a pair's circular correlation, times its length, to its row of lags or its peak.
//
// A `Line` has the type Index; `length` and `max_lag`; at(t), its real t; and two(m), its reals
// 2 m and 2 m + 1, of which the second may be past the end.
#pragma once

#include "cuda/kernels/pairs_team.cuh"
#include "pairs/shared/peak.h"

// Each signal was scaled by the energy of all its windows, but the pair has only those in common.
template <class Threads>
inline scalar common_factor(const Threads &team, const sf_job &job, const sf_cell &cell) {
    const long long windows = job.method.windows;
    const double *energies[] = {job.energies + cell.first * windows,
                                job.energies + cell.second * windows};
    double ratio = 1;
    for (int side = 0; side < 2; side++) {
        double all = 0;
        double common = 0;
        for (long long w = team.lane(); w < windows; w += team.size) {
            const double own = energies[side][w] < 0 ? 0 : energies[side][w];
            all += own;
            common += energies[!side][w] < 0 ? 0 : own;
        }
        all = team.sum(all);
        ratio *= all / team.sum(common);
    }
    return (scalar)sqrt(ratio);
}

template <class Threads, class Line>
inline void write_lags(const Threads &team, const Line &line, scalar factor, bool accumulates,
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
                values[i] = line.at(t) * factor + (accumulates ? row[place] : 0);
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

// The first of a thread's largest values, among the reals that it has seen.
template <class Line>
struct Best {
    using Index = typename Line::Index;
    scalar value = -1 / scalar(0);
    Index round = 0;
    bool negative = false; // of the lag

    // Looks at the reals from `begin` up to `end`, two at a time. Where these are constants, only
    // the first and the last round test them.
    template <unsigned SIZE, bool NEGATIVE>
    void scan(const Line &line, Index lane, Index begin, Index end) {
        const scalar before = value;
#pragma unroll Line::unrolling
        for (Index r = begin / (2 * SIZE); r * 2 * SIZE < end; r++) {
            const bool inside = r * 2 * SIZE >= begin && (r + 1) * 2 * SIZE <= end;
            const Index t = 2 * (r * SIZE + lane);
            if (inside || (t + 1 >= begin && t < end)) {
                const Complex two = line.two(r * SIZE + lane);
                const scalar larger = fmax(inside || t >= begin ? two.re : value,
                                           inside || t + 1 < end ? two.im : value);
                round = larger > value ? r : round;
                value = fmax(larger, value);
            }
        }
        negative = value > before ? NEGATIVE : negative;
    }
};

template <class Threads, class Line>
inline void write_peak(const Threads &team, const Line &line, scalar factor, bool wraps,
                       scalar *row) {
    using Index = typename Line::Index;
    const Index first_negative = line.length - line.max_lag;
    Best<Line> best;
    const scalar nothing = best.value;
    best.template scan<Threads::size, true>(line, team.lane(), first_negative, line.length);
    best.template scan<Threads::size, false>(line, team.lane(), 0, line.max_lag + 1);
    const scalar peak = team.reduce(best.value, [](scalar a, scalar b) { return fmax(a, b); });

    // Of equal values, that of the lowest lag wins.
    Index t = 2 * (best.round * team.size + team.lane());
    Index place = ~Index(0);
    if (best.value == peak && peak != nothing) {
        t += (best.negative && t < first_negative) || line.at(t) != peak;
        place = best.negative ? t - first_negative : t + line.max_lag;
    }
    const Index lowest = team.reduce(place, [](Index a, Index b) { return a < b ? a : b; });
    if (row && peak == nothing && team.lane() == 0) {
        row[0] = row[1] = peak - nothing; // NaN, as all the values are
    } else if (row && peak != nothing && place == lowest) {
        const scalar lag =
            place < line.max_lag ? -(scalar)(line.max_lag - place) : (scalar)(place - line.max_lag);
        row[0] = sf_refine_lag(lag, line.at(t == 0 ? line.length - 1 : t - 1), peak,
                               line.at(t + 1 == line.length ? 0 : t + 1),
                               !wraps && (place == 0 || place == 2 * line.max_lag));
        row[1] = peak * factor;
    }
}

// All of the block's threads call this, also for a cell that is not wanted.
template <class Threads, class Line>
inline void write_row(const Threads &team, const sf_job &job, const sf_cell &cell,
                      const Line &line) {
    scalar factor = 1 / (scalar)line.length;
    if constexpr (Shape::masked) {
        factor *= common_factor(team, job, cell);
    }
    scalar *result = static_cast<scalar *>(job.result);
    if constexpr (Shape::output == SF_PEAK) {
        write_peak(team, line, factor, job.method.wraps,
                   cell.row >= 0 ? result + 2 * cell.row : nullptr);
    } else if (cell.row >= 0) {
        write_lags(team, line, factor, job.accumulates, result + cell.row * (2 * line.max_lag + 1));
    }
}
