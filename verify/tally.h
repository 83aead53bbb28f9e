/* The relative L2 error of outputs, pooled over elements and runs. */
#ifndef VERIFY_TALLY_H
#define VERIFY_TALLY_H

#include "array.h"

typedef struct {
    long double error, energy;
    int64_t count;
} verify_tally;

/* Of a real array, only the real part is expected. */
static inline void verify_tally_add(verify_tally *tally, const verify_array *array,
                                    const void *zero, int64_t offset, wide expected) {
    for (int part = 0; part < array->width; part++) {
        const long double wanted = part ? expected.im : expected.re;
        const long double miss =
            verify_miss(verify_load(zero, offset + verify_part(array, part), array->scalar), wanted,
                        array->scalar);
        tally->error += miss * miss;
        tally->energy += wanted * wanted;
    }
    tally->count++;
}

static inline verify_tally verify_tally_sum(const verify_tally *tallies, int count) {
    verify_tally total = {0};
    for (int i = 0; i < count; i++) {
        total.error += tallies[i].error;
        total.energy += tallies[i].energy;
        total.count += tallies[i].count;
    }
    return total;
}

/* An FFT's error goes with the energy of all its outputs. A few of them may by chance hold little
 * of it; `typical_energy` is then the mean square that they are taken to have at least. */
static inline double verify_tally_error(const verify_tally *tally, long double typical_energy) {
    const long double energy = fmaxl(tally->energy, tally->count * typical_energy);
    return tally->error == 0 ? 0 : (double)sqrtl(tally->error / energy);
}

#endif
