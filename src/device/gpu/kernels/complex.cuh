// Complex numbers of the type `scalar`, which the generated source defines. A transform's kernels
// are compiled so that a product and a sum become one instruction only where fma says so. Their
// rounding is then the same however the code around it is arranged.
#pragma once

struct alignas(2 * sizeof(scalar)) Complex {
    scalar re, im;
};

// The generated source defines the ones that its stages use: see src/butterfly/butterfly.h.
template <int RADIX, int LIVE, bool REAL>
void butterfly(Complex (&v)[RADIX]);

inline Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
}

inline Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
}

inline Complex operator*(Complex a, Complex b) {
    return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

inline Complex conjugate(Complex a) {
    return {a.re, -a.im};
}

inline Complex times_minus_i(Complex a) {
    return {a.im, -a.re};
}

// Chooses by value. A choice between two references would keep their arrays out of registers.
inline Complex either(bool first, Complex a, Complex b) {
    return {first ? a.re : b.re, first ? a.im : b.im};
}

#include "device/gpu/kernels/memory.cuh"
