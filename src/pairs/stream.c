/* Runs on host memory. Each GPU gets a copy of the inputs, transforms them, and sends back its
 * share of the pairs a chunk at a time, driven by a thread of its own. */
#include "base/integers.h"
#include "base/pool.h"
#include "base/status.h"
#include "nodes/pipeline.h"
#include "pairs/gpu.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Enough rows that a chunk's patches are not thin, and few enough for frequent progress. */
    CHUNK_BYTES = 128 << 20,
    CHUNK_PAIRS = 1 << 22,
    SLOTS = 2, /* one chunk goes back while the next is made */
    LEAST_STRIP_BYTES = 256 << 10
};

typedef struct {
    const sf_pairs_run *run;
    _Atomic int64_t done; /* pairs */
} tally;

typedef struct {
    sf_pairs_gpu *gpu;
    sf_pairs_run run; /* its own pairs and rows */
    int64_t chunk;    /* pairs */
    char *memory, *scratch;
    size_t memory_bytes;
    sf_region staged[SF_PAIR_ARRAYS]; /* for the result, the slots */
    tally *all;
    bool reports; /* it is on the caller's thread */
    sf_outcome outcome;
} share;

/* One allocation has the arrays that come from the host, and scratch if there is no other. */
static surefft_status allocate(share *own) {
    size_t offsets[SF_PAIR_ARRAYS + 1] = {0};
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const int64_t bytes =
            array == SUREFFT_PAIRS_RESULT
                ? sf_min(SLOTS * own->chunk, own->run.count) * own->gpu->pairs->row_bytes
                : (int64_t)own->run.array[array].bytes;
        offsets[array + 1] =
            offsets[array] + (size_t)sf_round_up(own->run.on_host[array] ? bytes : 0, SF_ALIGNMENT);
    }
    const bool lacks_scratch = !own->run.scratch.begin && !own->gpu->owns_scratch;
    const size_t scratch_bytes = lacks_scratch ? sf_pairs_gpu_scratch_bytes(own->gpu) : 0;
    own->memory_bytes = offsets[SF_PAIR_ARRAYS];
    SF_TRY(SF_DEVICE(allocate, own->gpu->device, own->memory_bytes + scratch_bytes,
                     "a run on host memory", &own->memory));
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const sf_region given = own->run.array[array];
        char *begin = own->run.on_host[array] ? own->memory + offsets[array] : given.begin;
        own->staged[array] = (sf_region){begin + (given.zero - given.begin), begin, given.bytes};
    }
    if (lacks_scratch) {
        char *scratch = own->memory + own->memory_bytes;
        own->run.scratch = (sf_region){scratch, scratch, scratch_bytes};
    }
    return SUREFFT_OK;
}

static void report(const share *own, int64_t count) {
    const int64_t done = atomic_fetch_add(&own->all->done, count) + count;
    if (own->reports && own->run.progress && done < own->all->run->count) {
        own->run.progress(own->run.progress_context, (double)done / (double)own->all->run->count);
    }
}

/* The kernels run on the caller's stream, which has the plan's scratch. */
static surefft_status act(void *context, sf_action action, int64_t round) {
    const share *own = context;
    const sf_device *device = own->gpu->device;
    sf_pinned *pinned = &own->gpu->pinned;
    const sf_stream *streams = pinned->resources.stream;
    const int64_t row_bytes = own->gpu->pairs->row_bytes;
    const bool staged = own->run.on_host[SUREFFT_PAIRS_RESULT];
    sf_pairs_run part = own->run;
    part.first += round * own->chunk;
    part.count = sf_min(own->chunk, part.count - round * own->chunk);
    part.reuses |= round > 0;
    memcpy(part.array, own->staged, sizeof part.array);
    part.array[SUREFFT_PAIRS_RESULT].zero +=
        (staged ? round % SLOTS : round) * own->chunk * row_bytes;
    const size_t bytes = (size_t)(part.count * row_bytes);
    const sf_block slot = sf_block_of_bytes(part.array[SUREFFT_PAIRS_RESULT].zero, bytes);
    const sf_block rows = sf_block_of_bytes(
        own->run.array[SUREFFT_PAIRS_RESULT].zero + round * own->chunk * row_bytes, bytes);
    switch (action) {
    case SF_START_GATHER:
        return staged && part.accumulates ? sf_pinned_upload(pinned, &slot, &rows) : SUREFFT_OK;
    case SF_FINISH_GATHER:
        return sf_stream_follow(device, part.stream, &streams[SF_INWARD]);
    case SF_COMPUTE:
        return sf_pairs_gpu_queue(own->gpu, &part, own->scratch, part.stream);
    case SF_START_SCATTER:
        SF_TRY(sf_stream_follow(device, streams[SF_OUTWARD].handle,
                                &(sf_stream){part.stream, streams[SF_COMPUTING].event}));
        return staged ? sf_pinned_start_download(pinned, &rows, &slot) : SUREFFT_OK;
    default:
        SF_TRY(sf_pinned_finish_download(pinned));
        report(own, part.count);
        return SUREFFT_OK;
    }
}

static surefft_status run_chunks(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                 cu_stream stream) {
    (void)engine;
    (void)stream;
    share own = *(const share *)subject;
    own.scratch = scratch;
    sf_pinned *pinned = &own.gpu->pinned;
    const int64_t strip_bytes = sf_max(LEAST_STRIP_BYTES, (int64_t)own.memory_bytes / 64);
    SF_TRY(pinned->device ? SUREFFT_OK
                          : sf_pinned_open(pinned, own.gpu->device, strip_bytes,
                                           own.gpu->pairs->given.threads));
    for (int array = 0; array < SUREFFT_PAIRS_RESULT; array++) {
        const sf_block to = sf_block_of_bytes(own.staged[array].begin, own.staged[array].bytes);
        const sf_block from =
            sf_block_of_bytes(own.run.array[array].begin, own.staged[array].bytes);
        SF_TRY(own.run.on_host[array] ? sf_pinned_upload(pinned, &to, &from) : SUREFFT_OK);
    }
    return sf_pipeline_run(sf_divide_up(own.run.count, own.chunk), SLOTS, act, &own);
}

static void run_share(void *shares, int64_t index, int worker) {
    share *own = (share *)shares + index;
    own->reports = worker == 0;
    pthread_mutex_lock(&own->gpu->lock);
    sf_outcome_keep(&own->outcome, sf_pairs_gpu_submit(own->gpu, &own->run, run_chunks, own));
    if (own->outcome.status != SUREFFT_OK) {
        sf_pinned_close(&own->gpu->pinned);
    }
    pthread_mutex_unlock(&own->gpu->lock);
}

static share share_of(sf_pairs_gpu *gpu, tally *all, int index, int count) {
    const sf_pairs_run *run = all->run;
    const int64_t before = run->count / count * index + sf_min(index, run->count % count);
    share own = {.gpu = gpu, .run = *run, .all = all};
    own.run.first += before;
    own.run.count = run->count / count + (index < run->count % count);
    own.run.array[SUREFFT_PAIRS_RESULT].zero += before * gpu->pairs->row_bytes;
    own.run.array[SUREFFT_PAIRS_RESULT].begin += before * gpu->pairs->row_bytes;
    own.chunk =
        sf_min(sf_max(1, CHUNK_BYTES / gpu->pairs->row_bytes), sf_min(CHUNK_PAIRS, own.run.count));
    return own;
}

/* A stream is of one GPU. Once its earlier work is done, each GPU of a list uses its default one.
 */
static surefft_status run_shares(share *shares, int count, bool listed) {
    SF_TRY(sf_devices_finish(shares->gpu->device, count, shares->run.stream));
    for (share *own = shares; own < shares + count; own++) {
        own->run.stream = listed ? NULL : own->run.stream;
        SF_TRY(allocate(own));
    }
    sf_parallel_for(count, count, run_share, shares);
    for (const share *own = shares; own < shares + count; own++) {
        SF_TRY(sf_outcome_report(&own->outcome));
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_stream(sf_pairs_gpu *gpus, int count, const sf_pairs_run *run) {
    const int busy = (int)sf_min(count, run->count);
    share *shares = calloc((size_t)busy, sizeof *shares);
    if (!shares) {
        return SF_OUT_OF_MEMORY((size_t)busy * sizeof *shares, "the run");
    }
    tally all = {.run = run};
    for (int index = 0; index < busy; index++) {
        shares[index] = share_of(&gpus[index], &all, index, busy);
    }
    sf_outcome outcome;
    sf_outcome_keep(&outcome, run_shares(shares, busy, count > 1));
    for (int index = 0; index < busy && shares[index].memory; index++) {
        gpus[index].device->backend->release(shares[index].memory);
    }
    free(shares);
    return sf_outcome_report(&outcome);
}
