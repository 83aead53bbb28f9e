// Complex numbers of the type `scalar`, which the generated source defines, and their way to and
// from memory.
#pragma once

struct alignas(2 * sizeof(scalar)) Complex {
    scalar re, im;
};

using lanes = scalar;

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
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

inline Complex conjugate(Complex a) {
    return {a.re, -a.im};
}

inline Complex times_minus_i(Complex a) {
    return {a.im, -a.re};
}

// Stores are predicated, not branched around: a branch would make a large butterfly hold all of its
// outputs in registers before it stored the first.
#ifdef __CUDA_ARCH__

#define SF_STORE_IF(instruction, operands, ...)                                                    \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p " instruction " [%1], " operands "; }"  \
                 :                                                                                 \
                 : "r"((unsigned)wanted), "l"(address), __VA_ARGS__)

inline void store_if(bool wanted, char *address, float value) {
    SF_STORE_IF("st.global.f32", "%2", "f"(value));
}

inline void store_if(bool wanted, char *address, double value) {
    SF_STORE_IF("st.global.f64", "%2", "d"(value));
}

inline void store_if(bool wanted, char *address, Complex value) {
    if constexpr (sizeof(scalar) == 4) {
        SF_STORE_IF("st.global.v2.f32", "{%2, %3}", "f"((float)value.re), "f"((float)value.im));
    } else {
        SF_STORE_IF("st.global.v2.f64", "{%2, %3}", "d"((double)value.re), "d"((double)value.im));
    }
}

// Says that no store can change the entry, so that it can be read ahead of them.
inline unsigned read_constant(const unsigned *entry) {
    return __ldg(entry);
}

inline Complex read_constant(const Complex *entry) {
    if constexpr (sizeof(scalar) == 4) {
        const float2 value = __ldg(reinterpret_cast<const float2 *>(entry));
        return {value.x, value.y};
    } else {
        const double2 value = __ldg(reinterpret_cast<const double2 *>(entry));
        return {(scalar)value.x, (scalar)value.y};
    }
}

inline void prefetch(const char *address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

#else

template <class Entry>
inline Entry read_constant(const Entry *entry) {
    return *entry;
}

inline void prefetch(const char *) {
}

template <class Value>
inline void store_if(bool wanted, char *address, Value value) {
    if (wanted) {
        *reinterpret_cast<Value *>(address) = value;
    }
}

#endif
