// The pairs' pass multiplies, transforms back and writes the rows. Its lines are a patch's cells.
//
// Lines go down a band of one or two rows and then across. With two, any four lines in a row are a
// square of cells, whose products need only four spectra. An even length is a complex line of half
// as many points, and an odd one is a whole complex line.
#pragma once

#include "device/gpu/kernels/pass.cuh"
#include "pairs/kernels/common.cuh"

constexpr bool packed = Variant::length % 2 == 0;

struct PairHooks;
using PairTile = Tile<Hooked<Pass, PairHooks>>;

// A cell's distance from the corner of the patch.
struct Position {
    int down, across;
};

// Finds the cell of a line. Bands are padded to an even width.
inline Position position_of(const sf_patch &patch, unsigned line) {
    const unsigned band_lines =
        (patch.columns + Variant::band - 1) / Variant::band * Variant::band * Variant::band;
    const unsigned band = line / band_lines;
    const unsigned rest = line - band * band_lines;
    return {(int)(band * Variant::band + rest % Variant::band), (int)(rest / Variant::band)};
}

// A transformed line of the tile. The inverse transform is a forward one between two conjugations,
// and reading the line applies the second.
struct sf_correlation {
    const PairTile &tile;
    const Complex *places;
};

using sf_lag = int;
using Index = unsigned;
constexpr unsigned scan_unrolling = 64;

inline scalar real_at(sf_correlation line, Index t) {
    const Complex &both = line.places[line.tile.bin_place(packed ? t / 2 : t)];
    const scalar part = (&both.re)[packed ? t % 2 : 0];
    return packed && t % 2 ? -part : part;
}

inline Complex two_reals(sf_correlation line, Index m) {
    if constexpr (packed) {
        return conjugate(line.places[line.tile.bin_place(m)]);
    } else {
        return {real_at(line, 2 * m), real_at(line, 2 * m + 1 < Variant::length ? 2 * m + 1 : 0)};
    }
}

#include "pairs/kernels/row.cuh"

// The spectra of a box of ROWS × COLUMNS lines, seen from one bin. Each call gives their conjugate
// products, some way from that bin.
template <unsigned ROWS, unsigned COLUMNS>
struct Factors {
    const Complex *first[ROWS];
    const Complex *second[COLUMNS];

    Factors(const sf_pairs_launch &launch, const PairTile &tile, unsigned line, unsigned bin) {
        const sf_location *at = tile.locations + line;
        auto find = [&](const void *array, unsigned index, unsigned spectra) {
            return settled(static_cast<const Complex *>(array) + bin +
                           (unsigned long long)index * (spectra * Variant::pitch));
        };
#pragma unroll
        for (unsigned r = 0; r < ROWS; r++) {
            first[r] =
                Variant::reads_products
                    ? find(launch.job.products, (unsigned)tile.first_line + tile.clamped(line), 1)
                    : find(launch.job.spectra, (unsigned)at[r].offset[SF_LOAD], Variant::windows);
        }
#pragma unroll
        for (unsigned c = 0; c < COLUMNS; c++) {
            second[c] =
                find(launch.job.spectra, (unsigned)at[c * ROWS].coordinate, Variant::windows);
        }
    }

    void operator()(int away, Complex (&products)[ROWS * COLUMNS]) const {
        if constexpr (Variant::reads_products) {
            products[0] = conjugate(read_constant(first[0] + away));
        }
#pragma unroll
        for (int w = 0; w < (int)Variant::windows; w++) {
#pragma unroll
            for (unsigned line = 0; line < ROWS * COLUMNS; line++) {
                const int place = away + w * (int)Variant::pitch;
                const Complex x = read_constant(first[line % ROWS] + place);
                const Complex y = read_constant(second[line / ROWS] + place);
                if (w == 0) {
                    products[line] = {y.re * x.re + y.im * x.im, y.im * x.re - y.re * x.im};
                } else {
                    sf_add_product(&products[line], y, x);
                }
            }
        }
    }
};

// The hooks of device/gpu/kernels/extension.cuh, which replace the loads and stores of the pass.
struct PairHooks {
    static constexpr bool locates = true;
    const sf_pairs_launch &launch;

    // A line comes from its cell's first signal and goes to its row. The second is its coordinate.
    sf_location locate(long long line) const {
        const Position at = position_of(launch.patch, (unsigned)line);
        const sf_cell cell = sf_cell_at(&launch.patch, at.down, at.across);
        return {{cell.first, cell.row}, cell.second, 0, 0, 0, {0, 0}};
    }

    void fill(const PairTile &tile) const {
        constexpr unsigned rows = Pass::lines >= 2 ? Variant::band : 1;
        constexpr unsigned columns = Pass::lines >= 4 ? Variant::band : 1;
        constexpr unsigned boxes = Pass::lines / (rows * columns);
        constexpr unsigned sharers = Pass::threads > boxes ? Pass::threads / boxes : 1;
        for (unsigned box = threadIdx.x / sharers; box < boxes; box += Pass::threads / sharers) {
            fill_box<rows, columns, sharers>(tile, boxes == 1 ? 0 : box * rows * columns);
        }
    }

    // THREADS threads fill the lines of a box with its products.
    // An item is bins k and n - k of the complex line, or for an odd length bin k and its mirror.
    template <unsigned ROWS, unsigned COLUMNS, unsigned THREADS>
    void fill_box(const PairTile &tile, unsigned first_line) const {
        constexpr unsigned lines = ROWS * COLUMNS;
        constexpr unsigned items = Pass::length / 2 + 1;
        constexpr unsigned rounds = (items + THREADS - 1) / THREADS;
        constexpr unsigned loads =
            Variant::reads_products ? 2 : 2 * (ROWS + COLUMNS) * Variant::windows;
        constexpr unsigned burst = together(rounds, Pass::burst / loads);
        const unsigned lane = threadIdx.x % THREADS;
        const Factors<ROWS, COLUMNS> rising(launch, tile, first_line, lane);
        const Factors<ROWS, COLUMNS> falling(launch, tile, first_line, Pass::length - lane);
        const Table<Complex> turns = {settled(tile.table(SF_PACKING_ROOTS).entries + lane)};
#pragma unroll
        for (unsigned first = 0; first < rounds; first += burst) {
            Complex low[burst][lines];
            Complex high[burst][lines];
            auto exists = [&](unsigned k) {
                return k + THREADS <= items || (k < items && k + lane < items);
            };
#pragma unroll
            for (unsigned g = 0, k = first * THREADS; g < burst; g++, k += THREADS) {
                if (exists(k)) {
                    rising(k, low[g]);
                    if constexpr (packed) {
                        falling(-(int)k, high[g]);
                    }
                }
            }
#pragma unroll
            for (unsigned g = 0, k = first * THREADS; g < burst; g++, k += THREADS) {
                if (exists(k)) {
                    put_item(tile, first_line, k + lane, packed ? turns[k] : Complex{}, low[g],
                             high[g]);
                }
            }
        }
    }

    template <unsigned LINES>
    static void put_item(const PairTile &tile, unsigned first_line, unsigned k, Complex turn,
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
            if (k > 0 && 2 * k < Pass::length) {
                line[tile.point_place(Pass::length - k)] = high[i];
            }
        }
    }

    void drain(const PairTile &tile) const {
#pragma unroll 1
        for (unsigned first = 0; first < Pass::lines; first += SF_GROUPS) {
            const unsigned own = first + group_number();
            const unsigned line = own < Pass::lines ? own : 0;
            const sf_location &at = tile.locations[line];
            const sf_cell cell = {own < tile.line_count ? at.offset[SF_STORE] : -1,
                                  (int)at.offset[SF_LOAD], (int)at.coordinate};
            write_row(with_constants(launch.job), cell, {tile, tile.line(line)});
        }
    }
};

extern "C" __global__ void __launch_bounds__(Pass::threads, Pass::blocks)
    surefft_pairs_pass(const sf_pairs_launch launch) {
    const sf_patch &patch = launch.patch;
    const Position at = position_of(patch, blockIdx.x * Pass::lines);
    constexpr int width = (Pass::lines + Variant::band - 1) / Variant::band;
    if (at.across + width > patch.columns ||
        sf_box_has_pairs(&patch, at.down, at.across, Variant::band, width)) {
        transform_tile<Hooked<Pass, PairHooks>>(launch.pass, blockIdx.x, shared_memory,
                                                PairHooks{launch});
    }
}
