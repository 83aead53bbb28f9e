// What the pipeline needs between its calls of cuFFT and cuBLAS, and the two ways to find a pair.
// Blocks have 256 threads.
#include "surefft_index.h"

// One block for each window.
extern "C" __global__ void pad(const float *windows, float *lines, int samples, int pitch) {
    for (int t = threadIdx.x; t < pitch; t += 256) {
        lines[(size_t)blockIdx.x * pitch + t] =
            t < samples ? windows[(size_t)blockIdx.x * samples + t] : 0;
    }
}

// One block for each pair.
extern "C" __global__ void multiply(const float2 *__restrict__ spectra, float2 *__restrict__ lines,
                                    int signals, long long first, int bins) {
    surefft_index i = 0, j = 0;
    if (surefft_pair_from_index(SUREFFT_UPPER, signals, first + blockIdx.x, &i, &j)) {
        return;
    }
#pragma unroll 4
    for (int k = threadIdx.x; k < bins; k += 256) {
        const float2 a = spectra[i * bins + k], b = spectra[j * bins + k];
        lines[(size_t)blockIdx.x * bins + k] = {a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y};
    }
}

// One warp for each pair. The length is even.
extern "C" __global__ void find_peaks(const float *__restrict__ lines, float2 *peaks, int count,
                                      int length, int max_lag) {
    const int pair = blockIdx.x * 8 + threadIdx.x / 32;
    if (pair >= count) {
        return;
    }
    const float *line = lines + (size_t)pair * (length + 2);
    float best = -3e38F;
    int where = 0;
#pragma unroll 8
    for (int t = threadIdx.x % 32 * 2; t < length; t += 64) {
        const float2 two = *reinterpret_cast<const float2 *>(line + t);
        if (two.x > best && (t <= max_lag || t >= length - max_lag)) {
            best = two.x;
            where = t;
        }
        if (two.y > best && (t < max_lag || t + 1 >= length - max_lag)) {
            best = two.y;
            where = t + 1;
        }
    }
    for (int step = 16; step > 0; step /= 2) {
        const float other = __shfl_down_sync(~0U, best, step);
        const int elsewhere = __shfl_down_sync(~0U, where, step);
        where = other > best ? elsewhere : where;
        best = fmaxf(best, other);
    }
    if (threadIdx.x % 32 == 0) {
        const float before = line[(where + length - 1) % length],
                    after = line[(where + 1) % length];
        const float shift = (after - before) / (2 * (2 * best - before - after));
        peaks[pair] = {(where <= max_lag ? where : where - length) + shift, best / length};
    }
}

// One block for each square of 32.
extern "C" __global__ void transpose(const float2 *__restrict__ from, float2 *__restrict__ to,
                                     int rows, int columns) {
    __shared__ float2 square[32][33];
    const int across = (columns + 31) / 32, lane = threadIdx.x % 32;
    const int top = blockIdx.x / across * 32, left = blockIdx.x % across * 32;
#pragma unroll
    for (int round = 0; round < 4; round++) {
        const int r = threadIdx.x / 32 + 8 * round;
        if (top + r < rows && left + lane < columns) {
            square[r][lane] = from[(size_t)(top + r) * columns + left + lane];
        }
    }
    __syncthreads();
#pragma unroll
    for (int round = 0; round < 4; round++) {
        const int c = threadIdx.x / 32 + 8 * round;
        if (top + lane < rows && left + c < columns) {
            to[(size_t)(left + c) * rows + top + lane] = square[lane][c];
        }
    }
}

// One block for each cell of a square tile.
extern "C" __global__ void crop(const float *__restrict__ lines, float *__restrict__ rows,
                                int signals, int top, int left, int side, int length, int max_lag) {
    surefft_index pair = 0;
    if (surefft_index_from_pair(SUREFFT_UPPER, signals, top + blockIdx.x / side,
                                left + blockIdx.x % side, &pair)) {
        return;
    }
    const float *line = lines + (size_t)blockIdx.x * (length + 2);
    const float scale = 1.0F / length;
#pragma unroll 4
    for (int lag = (int)threadIdx.x - max_lag; lag <= max_lag; lag += 256) {
        rows[pair * (2 * max_lag + 1) + max_lag + lag] = line[lag < 0 ? lag + length : lag] * scale;
    }
}

// One thread for each index of the lower order.
extern "C" __global__ void exact_pairs(int2 *pairs, unsigned items) {
    const unsigned k = blockIdx.x * 256 + threadIdx.x;
    surefft_index i, j;
    if (surefft_pair_from_index(SUREFFT_LOWER, items, k, &i, &j) == SUREFFT_INDEX_OK) {
        pairs[k] = {(int)i, (int)j};
    }
}

extern "C" __global__ void float_pairs(int2 *pairs, unsigned items) {
    const unsigned k = blockIdx.x * 256 + threadIdx.x;
    if (k < items * (items - 1) / 2) {
        const int i = (int)((1 + sqrtf(8 * k + 1)) / 2);
        pairs[k] = {i, (int)k - i * (i - 1) / 2};
    }
}
