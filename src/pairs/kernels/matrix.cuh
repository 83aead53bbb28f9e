// The products of a patch, as a matrix product for each bin: rows × windows by windows × columns.
//
// Bins are fastest both in the spectra and in the products, so a block takes a few neighbouring
// bins at once. Each thread has one bin of a small box of cells in registers. A slot of shared
// memory holds a few windows of the block's signals. While one slot is summed, the others are being
// filled.
#pragma once

#include "pairs/kernels/common.cuh"

constexpr unsigned threads_down = Variant::threads / (Variant::bins * Variant::threads_across);
constexpr unsigned block_rows = threads_down * Variant::rows;
constexpr unsigned block_columns = Variant::threads_across * Variant::columns;
constexpr unsigned block_signals = block_rows + block_columns;
constexpr unsigned window_places = block_signals * Variant::bins;
constexpr unsigned slot_places = Variant::depth * window_places;
constexpr unsigned piece = 16 / sizeof(Complex); // bins in one copy

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

inline void start_copy(unsigned place, const Complex *from) {
    const unsigned to = (unsigned)__cvta_generic_to_shared(shared_memory) + place * sizeof(Complex);
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;"
                 :
                 : "r"(to), "l"(from)
                 : "memory");
}

inline void close_slot() {
    asm volatile("cp.async.commit_group;" : : : "memory");
}

inline void await_oldest_slot() {
    asm volatile("cp.async.wait_group %0;" : : "n"(Variant::slots - 2) : "memory");
}

#else

inline void start_copy(unsigned place, const Complex *from) {
    for (unsigned i = 0; i < piece; i++) {
        shared_memory[place + i] = from[i];
    }
}

inline void close_slot() {
}

inline void await_oldest_slot() {
}

#endif

// A block's first cell and first bin.
struct Corner {
    int down, across;
    long long bin;
};

// Blocks that share a cache line are neighbours, then come those that share signals.
inline Corner corner_of(const sf_pairs_launch &launch) {
    constexpr unsigned sharing = 128 / (Variant::bins * sizeof(Complex));
    const unsigned across = (launch.patch.columns + block_columns - 1) / block_columns;
    const unsigned boxes = across * ((launch.patch.rows + block_rows - 1) / block_rows);
    const long long block = launch.first_block + blockIdx.x;
    const unsigned box = (unsigned)(block / sharing % boxes);
    return {(int)(box / across * block_rows), (int)(box % across * block_columns),
            (block / sharing / boxes * sharing + block % sharing) * Variant::bins};
}

// Calls `work` for each window of a slot, given how many are left. Only the last slot can be short.
template <class Work>
inline void for_windows(int left, Work work) {
    if (left >= (int)Variant::depth) {
#pragma unroll
        for (unsigned w = 0; w < Variant::depth; w++) {
            work(w);
        }
    } else {
#pragma unroll 1
        for (int w = 0; w < left; w++) {
            work(w);
        }
    }
}

// Copies windows into the slots. A thread copies the same pieces of every window.
struct Loader {
    static constexpr unsigned pieces = window_places / piece;
    static constexpr unsigned rounds = (pieces + Variant::threads - 1) / Variant::threads;
    const Complex *next[rounds];
    long long pitch;
    int left; // windows

    Loader(const sf_pairs_launch &launch, Corner corner)
        : pitch(launch.job.pitch), left((int)(launch.end_window - launch.first_window)) {
#pragma unroll
        for (unsigned round = 0; round < rounds; round++) {
            const unsigned place = (threadIdx.x + round * Variant::threads) * piece;
            const int signal = place / Variant::bins;
            const bool is_row = signal < (int)block_rows;
            const sf_cell cell = sf_cell_at(&launch.patch, corner.down + (is_row ? signal : 0),
                                            corner.across + (is_row ? 0 : signal - block_rows));
            next[round] = settled(bins_of(&launch.job, is_row ? cell.first : cell.second, 0) +
                                  launch.first_window * pitch + corner.bin + place % Variant::bins);
        }
    }

    void copy_window(unsigned place) {
#pragma unroll
        for (unsigned round = 0; round < rounds; round++) {
            const unsigned before = round * Variant::threads;
            if (before + Variant::threads <= pieces || before + threadIdx.x < pieces) {
                start_copy(place + threadIdx.x * piece + before * piece, next[round]);
                next[round] = settled(next[round] + pitch);
            }
        }
    }

    void fill(unsigned slot) {
        for_windows(left, [&](unsigned w) { copy_window(slot * slot_places + w * window_places); });
        left -= Variant::depth;
        close_slot();
    }
};

// A thread's sums. Its cells are spread out, so that its neighbours read neighbouring places.
struct Box {
    Complex sum[Variant::rows][Variant::columns] = {};
    const unsigned bin = threadIdx.x % Variant::bins;
    const unsigned across = threadIdx.x / Variant::bins % Variant::threads_across;
    const unsigned down = threadIdx.x / (Variant::bins * Variant::threads_across);

    void add(const Complex *window) {
        Complex a[Variant::rows];
        Complex b[Variant::columns];
#pragma unroll
        for (unsigned r = 0; r < Variant::rows; r++) {
            a[r] = (window + down * Variant::bins + bin)[r * threads_down * Variant::bins];
        }
#pragma unroll
        for (unsigned c = 0; c < Variant::columns; c++) {
            b[c] = (window + across * Variant::bins +
                    bin)[(block_rows + c * Variant::threads_across) * Variant::bins];
        }
#pragma unroll
        for (unsigned r = 0; r < Variant::rows; r++) {
#pragma unroll
            for (unsigned c = 0; c < Variant::columns; c++) {
                sf_add_product(&sum[r][c], a[r], b[c]);
            }
        }
    }

    template <bool ADDS>
    void store(const sf_pairs_launch &launch, Corner corner) const {
        const int top = corner.down + down;
        const int left = corner.across + across;
        const long long step = Variant::threads_across * launch.job.pitch;
        const int columns =
            (launch.patch.columns - left + Variant::threads_across - 1) / Variant::threads_across;
#pragma unroll
        for (unsigned r = 0; r < Variant::rows; r++) {
            const int row = top + r * threads_down;
            if (row >= launch.patch.rows || left >= launch.patch.columns) {
                break;
            }
            Complex *to = products_of(launch, row, left) + corner.bin + bin;
#pragma unroll
            for (int c = 0; c < (int)Variant::columns; c++, to = settled(to + step)) {
                if (c < columns) {
                    *to = ADDS ? *to + sum[r][c] : sum[r][c];
                }
            }
        }
    }
};

extern "C" __global__ void __launch_bounds__(Variant::threads, 2)
    surefft_pairs_matrix(const sf_pairs_launch launch) {
    const Corner corner = corner_of(launch);
    if (corner.bin >= launch.job.method.bins ||
        !sf_box_has_pairs(&launch.patch, corner.down, corner.across, block_rows, block_columns)) {
        return;
    }
    Loader loader(launch, corner);
    int left = loader.left;
#pragma unroll
    for (unsigned slot = 0; slot < Variant::slots - 1; slot++) {
        loader.fill(slot);
    }
    Box box;
    unsigned slot = 0;
    unsigned spent = Variant::slots - 1;
#pragma unroll 1
    for (; left > 0; left -= Variant::depth) {
        await_oldest_slot();
        __syncthreads();
        loader.fill(spent);
        const Complex *windows = shared_memory + slot * slot_places;
        for_windows(left, [&](unsigned w) { box.add(windows + w * window_places); });
        spent = slot;
        slot = slot + 1 == Variant::slots ? 0 : slot + 1;
    }
    if (launch.first_window > 0) {
        box.store<true>(launch, corner);
    } else {
        box.store<false>(launch, corner);
    }
}
