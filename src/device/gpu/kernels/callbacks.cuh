// Calls the user's code on one element. The generated source ends with that code, and with a struct
// `Call` for each callback, which holds its numbering: see src/passes/numbering.h.
#pragma once

#include "device/gpu/kernels/complex.cuh"

// The generated source defines those that the kernel uses. They are templates, since NVRTC would
// otherwise miss them even in a discarded branch. A real value has no imaginary part.
template <class End>
__forceinline__ Complex load_by_callback(const sf_call_arguments &call, char *address);
template <class End>
__forceinline__ void store_by_callback(const sf_call_arguments &call, char *address, Complex value);

template <class Type>
constexpr unsigned bytes_in = sizeof(Type);
template <>
constexpr unsigned bytes_in<void> = 0;
template <>
constexpr unsigned bytes_in<const void> = 0;

// Becomes whichever pointer the callback takes.
template <unsigned MOST_BYTES = ~0U>
struct AnyPointer {
    void *address;

    template <class Type>
    operator Type *() const {
        static_assert(bytes_in<Type> <= MOST_BYTES,
                      "the callback's element is larger than its element_bytes");
        return static_cast<Type *>(address);
    }
};

template <class Call>
struct Element {
    using Number = typename Call::Number;
    Number index;
    char *address;

    __forceinline__ Element(const sf_call_arguments &call, char *walked)
        : index((Number)call.origin + (Number)Call::first),
          address(Call::repacked ? call.zero : walked) {
        take_digits<0>((Number)(walked - call.zero) + (Number)Call::below);
    }

    template <int D>
    __forceinline__ void take_digits(Number rest) {
        if constexpr (D < Call::digits) {
            constexpr Number unit = Call::unit[D];
            constexpr Number weight = (Number)Call::weight[D];
            constexpr long long stride = Call::repacked ? Call::stride[D] : 0;
            index += rest / unit * weight;
            address += (long long)(rest / unit) * stride;
            take_digits<D + 1>(rest % unit);
        }
    }
};

// `value` is the one to store, or nothing when loading.
template <class Call, class Function, class... Value>
__forceinline__ auto invoke(Function function, const sf_call_arguments &call, char *walked,
                            void *shared, Value... value) {
    const Element<Call> element(call, walked);
    if constexpr (Call::like_cufft) {
        return function(AnyPointer<>{call.zero}, (unsigned long long)element.index, value...,
                        AnyPointer<>{call.data},
                        AnyPointer<>{Call::shared_offset < 0
                                         ? nullptr
                                         : static_cast<char *>(shared) + Call::shared_offset});
    } else {
        return function(AnyPointer<Call::element_bytes>{element.address}, (long long)element.index,
                        value..., AnyPointer<>{call.data});
    }
}

template <class Call, class Function>
__forceinline__ Complex invoke_load(Function function, const sf_call_arguments &call, char *walked,
                                    void *shared) {
    const typename Call::Value value = invoke<Call>(function, call, walked, shared);
    if constexpr (Call::width == 1) {
        return {value, 0};
    } else {
        return {value.x, value.y};
    }
}

template <class Call, class Function>
__forceinline__ void invoke_store(Function function, const sf_call_arguments &call, char *walked,
                                  void *shared, Complex value) {
    if constexpr (Call::width == 1) {
        invoke<Call>(function, call, walked, shared, value.re);
    } else {
        invoke<Call>(function, call, walked, shared, typename Call::Value{value.re, value.im});
    }
}
