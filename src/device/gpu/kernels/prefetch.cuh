// Asking the second-level cache for the points of later blocks, which then wait less for their
// loads. src/device/gpu/prefetch.c decides which kernels do this.
#pragma once

#include "device/gpu/kernels/points.cuh"

// With few blocks on a multiprocessor nothing hides the wait for a tile's loads, so each block asks
// the second-level cache for its successor's points, which it fetches 64 bytes at a time.
template <class P>
inline void prefetch_successor(const Tile<P> &tile) {
    using End = typename P::Load;
    if constexpr (P::prefetch) {
        constexpr unsigned step = 64 / sizeof(Complex);
        constexpr unsigned line_step = End::across ? step : 1;
        constexpr unsigned point_step = End::across ? 1 : step;
        constexpr unsigned lines = (P::lines + line_step - 1) / line_step;
        constexpr unsigned points = (End::points + point_step - 1) / point_step;
        const Frame frame = {
            {tile.arguments.port[SF_LOAD].data, tile.arguments.port[SF_STORE].data},
            tile.first_line + tile.arguments.lookahead,
            tile.arguments.line_count};
        if (frame.first_line >= frame.end_line) {
            return;
        }
        const Tile<P> next(tile.arguments, frame, tile.places, tile.hooks);
#pragma unroll 1
        for (unsigned number = threadIdx.x; number < lines * points; number += P::threads) {
            const unsigned line = (End::across ? number % lines : number / points) * line_step;
            const unsigned point = (End::across ? number / lines : number % points) * point_step;
            const Access access = find_point<P, End>(next, next.locate(line), {point});
            if (access.exists) {
                prefetch(access.address);
            }
        }
    }
}

// Lines that follow one another in memory are fetched in *runs*, which are much wider than a tile.
// If the lines lie side by side, each row of a run is a *piece*, and otherwise the whole run is.
template <class P>
struct Runs {
    using End = typename P::Load;
    static constexpr unsigned step = P::loop[0].stride[SF_LOAD];
    static constexpr unsigned rows = End::across ? End::points : 1;
    static constexpr unsigned wanted = ((End::across ? 512 : 4096) + step - 1) / step;
    // The first loop has this many lines, and is cut into `count` runs of `width`.
    static constexpr unsigned length = P::fixed_loops > 0 ? P::loop[0].length : wanted;
    static constexpr unsigned count = (length + wanted - 1) / wanted;
    static constexpr unsigned width = (length + count - 1) / count;
    // A whole run takes one bulk request. So many of those would hold a block up that rows are
    // asked for 64 bytes at a time instead.
    static constexpr unsigned requests = End::across ? (width * step + 63) / 64 : 1;

    // The pieces are numbered run by run, and each line stands for an equal share of them.
    static unsigned long long first_piece(unsigned long long line) {
        return line * (rows * count) / length;
    }
};

// Each block fetches as many pieces as it loads, P::prefetch_bytes ahead of its own.
template <class P>
inline void prefetch_ahead(const Tile<P> &tile) {
    using R = Runs<P>;
    constexpr unsigned ahead =
        P::prefetch_bytes / (R::rows * R::step) + (R::rows > 1 ? R::width : 0);
    constexpr unsigned most = P::lines * R::rows * R::count / R::length + 1;
    const sf_arguments &arguments = tile.arguments;
    // A warp makes one bulk request at a time, so neighbouring ones go to different warps.
    const unsigned own =
        P::Load::across ? threadIdx.x : threadIdx.x % 32 * (P::threads / 32) + threadIdx.x / 32;
#pragma unroll 1
    for (unsigned i = own * P::sections + own_section<P>(); i < most * R::requests;
         i += P::sections * P::threads) {
        const unsigned long long first = tile.lines_before + tile.first_line + ahead;
        const unsigned long long piece = R::first_piece(first) + i / R::requests;
        const unsigned long long run = piece / R::rows;
        const unsigned start = run % R::count * R::width;
        const long long line = run / R::count * R::length + start;
        const unsigned lines = start < R::length ? min(R::width, R::length - start) : 0;
        if (piece < R::first_piece(first + tile.line_count) && lines > 0 &&
            line + lines <= arguments.line_count) {
            const Frame frame = {
                {arguments.port[SF_LOAD].data, arguments.port[SF_STORE].data}, line, line + 1};
            const Tile<P> later(arguments, frame, tile.places, tile.hooks);
            const Point row = {(unsigned)(piece % R::rows)};
            const char *from = find_point<P, typename P::Load>(later, later.locate(0), row).address;
            if constexpr (P::Load::across) {
                prefetch(from + i % R::requests * 64);
            } else {
                prefetch(from, (lines - 1) * R::step + P::Load::points * P::Load::stride);
            }
        }
    }
}
