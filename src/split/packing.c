/* Each task finds its place in the nest from its first byte, and steps on from there. */
#include "split/packing.h"

#include "base/integers.h"
#include "base/pool.h"

#include <string.h>

/* Takes about as long to copy as a thread takes to wake. */
enum {
    TASK_BYTES = 256 << 10
};

static void copy_task(void *context, int64_t task, int worker) {
    (void)worker;
    const sf_packing *packing = context;
    const sf_nest *nest = &packing->nest;
    int64_t done = task * TASK_BYTES;
    const int64_t end = sf_min(done + TASK_BYTES, packing->bytes);
    int64_t within = (packing->first + done) % nest->bytes;
    int64_t run = (packing->first + done) / nest->bytes;
    int64_t index[SUREFFT_MAX_RANK];
    int64_t offset = 0;
    for (int loop = 0; loop < nest->count; run /= nest->length[loop++]) {
        index[loop] = run % nest->length[loop];
        offset += index[loop] * nest->stride[loop][0];
    }
    while (done < end) {
        const int64_t bytes = sf_min(nest->bytes - within, end - done);
        char *array = packing->zero + offset + within;
        char *packed = packing->stretch + done;
        memcpy(packing->unpack ? array : packed, packing->unpack ? packed : array, (size_t)bytes);
        done += bytes;
        within = 0;
        for (int loop = 0; loop < nest->count; loop++) {
            offset += nest->stride[loop][0];
            if (++index[loop] < nest->length[loop]) {
                break;
            }
            offset -= nest->length[loop] * nest->stride[loop][0];
            index[loop] = 0;
        }
    }
}

void sf_packing_run(const sf_packing *packing, int threads) {
    sf_parallel_for(sf_divide_up(packing->bytes, TASK_BYTES), threads, copy_task, (void *)packing);
}
