// The kernel that computes a long table. Angles are reduced in integers, and sines and cosines are
// summed as pairs of doubles, so each entry is as good as one that is rounded once.
#pragma once

#include "device/gpu/kernels/table_arguments.h"

// The number high + low, where low is below the rounding error of high.
struct Wide {
    double high, low;
};

inline Wide operator*(Wide a, Wide b) {
    const double product = a.high * b.high;
    return {product, fma(a.high, b.high, -product) + fma(a.high, b.low, a.low * b.high)};
}

// The first must be the larger in magnitude.
inline Wide operator-(double a, Wide b) {
    const double difference = a - b.high;
    return {difference, a - difference - b.high - b.low};
}

inline Wide operator/(Wide a, double b) {
    const double quotient = a.high / b;
    return {quotient, (fma(-quotient, b, a.high) + a.low) / b};
}

// Returns factor (1 - u / (k (k + 1)) (1 - u / ((k + 2) (k + 3)) (1 - ...))). With u = x^2, that is
// cos x from K = 1, and sin x from K = 2 if the factor is x. Only three terms need to be wide.
template <int K>
inline double sum_series(Wide u, Wide factor) {
    double tail = 1;
#pragma unroll
    for (int k = K + 18; k > K + 4; k -= 2) {
        tail = fma(u.high * (-1.0 / (k * (k + 1))), tail, 1.0);
    }
    constexpr double third = (K + 4) * (K + 5);
    constexpr double second = third * (K + 2) * (K + 3);
    constexpr double first = second * K * (K + 1);
    const Wide sum = factor * (first - u * (second - u * (third - u * Wide{tail, 0}))) / first;
    return sum.high + sum.low;
}

// Returns exp(-2 pi i k / n), for k below n. It folds the angle as sf_root does.
inline double2 root_of_unity(long long k, long long n) {
    long long angle = 8 * k;
    const bool lower_half = angle > 4 * n;
    angle = lower_half ? 8 * n - angle : angle;
    const bool left_half = angle > 2 * n;
    angle = left_half ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const Wide eighth_of_circle = {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55};
    const Wide x = eighth_of_circle * (Wide{(double)angle, 0} / (double)n);
    const double near = sum_series<1>(x * x, {1, 0});
    const double far = angle == n ? near : sum_series<2>(x * x, x);
    const double cosine = steep ? far : near;
    const double sine = steep ? near : far;
    return {left_half ? -cosine : cosine, lower_half ? sine : -sine};
}

// Returns k^2 modulo n, for k below n and n below 2^42. No product exceeds 64 bits.
inline long long square_modulo(unsigned long long k, unsigned long long n) {
    return ((k * (k >> 21) % n << 21) + k * (k & 0x1fffff)) % n;
}

inline void put(const sf_table_arguments &table, long long index, double value) {
    if (table.scalar_bytes == 4) {
        reinterpret_cast<float *>(table.table)[index] = (float)value;
    } else {
        reinterpret_cast<double *>(table.table)[index] = value;
    }
}

inline void put_entry(const sf_table_arguments &table, long long k) {
    const double factor = k == 0 ? table.edge[0] : k == table.count - 1 ? table.edge[1] : 1;
    const bool chirps = table.formula == SF_FORMULA_CHIRP;
    const long long lag = k < table.ahead ? k : table.count - k;
    double2 root = {0, 0};
    if (!chirps || k < table.ahead || lag < table.behind) {
        root = root_of_unity(chirps ? square_modulo(lag, table.order)
                                    : (table.first + k * table.step) % table.order,
                             table.order);
    }
    if (table.formula == SF_FORMULA_WINDOW) {
        const double twice = fma(2 * root.x, root.x, -1.0);
        put(table, k,
            factor * fma(table.term[2], twice, fma(table.term[1], root.x, table.term[0])));
        if (k % 2 == 0 && k == table.count - 1) {
            put(table, k + 1, 0); // it completes the last pair
        }
    } else {
        put(table, 2 * k, factor * root.x);
        put(table, 2 * k + 1, factor * (table.conjugate ? -root.y : root.y));
    }
}

extern "C" __global__ void surefft_table(const sf_table_arguments table) {
    const long long threads = (long long)gridDim.x * blockDim.x;
    for (long long k = blockIdx.x * blockDim.x + threadIdx.x; k < table.count; k += threads) {
        put_entry(table, k);
    }
}
