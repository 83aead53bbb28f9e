// What the pipelines need between their calls of cuFFT. Blocks have 256 threads, and a thread has
// several loads in flight before its first store.
#include "box.h"

constexpr int THREADS = 32 * BLOCK_WARPS;
constexpr int POINTS = BLOCK_POINTS / THREADS;

__device__ int source_of(const element_box &box, int axis, int index) {
    const int place = index + box.first[axis];
    return place < box.period[axis] ? place : place - box.period[axis];
}

extern "C" __global__ void copy_box(const float *__restrict__ from, float *__restrict__ to,
                                    element_box box) {
    const unsigned segments = (box.shape[3] + BOX_SEGMENT - 1) / BOX_SEGMENT;
    unsigned rest = blockIdx.x * BLOCK_WARPS + threadIdx.x / 32;
    const int start = rest % segments * BOX_SEGMENT + threadIdx.x % 32;
    rest /= segments;
    bool stored = true;
#pragma unroll
    for (int axis = 2; axis >= 0; axis--) {
        const int index = rest % box.shape[axis];
        rest /= box.shape[axis];
        stored &= source_of(box, axis, index) < box.stored[axis];
        from += source_of(box, axis, index) * box.from_strides[axis];
        to += index * box.to_strides[axis];
    }
    if (rest > 0) {
        return;
    }
    float values[BOX_SEGMENT / 32];
#pragma unroll
    for (int i = 0; i < BOX_SEGMENT / 32; i++) {
        const int place = source_of(box, 3, start + 32 * i);
        const bool needed = stored && start + 32 * i < box.shape[3] && place < box.stored[3];
        values[i] = needed ? from[place] : 0;
    }
#pragma unroll
    for (int i = 0; i < BOX_SEGMENT / 32; i++) {
        if (start + 32 * i < box.shape[3]) {
            to[start + 32 * i] = values[i];
        }
    }
}

// The filter repeats every `filter_count` points. It is scaled, and conjugated by a negative
// imaginary scale.
extern "C" __global__ void multiply(float2 *__restrict__ data, const float2 *__restrict__ filter,
                                    unsigned count, unsigned filter_count, float2 scale) {
    const unsigned start = blockIdx.x * BLOCK_POINTS + threadIdx.x;
    float2 a[POINTS], b[POINTS];
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        if (at < count) {
            a[i] = data[at];
            b[i] = filter[at % filter_count];
        }
    }
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        if (at < count) {
            const float re = b[i].x * scale.x, im = b[i].y * scale.y;
            data[at] = {a[i].x * re - a[i].y * im, a[i].x * im + a[i].y * re};
        }
    }
}

// Windowed frames, `pitch` apart and padded with zeros. `count` is that of the floats written.
extern "C" __global__ void cut_frames(const float *__restrict__ signal, float *__restrict__ frames,
                                      const float *__restrict__ window, unsigned count,
                                      unsigned samples, unsigned pitch, long long hop) {
    const unsigned start = blockIdx.x * BLOCK_POINTS + threadIdx.x;
    float values[POINTS];
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        const unsigned j = at % pitch;
        values[i] = at < count && j < samples ? signal[at / pitch * hop + j] * window[j] : 0;
    }
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        if (at < count) {
            frames[at] = values[i];
        }
    }
}

// Any bin of a real frame's spectrum, from the half that is stored.
__device__ float2 bin_at(const float2 *row, int bin, int length) {
    const int stored = bin < 0 ? -bin : 2 * bin > length ? length - bin : bin;
    const float2 value = row[stored];
    return {value.x, stored == bin ? value.y : -value.y};
}

// The power or magnitude of each bin, after it is mixed with `reach` neighbours on either side:
// that is what a window of cosines does to a spectrum.
template <int reach>
__device__ void detect(const float2 *__restrict__ spectra, float *__restrict__ powers,
                       unsigned count, int length, const float *taps, int takes_root) {
    const unsigned start = blockIdx.x * BLOCK_POINTS + threadIdx.x;
    float values[POINTS];
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        const int bin = at % (length / 2 + 1);
        float2 sum = {0, 0};
#pragma unroll
        for (int step = -reach; step <= reach; step++) {
            if (at < count) {
                const float2 value =
                    step ? bin_at(spectra + at - bin, bin + step, length) : spectra[at];
                sum.x += taps[step < 0 ? -step : step] * value.x;
                sum.y += taps[step < 0 ? -step : step] * value.y;
            }
        }
        values[i] = sum.x * sum.x + sum.y * sum.y;
    }
#pragma unroll
    for (unsigned i = 0, at = start; i < POINTS; i++, at += THREADS) {
        if (at < count) {
            powers[at] = takes_root ? sqrtf(values[i]) : values[i];
        }
    }
}

extern "C" __global__ void detect_bins(const float2 *spectra, float *powers, unsigned count,
                                       int length, float centre, float near, float far,
                                       int takes_root) {
    const float taps[] = {centre, near, far};
    if (far != 0) {
        detect<2>(spectra, powers, count, length, taps, takes_root);
    } else if (near != 0) {
        detect<1>(spectra, powers, count, length, taps, takes_root);
    } else {
        detect<0>(spectra, powers, count, length, taps, takes_root);
    }
}
