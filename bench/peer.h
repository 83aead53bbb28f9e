/* Another library, timed on the same arrays. It holds one plan at a time. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "geometry.h"

typedef struct {
    const char *name;
    const char *remedy; /* how to get it */
    /* Returns its version, or NULL if it is missing. */
    const char *(*open)(const surefft_device_info *device);
    /* Plans both directions, unscaled and in place. Axis 0 is the batch. It may overwrite the data.
     * It sets the bytes of workspace only if it knows them. Call `destroy` even if it fails. */
    bool (*plan)(const verify_geometry *geometry, void *data, double *workspace);
    bool (*run)(verify_direction direction, void *data);
    void (*destroy)(void);
} bench_peer;

extern const bench_peer bench_cufft;
extern const bench_peer bench_fftw;

#endif
