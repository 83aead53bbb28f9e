// Loading points, with all that a pass does to them on the way.
#pragma once

#include "device/gpu/kernels/samples.cuh"

// Only reads: nothing here waits for the value, so that many reads are in flight at once.
template <class P, int ALIGNMENT>
inline Complex read_memory(const Tile<P> &tile, const sf_location &at, const Access &access) {
    using End = typename P::Load;
    const Hint<policy_of<P, End>()> hint = {};
    const auto &end = tile.end(End());
    Complex value = {0, 0};
    if constexpr (ALIGNMENT == ALIGNED) {
        load_if(hint, access.exists, access.address, value.re, value.im);
    } else {
        load_if(hint, access.exists, access.address, value.re);
        if (end.form != SF_REAL) {
            // A line with one row loads it twice.
            const bool alone = end.form == SF_TWO_REALS && !at.has_partner;
            load_if(hint, access.exists, access.address + (alone ? 0 : imaginary_offset<End>(tile)),
                    value.im);
        }
    }
    return value;
}

template <class P, int ALIGNMENT>
inline Complex read_point(const Tile<P> &tile, const sf_location &at, Point point) {
    const Access access = find_point<P, typename P::Load>(tile, at, point);
    auto usual = [&] {
        return read_memory<P, ALIGNMENT>(tile, at, access);
    };
    if constexpr (P::Load::hook == SF_POINT_HOOK) {
        return access.exists ? tile.hooks.load(at, access, usual) : Complex{0, 0};
    } else if constexpr (P::Load::may_map) {
        return tile.end(typename P::Load()).mapped ? read_samples<P, ALIGNMENT>(tile, at, access)
                                                   : usual();
    } else {
        return usual();
    }
}

template <class P>
inline Complex finish_loading(const Tile<P> &tile, const sf_location &at, Point point,
                              Complex value) {
    using End = typename P::Load;
    const auto &end = tile.end(End());
    const Access access = find_point<P, End>(tile, at, point);
    if constexpr (End::may_map) {
        value = end.mapped ? weighted<End>(tile, at, access, value) : value;
    }
    if (end.form != SF_REAL && !end.plain) {
        value.im *= access.mirrored ? -tile.factor(0) : tile.factor(0);
    }
    // Every other bin of a one-sided spectrum also stands for its mirror.
    if (access.real) {
        value = {end.form == SF_ONE_SIDED ? value.re / 2 : value.re, 0};
    }
    if (end.factors) {
        const Complex factor = tile.table(SF_LOAD_FACTORS)[access.exists ? access.index : 0];
        value = end.form == SF_REAL ? Complex{value.re * factor.re, value.re * factor.im}
                                    : value * factor;
    }
    return value;
}

// Whether a pass stores in shared memory where it loads, with no barrier between. A line past the
// end must then read nothing, since another thread may be writing the line that it stands in for.
template <class P>
constexpr bool overwrites_shared = (P::Load::medium == SF_SHARED && P::Store::medium == SF_SHARED &&
                                    P::places == 0);

// Reads the points of the items from round `first` on. Items and lines past the end stand in for
// others, whose points are simply read again.
template <class Share, unsigned LIVE, class P, unsigned GROUP, unsigned POINTS, class PointOf>
inline void read_group(const Tile<P> &tile, unsigned first, PointOf point_of,
                       Complex (&v)[GROUP][POINTS]) {
    by_alignment<typename P::Load>(tile, [&](auto alignment) {
#pragma unroll
        for (unsigned g = 0; g < GROUP; g++) {
            const bool exists = Share::padded || Share::exists(first + g);
            const Item item = Share::at(first + g);
            const sf_location at = tile.locate(exists || !P::located ? item.line : 0);
            if (exists) {
#pragma unroll
                for (unsigned i = 0; i < LIVE; i++) {
                    Point point = point_of(item, i);
                    point.exists &= !overwrites_shared<P> || tile.has(item.line);
                    v[g][i] = read_point<P, decltype(alignment)::value>(tile, at, point);
                }
            }
        }
    });
}

// A callback must see each point once, so it needs branches, and a read behind a branch cannot be
// issued early. Most threads have all of a group's items but perhaps the last, and take those
// behind one branch.
template <class Share, unsigned LIVE, class P, unsigned GROUP, unsigned POINTS, class PointOf>
inline void call_for_group(const Tile<P> &tile, unsigned first, PointOf point_of,
                           Complex (&v)[GROUP][POINTS]) {
    auto is_wanted = [&](unsigned g) -> bool {
        return Share::exists(first + g) & tile.has(Share::at(first + g).line);
    };
    auto call = [&](unsigned g, bool wanted) {
        const Item item = Share::at(first + g);
        if (wanted) {
            const sf_location at = tile.locate(item.line);
#pragma unroll
            for (unsigned i = 0; i < LIVE; i++) {
                v[g][i] = read_point<P, ALIGNED>(tile, at, point_of(item, i));
            }
        } else {
#pragma unroll
            for (unsigned i = 0; i < LIVE; i++) {
                v[g][i] = {0, 0};
            }
        }
    };
    bool has_all = true;
#pragma unroll
    for (unsigned g = 0; g + 1 < GROUP; g++) {
        has_all &= is_wanted(g);
    }
    if (has_all) {
#pragma unroll
        for (unsigned g = 0; g < GROUP; g++) {
            call(g, g + 1 < GROUP || is_wanted(g));
        }
    } else {
#pragma unroll
        for (unsigned g = 0; g < GROUP; g++) {
            call(g, is_wanted(g));
        }
    }
}

// For each of this thread's items, loads point_of(item, i) into v[i] for i < LIVE, and calls
// work(item, v).
template <class Share, unsigned POINTS, unsigned LIVE, class P, class PointOf, class Work>
inline void load_items(const Tile<P> &tile, PointOf point_of, Work work) {
    // If the work overwrites a slab, every block must have loaded all of its points by then.
    constexpr bool also_stores = P::stage_count == 1 && !P::Load::separate && !P::Store::separate;
    constexpr bool spread = P::Load::slab_points > 0 || (also_stores && P::Store::slab_points > 0);
    constexpr bool waits = spread || is_in_slab<P, typename P::Load>;
    constexpr unsigned group = waits ? Share::rounds : together(Share::rounds, P::burst / POINTS);
#pragma unroll 1
    for (unsigned first = 0; first < Share::rounds; first += group) {
        Complex v[group][POINTS];
        if constexpr (P::Load::called) {
            call_for_group<Share, LIVE>(tile, first, point_of, v);
        } else {
            read_group<Share, LIVE>(tile, first, point_of, v);
        }
        if constexpr (waits) {
            barrier<spread, READS>();
        }
        if (P::sections > 1 && first == 0) {
            cluster_barrier<START>();
        }
#pragma unroll
        for (unsigned g = 0; g < group; g++) {
            if (Share::padded || Share::exists(first + g)) {
                const Item item = Share::at(first + g);
                const sf_location at = tile.locate(item.line);
#pragma unroll
                for (unsigned i = 0; i < LIVE; i++) {
                    v[g][i] = finish_loading(tile, at, point_of(item, i), v[g][i]);
                }
                work(item, v[g]);
            }
        }
    }
}

// Once the tile is loaded, drops from the cache the whole 128 bytes that its lines cover.
template <class P>
inline void discard_spent(const Tile<P> &tile) {
    using End = typename P::Load;
    constexpr unsigned bytes = End::points * sizeof(Complex);
    if constexpr (End::spent && bytes >= 128) {
        for_items<Items<P, bytes / 128, false>, 16>([&](Item item) {
            char *line = find_point<P, End>(tile, tile.locate(item.line), {0}).address;
            const unsigned offset = -(unsigned long long)line % 128 + item.index * 128;
            if (tile.has(item.line) && offset + 128 <= bytes) {
                discard(line + offset);
            }
        });
    }
}
