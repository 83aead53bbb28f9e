// The twiddles between the passes of a long line. Bin k of the line with coordinate c is multiplied
// by w(c k), which is w(c (k % s)) w(c (k - k % s)) for s = P::twiddle_split. A tile looks up those
// few factors once, into shared memory, since each look-up is a scattered access.
#pragma once

#include "device/gpu/kernels/points.cuh"

template <class P>
struct TwiddleFactors {
    static constexpr unsigned step = P::twiddle_split;
    static constexpr unsigned of_spectrum = step + (P::Store::points + step - 1) / step;
    static constexpr unsigned of_line = of_spectrum * (P::Store::form == SF_TWO_SPECTRA ? 2 : 1);
    static constexpr unsigned pitch = of_line | 1;
    static_assert(pitch * P::lines <= P::twiddle_places, "see sf_recipe_twiddle_places");
};

// Returns w(coordinate k), as coarse (1 + fine).
template <class Index>
inline Complex twiddle_factor(const TileTables &tile, Index coordinate, unsigned k) {
    const sf_arguments &arguments = tile.arguments;
    const Index root = coordinate * (Index)arguments.twiddle_step * k;
    const Complex coarse = tile.table(SF_COARSE)[root >> arguments.twiddle_shift];
    const Complex fine = tile.table(SF_FINE)[root & ((1 << arguments.twiddle_shift) - 1)];
    return coarse + coarse * fine;
}

// A barrier must follow.
template <class P>
inline void look_up_twiddles(const Tile<P> &tile) {
    using T = TwiddleFactors<P>;
    using Index = typename Indices<P::int_indices != 0>::Type;
    const sf_arguments &arguments = tile.arguments;
    for_items<Items<P, T::of_line, true>, 4>([&](Item item) {
        const unsigned entry = item.index % T::of_spectrum;
        const unsigned k = entry < T::step ? entry : (entry - T::step) * T::step;
        const Index coordinate = tile.locate(item.line).coordinate +
                                 (item.index >= T::of_spectrum ? arguments.partner_weight : 0);
        tile.twiddles[item.line * T::pitch + item.index] = twiddle_factor(tile, coordinate, k);
    });
}

template <class P>
inline Complex twiddle_of(const Tile<P> &tile, unsigned line, Point point) {
    using T = TwiddleFactors<P>;
    const Complex *low = tile.twiddles + line * T::pitch + (point.second ? T::of_spectrum : 0);
    // Spelt out, so that the compiler sees that a butterfly's bins share their first factor.
    const unsigned leap = point.leap % T::step == 0 ? point.leap : 0;
    const unsigned rest = point.index - leap;
    const Complex high = low[T::step + (point.exists ? rest / T::step + leap / T::step : 0)];
    return T::step == 1 ? high : high * low[rest % T::step];
}
