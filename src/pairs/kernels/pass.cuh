// Product, inverse transform and row in one kernel: a pass whose lines are the cells of a patch.
//
// Lines go down a band of one or two rows and then across. With two, any four lines in a row are a
// square of cells, whose products need only four spectra. An even length is a complex line of half
// as many points, and an odd one is a whole complex line.
#pragma once

#include "device/gpu/kernels/pass.cuh"
#include "pairs/kernels/row.cuh"

constexpr bool packed = Shape::length % 2 == 0;

struct Position {
    int down, across;
};

// Bands are padded to an even width.
inline Position position_of(const sf_patch &patch, unsigned line) {
    const unsigned band_lines =
        (patch.columns + Shape::band - 1) / Shape::band * Shape::band * Shape::band;
    const unsigned band = line / band_lines;
    const unsigned rest = line - band * band_lines;
    return {(int)(band * Shape::band + rest % Shape::band), (int)(rest / Shape::band)};
}

// The transform is a forward one between two conjugations, of which this is the second.
template <class P>
struct TileLine {
    using Index = unsigned;
    static constexpr unsigned unrolling = 64;
    static constexpr Index length = Shape::length;
    static constexpr Index max_lag = Shape::max_lag;
    const Tile<P> &tile;
    const Complex *places;

    Complex two(Index m) const {
        if constexpr (packed) {
            return conjugate(places[tile.bin_place(m)]);
        } else {
            return {at(2 * m), at(2 * m + 1 < length ? 2 * m + 1 : 0)};
        }
    }

    scalar at(Index t) const {
        const Complex &point = places[tile.bin_place(packed ? t / 2 : t)];
        const scalar part = (&point.re)[packed ? t % 2 : 0];
        return packed && t % 2 ? -part : part;
    }
};

// The spectra of a box of ROWS × COLUMNS lines, seen from one bin. Each call gives their conjugate
// products, some way from that bin.
template <unsigned ROWS, unsigned COLUMNS>
struct Factors {
    const Complex *first[ROWS];
    const Complex *second[COLUMNS];

    template <class P>
    Factors(const sf_launch &launch, const Tile<P> &tile, unsigned line, unsigned bin) {
        const sf_location *at = tile.locations + line;
        auto find = [&](const void *array, unsigned index, unsigned spectra) {
            return settled(static_cast<const Complex *>(array) + bin +
                           (unsigned long long)index * (spectra * Shape::pitch));
        };
#pragma unroll
        for (unsigned r = 0; r < ROWS; r++) {
            first[r] =
                Shape::from_tile
                    ? find(launch.tile, (unsigned)tile.first_line + tile.clamped(line), 1)
                    : find(launch.job.spectra, (unsigned)at[r].offset[SF_LOAD], Shape::windows);
        }
#pragma unroll
        for (unsigned c = 0; c < COLUMNS; c++) {
            second[c] = find(launch.job.spectra, (unsigned)at[c * ROWS].coordinate, Shape::windows);
        }
    }

    void operator()(int away, Complex (&products)[ROWS * COLUMNS]) const {
        if constexpr (Shape::from_tile) {
            products[0] = conjugate(read_constant(first[0] + away));
        }
#pragma unroll
        for (int w = 0; w < (int)Shape::windows; w++) {
#pragma unroll
            for (unsigned line = 0; line < ROWS * COLUMNS; line++) {
                const int place = away + w * (int)Shape::pitch;
                const Complex x = read_constant(first[line % ROWS] + place);
                const Complex y = read_constant(second[line / ROWS] + place);
                if (w == 0) {
                    products[line] = times_conjugate(y, x);
                } else {
                    add_product(products[line], y, x);
                }
            }
        }
    }
};

struct PairHooks {
    static constexpr bool locates = true;
    const sf_launch &launch;

    // A line comes from its cell's first signal and goes to its row. The second is its coordinate.
    sf_location locate(long long line) const {
        const Position at = position_of(launch.patch, (unsigned)line);
        const sf_cell cell = sf_cell_at(&launch.patch, at.down, at.across);
        return {{cell.first, cell.row}, cell.second, 0, 0, 0};
    }

    template <class P>
    void fill(const Tile<P> &tile) const {
        constexpr unsigned rows = P::lines >= 2 ? Shape::band : 1;
        constexpr unsigned columns = P::lines >= 4 ? Shape::band : 1;
        constexpr unsigned boxes = P::lines / (rows * columns);
        constexpr unsigned team = P::threads > boxes ? P::threads / boxes : 1;
        constexpr unsigned teams = P::threads / team;
        for (unsigned box = threadIdx.x / team; box < boxes; box += teams) {
            fill_box<rows, columns, team>(tile, boxes == 1 ? 0 : box * rows * columns);
        }
    }

    // An item is bins k and n - k of the complex line, or for an odd length bin k and its mirror.
    template <unsigned ROWS, unsigned COLUMNS, unsigned TEAM, class P>
    void fill_box(const Tile<P> &tile, unsigned first_line) const {
        constexpr unsigned lines = ROWS * COLUMNS;
        constexpr unsigned items = P::length / 2 + 1;
        constexpr unsigned rounds = (items + TEAM - 1) / TEAM;
        constexpr unsigned loads = Shape::from_tile ? 2 : 2 * (ROWS + COLUMNS) * Shape::windows;
        constexpr unsigned group = together(rounds, P::burst / loads);
        const unsigned lane = threadIdx.x % TEAM;
        const Factors<ROWS, COLUMNS> rising(launch, tile, first_line, lane);
        const Factors<ROWS, COLUMNS> falling(launch, tile, first_line, P::length - lane);
        const Table<Complex> turns = {settled(tile.table(SF_HALF_TURN).entries + lane)};
#pragma unroll
        for (unsigned first = 0; first < rounds; first += group) {
            Complex low[group][lines];
            Complex high[group][lines];
            auto exists = [&](unsigned k) {
                return k + TEAM <= items || (k < items && k + lane < items);
            };
#pragma unroll
            for (unsigned g = 0, k = first * TEAM; g < group; g++, k += TEAM) {
                if (exists(k)) {
                    rising(k, low[g]);
                    if constexpr (packed) {
                        falling(-(int)k, high[g]);
                    }
                }
            }
#pragma unroll
            for (unsigned g = 0, k = first * TEAM; g < group; g++, k += TEAM) {
                if (exists(k)) {
                    put_item(tile, first_line, k + lane, packed ? turns[k] : Complex{}, low[g],
                             high[g]);
                }
            }
        }
    }

    template <class P, unsigned LINES>
    static void put_item(const Tile<P> &tile, unsigned first_line, unsigned k, Complex turn,
                         Complex (&low)[LINES], Complex (&high)[LINES]) {
#pragma unroll
        for (unsigned i = 0; i < LINES; i++) {
            if constexpr (packed) {
                unpack(low[i], high[i], turn);
            } else {
                high[i] = conjugate(low[i]);
            }
            Complex *line = tile.line(first_line + i);
            line[tile.point_place(k)] = low[i];
            if (k > 0 && 2 * k < P::length) {
                line[tile.point_place(P::length - k)] = high[i];
            }
        }
    }

    template <class P>
    void drain(const Tile<P> &tile) const {
        constexpr unsigned size = power_of_two_within(P::threads / P::lines);
        constexpr unsigned teams = P::threads / size;
        const Team<size> team = {tile.locations + P::lines};
#pragma unroll 1
        for (unsigned first = 0; first < P::lines; first += teams) {
            const unsigned number = first + threadIdx.x / size;
            const unsigned line = number < P::lines ? number : 0;
            const sf_location &at = tile.locations[line];
            const sf_cell cell = {number < tile.line_count ? at.offset[SF_STORE] : -1,
                                  (int)at.offset[SF_LOAD], (int)at.coordinate};
            write_row(team, launch.job, cell, TileLine<P>{tile, tile.line(line)});
        }
    }

    static constexpr unsigned power_of_two_within(unsigned most) {
        return most < 2 ? 1 : 2 * power_of_two_within(most / 2);
    }
};

extern "C" __global__ void __launch_bounds__(Pass::threads, Pass::blocks)
    surefft_pairs_pass(const sf_pass_launch arguments) {
    const sf_patch &patch = arguments.launch.patch;
    const Position at = position_of(patch, blockIdx.x * Pass::lines);
    constexpr int width = (Pass::lines + Shape::band - 1) / Shape::band;
    if (at.across + width > patch.columns ||
        sf_box_has_pairs(&patch, at.down, at.across, Shape::band, width)) {
        transform_tile<Hooked<Pass, PairHooks>>(arguments.pass, blockIdx.x, shared_memory,
                                                PairHooks{arguments.launch});
    }
}
