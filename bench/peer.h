/* Another library, timed on the same arrays. It holds one plan at a time. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "geometry.h"

enum {
    BENCH_MOST_PEERS = 3
};

typedef struct {
    const char *name;
    const char *remedy; /* how to get it */
    /* Returns its version, or NULL if it is missing. */
    const char *(*open)(const surefft_device_info *device);
    /* Plans both directions, unscaled, for the arrays of the two sides, which in place are the
     * same. Axis 0 is the batch. It may overwrite the arrays. It sets the bytes of workspace only
     * if it knows them. Call `destroy` even if it fails. */
    bool (*plan)(const verify_geometry *geometry, void *const arrays[2], double *workspace);
    bool (*run)(verify_direction direction, void *input, void *output);
    void (*destroy)(void);
} bench_peer;

extern const bench_peer bench_cufft;
extern const bench_peer bench_fftw;
extern const bench_peer bench_mkl;
extern const bench_peer bench_ducc;

#endif
