// Numbers as they are stored, and as they are computed with.
#pragma once

#include "base/storage.h"

inline scalar widened(unsigned storage, unsigned short stored) {
#if defined(__CUDA_ARCH__)
    if (storage == SF_F16) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored));
        return value;
    }
    storage = SF_BF16;
#endif
    return sf_widen((sf_storage)storage, stored);
}

// Two numbers that were loaded as one word. A bf16 is the upper half of its float.
inline Complex widened_pair(unsigned storage, unsigned word) {
#if defined(__CUDA_ARCH__)
    if (storage == SF_BF16) {
        return {__uint_as_float(word << 16), __uint_as_float(word & 0xffff0000)};
    }
#endif
    return {widened(storage, (unsigned short)word), widened(storage, (unsigned short)(word >> 16))};
}

inline unsigned short narrowed(unsigned storage, scalar value) {
#if defined(__CUDA_ARCH__)
    unsigned short stored;
    if (storage == SF_F16) {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(stored) : "f"((float)value));
        return stored;
    }
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(stored) : "f"((float)value));
    return stored;
#endif
#endif
    return (unsigned short)sf_narrow((sf_storage)storage, (float)value);
}
