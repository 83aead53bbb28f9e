// The tile of a patch, as a matrix product for each bin: rows × windows by windows × columns.
//
// Bins are fastest both in the spectra and in the tile, so a block takes a few neighbouring bins at
// once. Each thread has one bin of a small box of cells in registers. A stage is a few windows of
// the block's signals in shared memory, which later stages fill while it is used.
#pragma once

#include "pairs/kernels/team.cuh"

constexpr unsigned threads_down = Shape::threads / (Shape::bins * Shape::threads_across);
constexpr unsigned block_rows = threads_down * Shape::rows;
constexpr unsigned block_columns = Shape::threads_across * Shape::columns;
constexpr unsigned block_signals = block_rows + block_columns;
constexpr unsigned window_places = block_signals * Shape::bins;
constexpr unsigned stage_places = Shape::depth * window_places;
constexpr unsigned piece = 16 / sizeof(Complex); // bins in one copy

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

inline void start_copy(unsigned place, const Complex *from) {
    const unsigned to = (unsigned)__cvta_generic_to_shared(shared_memory) + place * sizeof(Complex);
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;"
                 :
                 : "r"(to), "l"(from)
                 : "memory");
}

inline void close_stage() {
    asm volatile("cp.async.commit_group;" : : : "memory");
}

inline void await_oldest_stage() {
    asm volatile("cp.async.wait_group %0;" : : "n"(Shape::stages - 2) : "memory");
}

#else

inline void start_copy(unsigned place, const Complex *from) {
    for (unsigned i = 0; i < piece; i++) {
        shared_memory[place + i] = from[i];
    }
}

inline void close_stage() {
}

inline void await_oldest_stage() {
}

#endif

struct Corner {
    int down, across;
    long long bin;
};

// Blocks that share a cache line are neighbours, then come those that share signals.
inline Corner corner_of(const sf_launch &launch) {
    constexpr unsigned sharing = 128 / (Shape::bins * sizeof(Complex));
    const unsigned across = (launch.patch.columns + block_columns - 1) / block_columns;
    const unsigned boxes = across * ((launch.patch.rows + block_rows - 1) / block_rows);
    const long long block = launch.first_block + blockIdx.x;
    const unsigned box = (unsigned)(block / sharing % boxes);
    return {(int)(box / across * block_rows), (int)(box % across * block_columns),
            (block / sharing / boxes * sharing + block % sharing) * Shape::bins};
}

// Those of a stage, of which only the last can be short.
template <class Work>
inline void for_windows(int left, Work work) {
    if (left >= (int)Shape::depth) {
#pragma unroll
        for (unsigned w = 0; w < Shape::depth; w++) {
            work(w);
        }
    } else {
#pragma unroll 1
        for (int w = 0; w < left; w++) {
            work(w);
        }
    }
}

// A thread copies the same pieces of every window.
struct Feed {
    static constexpr unsigned pieces = window_places / piece;
    static constexpr unsigned rounds = (pieces + Shape::threads - 1) / Shape::threads;
    const Complex *next[rounds];
    long long pitch;
    int left; // windows

    Feed(const sf_launch &launch, Corner corner)
        : pitch(launch.job.method.pitch), left((int)(launch.end_window - launch.first_window)) {
#pragma unroll
        for (unsigned round = 0; round < rounds; round++) {
            const unsigned place = (threadIdx.x + round * Shape::threads) * piece;
            const int signal = place / Shape::bins;
            const bool is_row = signal < (int)block_rows;
            const sf_cell cell = sf_cell_at(&launch.patch, corner.down + (is_row ? signal : 0),
                                            corner.across + (is_row ? 0 : signal - block_rows));
            next[round] = settled(spectra_of(launch.job, is_row ? cell.first : cell.second) +
                                  launch.first_window * pitch + corner.bin + place % Shape::bins);
        }
    }

    void copy_window(unsigned place) {
#pragma unroll
        for (unsigned round = 0; round < rounds; round++) {
            const unsigned before = round * Shape::threads;
            if (before + Shape::threads <= pieces || before + threadIdx.x < pieces) {
                start_copy(place + threadIdx.x * piece + before * piece, next[round]);
                next[round] = settled(next[round] + pitch);
            }
        }
    }

    void fill(unsigned stage) {
        for_windows(left,
                    [&](unsigned w) { copy_window(stage * stage_places + w * window_places); });
        left -= Shape::depth;
        close_stage();
    }
};

// A thread's cells are spread out, so that its neighbours read neighbouring places.
struct Box {
    Complex sum[Shape::rows][Shape::columns] = {};
    const unsigned bin = threadIdx.x % Shape::bins;
    const unsigned across = threadIdx.x / Shape::bins % Shape::threads_across;
    const unsigned down = threadIdx.x / (Shape::bins * Shape::threads_across);

    void add(const Complex *window) {
        Complex a[Shape::rows];
        Complex b[Shape::columns];
#pragma unroll
        for (unsigned r = 0; r < Shape::rows; r++) {
            a[r] = (window + down * Shape::bins + bin)[r * threads_down * Shape::bins];
        }
#pragma unroll
        for (unsigned c = 0; c < Shape::columns; c++) {
            b[c] = (window + across * Shape::bins +
                    bin)[(block_rows + c * Shape::threads_across) * Shape::bins];
        }
#pragma unroll
        for (unsigned r = 0; r < Shape::rows; r++) {
#pragma unroll
            for (unsigned c = 0; c < Shape::columns; c++) {
                add_product(sum[r][c], a[r], b[c]);
            }
        }
    }

    template <bool ADDS>
    void store(const sf_launch &launch, Corner corner) const {
        const int top = corner.down + down;
        const int left = corner.across + across;
        const long long step = Shape::threads_across * launch.job.method.pitch;
        const int columns =
            (launch.patch.columns - left + Shape::threads_across - 1) / Shape::threads_across;
#pragma unroll
        for (unsigned r = 0; r < Shape::rows; r++) {
            const int row = top + r * threads_down;
            if (row >= launch.patch.rows || left >= launch.patch.columns) {
                break;
            }
            Complex *to = tile_line(launch, row, left) + corner.bin + bin;
#pragma unroll
            for (int c = 0; c < (int)Shape::columns; c++, to = settled(to + step)) {
                if (c < columns) {
                    *to = ADDS ? *to + sum[r][c] : sum[r][c];
                }
            }
        }
    }
};

extern "C" __global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    surefft_pairs_matrix(const sf_launch launch) {
    const Corner corner = corner_of(launch);
    if (corner.bin >= launch.job.method.bins ||
        !sf_box_has_pairs(&launch.patch, corner.down, corner.across, block_rows, block_columns)) {
        return;
    }
    Feed feed(launch, corner);
    int left = feed.left;
#pragma unroll
    for (unsigned stage = 0; stage < Shape::stages - 1; stage++) {
        feed.fill(stage);
    }
    Box box;
    unsigned stage = 0;
    unsigned spent = Shape::stages - 1;
#pragma unroll 1
    for (; left > 0; left -= Shape::depth) {
        await_oldest_stage();
        __syncthreads();
        feed.fill(spent);
        const Complex *windows = shared_memory + stage * stage_places;
        for_windows(left, [&](unsigned w) { box.add(windows + w * window_places); });
        spent = stage;
        stage = stage + 1 == Shape::stages ? 0 : stage + 1;
    }
    if (launch.first_window > 0) {
        box.store<true>(launch, corner);
    } else {
        box.store<false>(launch, corner);
    }
}
