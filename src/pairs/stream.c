/* Runs on host memory. Each GPU gets a copy of the inputs, transforms them, and sends back its
 * share of the pairs a chunk at a time, driven by a thread of its own. */
#include "base/integers.h"
#include "base/pool.h"
#include "base/status.h"
#include "cuda/memory.h"
#include "pairs/gpu.h"

#include <stdlib.h>

enum {
    /* Enough rows that a chunk's patches are not thin, and few enough for frequent progress. */
    CHUNK_BYTES = 128 << 20,
    CHUNK_PAIRS = 1 << 22
};

typedef struct {
    const sf_pairs_run *run;
    _Atomic int64_t done; /* pairs */
} tally;

typedef struct {
    const sf_pairs_gpu *gpu;
    sf_pairs_run run; /* its own pairs and rows */
    int64_t chunk;    /* pairs */
    char *memory;
    sf_region staged[SF_PAIR_ARRAYS];
    tally *all;
    bool reports; /* it is on the caller's thread */
    sf_outcome outcome;
} share;

static const sf_context *context_of(const share *own) {
    return &((const sf_cuda_engine *)own->gpu->engine)->context;
}

/* One allocation has the arrays that come from the host, and scratch if there is no other. */
static surefft_status allocate(share *own) {
    sf_capture capture;
    SF_TRY(sf_capture_find(own->run.stream, &capture));
    if (capture.active) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a run on host memory blocks, so it cannot be captured in a graph; put its "
                       "arrays on the device");
    }
    size_t offsets[SF_PAIR_ARRAYS + 1] = {0};
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const int64_t bytes = array == SUREFFT_PAIRS_RESULT
                                  ? own->chunk * own->gpu->pairs->row_bytes
                                  : (int64_t)own->run.array[array].bytes;
        offsets[array + 1] =
            offsets[array] + (size_t)sf_round_up(own->run.on_host[array] ? bytes : 0, SF_ALIGNMENT);
    }
    const bool lacks_scratch = !own->run.scratch.begin && !own->gpu->owns_scratch;
    const size_t scratch_bytes = lacks_scratch ? sf_pairs_gpu_scratch_bytes(own->gpu) : 0;
    SF_TRY(sf_cuda_allocate(context_of(own), offsets[SF_PAIR_ARRAYS] + scratch_bytes,
                            "a run on host memory", &own->memory));
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const sf_region given = own->run.array[array];
        char *begin = own->run.on_host[array] ? own->memory + offsets[array] : given.begin;
        own->staged[array] = (sf_region){begin + (given.zero - given.begin), begin, given.bytes};
    }
    if (lacks_scratch) {
        char *scratch = own->memory + offsets[SF_PAIR_ARRAYS];
        own->run.scratch = (sf_region){scratch, scratch, scratch_bytes};
    }
    return SUREFFT_OK;
}

static surefft_status prepare(share *own) {
    SF_RETURN_IN_CONTEXT(context_of(own), allocate(own));
}

static surefft_status release(const share *own) {
    SF_RETURN_IN_CONTEXT(context_of(own), SF_CUDA(cuMemFree, own->memory));
}

/* `part` is the chunk, with the inputs where the device has them. */
static surefft_status run_chunk(const share *own, sf_pairs_run part, char *scratch,
                                cu_stream stream) {
    const int64_t row_bytes = own->gpu->pairs->row_bytes;
    const size_t bytes = (size_t)(part.count * row_bytes);
    const bool staged = part.on_host[SUREFFT_PAIRS_RESULT];
    char *rows =
        own->run.array[SUREFFT_PAIRS_RESULT].zero + (part.first - own->run.first) * row_bytes;
    char *near = staged ? own->staged[SUREFFT_PAIRS_RESULT].zero : rows;
    part.array[SUREFFT_PAIRS_RESULT].zero = near;
    SF_TRY(staged && part.accumulates ? SF_CUDA(cuMemcpyAsync, near, rows, bytes, stream)
                                      : SUREFFT_OK);
    SF_TRY(sf_pairs_gpu_queue(own->gpu, &part, scratch, stream));
    SF_TRY(staged ? SF_CUDA(cuMemcpyAsync, rows, near, bytes, stream) : SUREFFT_OK);
    return SF_CUDA(cuStreamSynchronize, stream);
}

static surefft_status run_chunks(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                 cu_stream stream) {
    (void)engine;
    const share *own = subject;
    sf_pairs_run part = own->run;
    for (int array = 0; array < SUREFFT_PAIRS_RESULT; array++) {
        part.array[array] = own->staged[array];
        if (part.on_host[array]) {
            SF_TRY(SF_CUDA(cuMemcpyAsync, own->staged[array].begin, own->run.array[array].begin,
                           own->staged[array].bytes, stream));
        }
    }
    const int64_t end = own->run.first + own->run.count;
    for (; part.first < end; part.first += own->chunk, part.reuses = true) {
        part.count = sf_min(own->chunk, end - part.first);
        SF_TRY(run_chunk(own, part, scratch, stream));
        const int64_t done = atomic_fetch_add(&own->all->done, part.count) + part.count;
        if (own->reports && part.progress && done < own->all->run->count) {
            part.progress(part.progress_context, (double)done / (double)own->all->run->count);
        }
    }
    return SUREFFT_OK;
}

static void run_share(void *shares, int64_t index, int worker) {
    share *own = (share *)shares + index;
    own->reports = worker == 0;
    sf_outcome_keep(&own->outcome, sf_pairs_gpu_submit(own->gpu, &own->run, run_chunks, own));
}

static share share_of(const sf_pairs_gpu *gpu, tally *all, int index, int count) {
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

/* A stream is of one GPU. Its earlier work is waited for, and each GPU then uses its default one.
 */
static surefft_status leave_stream(const sf_pairs_gpu *gpu, cu_stream stream) {
    SF_RETURN_IN_CONTEXT(&((sf_cuda_engine *)gpu->engine)->context,
                         SF_CUDA(cuStreamSynchronize, stream));
}

static surefft_status run_shares(share *shares, int count, bool listed) {
    for (share *own = shares; own < shares + count; own++) {
        SF_TRY(prepare(own));
    }
    for (share *own = shares; listed && own < shares + count; own++) {
        SF_TRY(leave_stream(own->gpu, own->run.stream));
        own->run.stream = NULL;
    }
    sf_parallel_for(count, count, run_share, shares);
    for (const share *own = shares; own < shares + count; own++) {
        SF_TRY(sf_outcome_report(&own->outcome));
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_stream(const sf_pairs_gpu *gpus, int count, const sf_pairs_run *run) {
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
        (void)release(&shares[index]);
    }
    free(shares);
    return sf_outcome_report(&outcome);
}
