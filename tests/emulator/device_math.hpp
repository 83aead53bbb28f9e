// The vector types and mathematical functions that NVRTC gives a kernel without any header.
#pragma once

#define EMULATOR_VECTORS(name, Element)                                                            \
    struct alignas(2 * sizeof(Element)) name##2 {                                                  \
        Element x, y;                                                                              \
    };                                                                                             \
    struct alignas(16) name##4 {                                                                   \
        Element x, y, z, w;                                                                        \
    };                                                                                             \
    inline name##2 make_##name##2(Element x, Element y) {                                          \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##4 make_##name##4(Element x, Element y, Element z, Element w) {                    \
        return {x, y, z, w};                                                                       \
    }

EMULATOR_VECTORS(float, float)
EMULATOR_VECTORS(double, double)
EMULATOR_VECTORS(int, int)
EMULATOR_VECTORS(uint, unsigned)

// libm's two functions, and the overload for float. Parameters are listed by a macro of their type.
#define EMULATOR_LIBM(name, parameters, ...)                                                       \
    extern "C" double name(parameters(double));                                                    \
    extern "C" float name##f(parameters(float));                                                   \
    inline float name(parameters(float)) {                                                         \
        return name##f(__VA_ARGS__);                                                               \
    }
#define EMULATOR_X(Real) Real x
#define EMULATOR_XY(Real) Real x, Real y
#define EMULATOR_XYZ(Real) Real x, Real y, Real z

EMULATOR_LIBM(sqrt, EMULATOR_X, x)
EMULATOR_LIBM(fabs, EMULATOR_X, x)
EMULATOR_LIBM(floor, EMULATOR_X, x)
EMULATOR_LIBM(ceil, EMULATOR_X, x)
EMULATOR_LIBM(rint, EMULATOR_X, x)
EMULATOR_LIBM(fmin, EMULATOR_XY, x, y)
EMULATOR_LIBM(fmax, EMULATOR_XY, x, y)
EMULATOR_LIBM(hypot, EMULATOR_XY, x, y)
EMULATOR_LIBM(copysign, EMULATOR_XY, x, y)
EMULATOR_LIBM(fma, EMULATOR_XYZ, x, y, z)

inline float rsqrtf(float x) {
    return 1 / sqrtf(x);
}

#define EMULATOR_REALS(Real)                                                                       \
    inline Real rsqrt(Real x) {                                                                    \
        return 1 / sqrt(x);                                                                        \
    }                                                                                              \
    inline bool isnan(Real x) {                                                                    \
        return __builtin_isnan(x);                                                                 \
    }                                                                                              \
    inline bool isinf(Real x) {                                                                    \
        return __builtin_isinf(x);                                                                 \
    }                                                                                              \
    inline bool isfinite(Real x) {                                                                 \
        return __builtin_isfinite(x);                                                              \
    }

EMULATOR_REALS(float)
EMULATOR_REALS(double)

// As with fmin and fmax, a NaN loses to a number.
template <class A, class B>
auto min(A a, B b) {
    return b < a || a != a ? b : a;
}

template <class A, class B>
auto max(A a, B b) {
    return b > a || a != a ? b : a;
}

#define EMULATOR_BITS(name, To, From)                                                              \
    inline To name(From x) {                                                                       \
        return __builtin_bit_cast(To, x);                                                          \
    }

EMULATOR_BITS(__float_as_int, int, float)
EMULATOR_BITS(__float_as_uint, unsigned, float)
EMULATOR_BITS(__int_as_float, float, int)
EMULATOR_BITS(__uint_as_float, float, unsigned)
EMULATOR_BITS(__double_as_longlong, long long, double)
EMULATOR_BITS(__longlong_as_double, double, long long)

inline unsigned __umulhi(unsigned a, unsigned b) {
    return unsigned(static_cast<unsigned long long>(a) * b >> 32);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return static_cast<unsigned long long>(static_cast<unsigned __int128>(a) * b >> 64);
}
