/* Copies between the bins of a real transform and the half-complex or Hartley order. */
#include "halfcomplex.h"

void halfcomplex_from_bins(const halfcomplex_axis *along, pair *bins, real *reals) {
    const int64_t n = along->length;
    const int64_t inner = along->inner;
    const bool hartley = along->kind == FFTW_DHT;
    for (int64_t line = 0; line < along->outer; line++, reals += n * inner) {
        for (int64_t k = 0; 2 * k <= n; k++, bins += inner) {
            const bool is_real = k == 0 || 2 * k == n;
            for (int64_t i = 0; i < inner; i++) {
                const real re = bins[i][0];
                const real im = bins[i][1];
                reals[k * inner + i] = hartley && !is_real ? re - im : re;
                if (!is_real) {
                    reals[(n - k) * inner + i] = hartley ? re + im : im;
                }
            }
        }
    }
}

void halfcomplex_to_bins(const halfcomplex_axis *along, const real *reals, pair *bins) {
    const int64_t n = along->length;
    const int64_t inner = along->inner;
    for (int64_t line = 0; line < along->outer; line++, reals += n * inner) {
        for (int64_t k = 0; 2 * k <= n; k++, bins += inner) {
            const bool is_real = k == 0 || 2 * k == n;
            for (int64_t i = 0; i < inner; i++) {
                bins[i][0] = reals[k * inner + i];
                bins[i][1] = is_real ? 0 : reals[(n - k) * inner + i];
            }
        }
    }
}
