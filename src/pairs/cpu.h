/* Pairs on the CPU. Each thread takes a patch at a time: its products fill a tile that fits the
 * cache, an ordinary plan transforms the tile, and its lines become rows. */
#ifndef SF_PAIRS_CPU_H
#define SF_PAIRS_CPU_H

#include "device/cpu/scratch.h"
#include "pairs/batch.h"

enum {
    SF_MOST_CPU_CELLS = 1024 /* in a patch */
};

/* Built for each instruction set and precision: see vector/kernels.c. In `spectra` a signal is
 * chunks of bins, each of them window after window, as a vector of real parts and one of imaginary
 * parts. Lines, in a tile, are as the ordinary plans have them. */
typedef struct {
    /* For window `number`, counted through all the signals: before its transform, and after. */
    void (*prepare)(const sf_job *job, int64_t number, void *line);
    void (*keep)(const sf_job *job, int64_t number, void *line);
    void (*rescale)(const sf_job *job, int64_t signal);
    /* Fills a line of the tile for each cell that is wanted, lists those, and counts them. */
    int (*multiply)(const sf_job *job, const sf_patch *patch, void *tile, sf_cell *cells);
    void (*write_row)(const sf_job *job, const sf_cell *cell, void *line);
} sf_pairs_kernels;

typedef struct {
    const sf_pairs *pairs;
    sf_device device; /* with one thread, for the batches */
    const sf_pairs_kernels *kernels;
    int threads;
    int64_t pitch;
    int rows, columns; /* of a patch */
    sf_node *forward, *inverse;
    /* Scratch holds the first two, and then the last two for each thread. */
    int64_t spectra_bytes, scale_bytes, tile_bytes, batch_bytes;
    sf_cpu_scratch scratch;
} sf_pairs_cpu;

/* Destroy it even after a failure. It keeps the pointer to `pairs`. */
surefft_status sf_pairs_cpu_plan(const sf_pairs *pairs, const sf_device *device, sf_pairs_cpu *cpu);
surefft_status sf_pairs_cpu_load(sf_pairs_cpu *cpu);
void sf_pairs_cpu_destroy(sf_pairs_cpu *cpu);

size_t sf_pairs_cpu_table_bytes(const sf_pairs_cpu *cpu);
size_t sf_pairs_cpu_scratch_bytes(const sf_pairs_cpu *cpu);

surefft_status sf_pairs_cpu_run(sf_pairs_cpu *cpu, const sf_pairs_run *run);

#endif
