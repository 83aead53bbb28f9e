// Numbers as they are stored, and as they are computed with.
#pragma once

#include "base/storage.h"

template <unsigned STORAGE>
struct StoredAs {
    using Type = unsigned short;
};

template <>
struct StoredAs<SF_AS_COMPUTED> {
    using Type = scalar;
};

template <unsigned STORAGE>
inline scalar widened(typename StoredAs<STORAGE>::Type stored) {
    if constexpr (STORAGE == SF_AS_COMPUTED) {
        return stored;
#if defined(__CUDA_ARCH__)
    } else if constexpr (STORAGE == SF_F16) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored));
        return value;
#endif
    } else {
        return sf_widen((sf_storage)STORAGE, stored);
    }
}

template <unsigned STORAGE>
inline typename StoredAs<STORAGE>::Type narrowed(scalar value) {
    if constexpr (STORAGE == SF_AS_COMPUTED) {
        return value;
#if defined(__CUDA_ARCH__)
    } else if constexpr (STORAGE == SF_F16) {
        unsigned short stored;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(stored) : "f"((float)value));
        return stored;
    } else if constexpr (__CUDA_ARCH__ >= 800) {
        unsigned short stored;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(stored) : "f"((float)value));
        return stored;
#endif
    } else {
        return (unsigned short)sf_narrow((sf_storage)STORAGE, (float)value);
    }
}
