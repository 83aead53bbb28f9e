/* Times one case beside the peers, and checks its results. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "machine.h"
#include "suite.h"

/* What all cases share. */
typedef struct {
    const bench_machine *machine;
    const char *peer_versions[BENCH_MOST_PEERS]; /* NULL for one that is missing */
    surefft_device_info device;
    void *host; /* where data are made and checked */
    size_t host_bytes;
} bench_setup;

/* A figure that is not known is NaN. */
typedef struct {
    bool right;
    double ms, peer_ms, sweep_ms, plan_ms;
    double workspace, peer_workspace; /* in bytes */
    double error;                     /* the worse of the sampled bins' and half the round trip's */
    double bound;
    double each_peer_ms[BENCH_MOST_PEERS]; /* peer_ms is the least of these */
} bench_result;

/* Whatever fails is said on the standard error. */
bench_result bench_measure(const bench_setup *setup, const bench_case *item);

#endif
