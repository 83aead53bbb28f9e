// ducc0 is a library of C++ templates. This module gives it the C interface that ducc.c loads.
#include "ducc_module.h"

#include "ducc0/fft/fftnd_impl.h"

namespace {

template <typename T>
ducc0::vfmav<T> array_of(const bench_ducc_call &call, int side) {
    const surefft_layout &layout = call.layout[side];
    return {static_cast<T *>(call.array[side]),
            ducc0::fmav_info::shape_t(layout.shape, layout.shape + layout.rank),
            ducc0::fmav_info::stride_t(layout.strides, layout.strides + layout.rank)};
}

template <typename T>
void transform(const bench_ducc_call &call) {
    using namespace ducc0;
    fmav_info::shape_t axes;
    for (int axis = 1; axis < call.layout[SUREFFT_SIGNAL].rank; axis++) {
        axes.push_back(static_cast<size_t>(axis));
    }
    const auto spectrum = array_of<std::complex<T>>(call, SUREFFT_SPECTRUM);
    if (!call.real) {
        const auto signal = array_of<std::complex<T>>(call, SUREFFT_SIGNAL);
        c2c(call.forward ? signal : spectrum, call.forward ? spectrum : signal, axes, call.forward,
            T(1), call.threads);
        return;
    }
    const auto signal = array_of<T>(call, SUREFFT_SIGNAL);
    if (call.forward) {
        r2c(signal, spectrum, axes, true, T(1), call.threads);
    } else {
        c2r_mut(spectrum, signal, axes, false, T(1), call.threads);
    }
}

} // namespace

const char bench_ducc_version[] = BENCH_DUCC_VERSION;

bool bench_ducc_transform(const bench_ducc_call *call) {
    try {
        call->scalar_bytes == 4 ? transform<float>(*call) : transform<double>(*call);
        return true;
    } catch (const std::exception &) {
        return false;
    }
}
