// The way of numbers to and from memory. The host's versions are for the emulator.
#pragma once

#include "passes/arguments.h"

// What an access tells the caches.
enum Policy {
    COMPILED,   // nothing, and the compiler writes it: for shared memory
    PREDICATED, // nothing
    LAST_USE,   // the point may leave the cache first, to make room for others
    WIDE,       // for loads only: the cache should fetch all of the 128 bytes around the point
    READ_ONLY   // no store of the run changes it, so it can be loaded ahead of them
};

#if defined(__CUDA_ARCH__)

// Accesses are predicated, not branched around: a branch would make a large butterfly hold all of
// its outputs in registers before it stored the first.
#define SF_IF(wanted, instruction)                                                                 \
    "{ .reg .pred p; setp.ne.u32 p, " wanted ", 0; @p " instruction "; }"

#define SF_ACCESSES(POLICY, hint)                                                                  \
    SF_ACCESSES_OF(POLICY, hint, unsigned short, "u16", "h")                                       \
    SF_ACCESSES_OF(POLICY, hint, unsigned, "u32", "r")                                             \
    SF_ACCESSES_OF(POLICY, hint, float, "f32", "f")                                                \
    SF_ACCESSES_OF(POLICY, hint, double, "f64", "d")

#define SF_ACCESSES_OF(POLICY, hint, Real, type, kind)                                             \
    inline void load_if(Hint<POLICY>, unsigned wanted, const char *address, Real &a) {             \
        asm volatile(SF_IF("%1", "ld.global" hint "." type " %0, [%2]")                            \
                     : "+" kind(a)                                                                 \
                     : "r"(wanted), "l"(address));                                                 \
    }                                                                                              \
    inline void load_if(Hint<POLICY>, unsigned wanted, const char *address, Real &a, Real &b) {    \
        asm volatile(SF_IF("%2", "ld.global" hint ".v2." type " {%0, %1}, [%3]")                   \
                     : "+" kind(a), "+" kind(b)                                                    \
                     : "r"(wanted), "l"(address));                                                 \
    }                                                                                              \
    inline void store_if(Hint<POLICY>, unsigned wanted, char *address, Real a) {                   \
        asm volatile(SF_IF("%0", "st.global" hint "." type " [%1], %2")                            \
                     :                                                                             \
                     : "r"(wanted), "l"(address), kind(a));                                        \
    }                                                                                              \
    inline void store_if(Hint<POLICY>, unsigned wanted, char *address, Real a, Real b) {           \
        asm volatile(SF_IF("%0", "st.global" hint ".v2." type " [%1], {%2, %3}")                   \
                     :                                                                             \
                     : "r"(wanted), "l"(address), kind(a), kind(b));                               \
    }

#endif

template <int POLICY>
struct Hint {};

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
    Real a, b;
};

template <int POLICY, class Real>
inline void load_if(Hint<POLICY>, unsigned wanted, const char *address, Real &a) {
    if (wanted) {
        a = *reinterpret_cast<const Real *>(address);
    }
}

template <int POLICY, class Real>
inline void load_if(Hint<POLICY>, unsigned wanted, const char *address, Real &a, Real &b) {
    if (wanted) {
        const Pair<Real> value = *reinterpret_cast<const Pair<Real> *>(address);
        a = value.a;
        b = value.b;
    }
}

template <int POLICY, class Real>
inline void store_if(Hint<POLICY>, unsigned wanted, char *address, Real a) {
    if (wanted) {
        *reinterpret_cast<Real *>(address) = a;
    }
}

template <int POLICY, class Real>
inline void store_if(Hint<POLICY>, unsigned wanted, char *address, Real a, Real b) {
    if (wanted) {
        *reinterpret_cast<Pair<Real> *>(address) = {a, b};
    }
}

#if defined(__CUDA_ARCH__)

SF_ACCESSES(PREDICATED, "")
SF_ACCESSES(LAST_USE, ".cs")
SF_ACCESSES(READ_ONLY, ".nc")
#if __CUDA_ARCH__ >= 750
SF_ACCESSES(WIDE, ".L2::128B")
#else
SF_ACCESSES(WIDE, "")
#endif

// Says that no store can change the entry, so that it can be read ahead of them.
inline unsigned read_constant(const unsigned *entry) {
    return __ldg(entry);
}

inline scalar read_constant(const scalar *entry) {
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

// Asks for the whole units of 16 bytes within a range, by one instruction that sm_90 brought.
inline void prefetch(const char *address, unsigned bytes) {
#if __CUDA_ARCH__ >= 900
    const unsigned skipped = -(unsigned long long)address % 16;
    if (bytes >= skipped + 16) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                     :
                     : "l"(address + skipped), "r"((bytes - skipped) / 16 * 16));
    }
#endif
}

// The 128 bytes may hold anything afterwards.
inline void discard(char *address) {
#if __CUDA_ARCH__ >= 800
    asm volatile("discard.global.L2 [%0], 128;" : : "l"(address) : "memory");
#endif
}

#else

inline void discard(char *address) {
    __builtin_memset(address, 0xff, 128);
}

template <class Entry>
inline Entry read_constant(const Entry *entry) {
    return *entry;
}

inline void prefetch(const char *) {
}

// The range must lie within an allocation, which the emulator checks if both ends are read.
inline void prefetch(const volatile char *address, unsigned bytes) {
    (void)(address[0] + address[bytes - 1]);
}

#endif

inline void store_if(bool wanted, char *address, scalar value) {
    store_if(Hint<PREDICATED>(), wanted, address, value);
}

inline void store_if(bool wanted, char *address, Complex value) {
    store_if(Hint<PREDICATED>(), wanted, address, value.re, value.im);
}

// The same address, as far as the compiler need know. It would otherwise take the sum apart again,
// and add its terms anew for every point.
template <unsigned MEDIUM>
inline char *settled(char *address) {
#if defined(__CUDA_ARCH__)
    if constexpr (MEDIUM != SF_SHARED) {
        asm("" : "+l"(address));
    }
#endif
    return address;
}

// Likewise the same number. What is looked up by it is looked up again, rather than kept in
// registers since an earlier stage.
inline unsigned afresh(unsigned number) {
#if defined(__CUDA_ARCH__)
    asm volatile("" : "+r"(number));
#endif
    return number;
}

// A run's kernels may be started before the one ahead has ended, which hides their start. This
// lets the next one start, and then waits for the data.
inline void follow_earlier_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" : : : "memory");
#endif
}
