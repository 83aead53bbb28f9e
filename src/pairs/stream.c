/* Runs on host memory. Each GPU gets a copy of the inputs, transforms them, and sends back its
 * share of the pairs a chunk at a time, driven by a thread of its own. */
#include "base/pool.h"
#include "base/status.h"
#include "nodes/pipeline.h"
#include "pairs/gpu.h"

#include <stdlib.h>

enum {
    /* A chunk has enough rows that its patches are not thin, and few enough to report progress. */
    CHUNK_BYTES = 128 << 20,
    CHUNK_PAIRS = 1 << 22,
    SLOTS = 2, /* one chunk goes back while the next is made */
    LEAST_STRIP_BYTES = 256 << 10
};

/* One GPU's part of a run. */
typedef struct {
    sf_pairs_run run; /* its own pairs; a copied array is its place on the GPU */
    const sf_pairs_run *whole;
    _Atomic int64_t *done; /* the pairs of the whole run that are finished */
    bool reports;          /* it runs on the caller's thread */
    int64_t chunk;         /* the pairs that are made at a time */
    char *memory;          /* the copies, and any scratch that the run lacks */
    size_t copy_bytes;
    char *scratch;
    sf_outcome outcome;
} share;

static bool is_copied(const share *own, int array) {
    return own->run.copied >> array & 1;
}

/* The bytes of that many rows of the result, or of their counts. */
static size_t bytes_of(const share *own, surefft_pairs_array array, int64_t pairs) {
    return (size_t)sf_pairs_extent(own->run.node->pairs, array, pairs).above;
}

/* Gives a share its pairs, and allocates places on its GPU for the arrays that are on the host. */
static surefft_status open_share(share *own, int index, int count) {
    const sf_pairs_node *node = own->run.node;
    const int64_t row_bytes = node->pairs->row_bytes;
    surefft_pairs_run_options *range = &own->run.options;
    range->first += range->count / count * index + sf_min(index, range->count % count);
    range->count = range->count / count + (index < range->count % count);
    own->chunk = sf_min(sf_max(1, CHUNK_BYTES / row_bytes), sf_min(CHUNK_PAIRS, range->count));
    for (surefft_pairs_array array = SUREFFT_PAIRS_RESULT; array <= SUREFFT_PAIRS_COUNTS; array++) {
        if (is_copied(own, array)) {
            own->run.array[array].bytes =
                bytes_of(own, array, sf_min(SLOTS * own->chunk, range->count));
        }
    }
    size_t offsets[SF_PAIR_ARRAYS];
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const int64_t bytes = is_copied(own, array) ? (int64_t)own->run.array[array].bytes : 0;
        offsets[array] = own->copy_bytes;
        own->copy_bytes += (size_t)sf_round_up(bytes, SF_ALIGNMENT);
    }
    const bool lacks_scratch =
        !own->run.scratch.begin && node->pairs->given.flags & SUREFFT_CALLER_SCRATCH;
    const size_t scratch_bytes = lacks_scratch ? node->scratch_bytes : 0;
    SF_TRY(SF_DEVICE(allocate, &node->device, own->copy_bytes + scratch_bytes,
                     "a run on host memory", &own->memory));
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        const sf_region given = own->run.array[array];
        char *begin = own->memory + offsets[array];
        if (is_copied(own, array)) {
            own->run.array[array] =
                (sf_region){begin + (given.zero - given.begin), begin, given.bytes};
        }
    }
    if (lacks_scratch) {
        char *scratch = own->memory + own->copy_bytes;
        own->run.scratch = (sf_region){scratch, scratch, scratch_bytes};
    }
    return SUREFFT_OK;
}

/* The place of one chunk of the result or of the counts, on the GPU and in the caller's array. */
typedef struct {
    bool copied;
    sf_subarray slot, rows;
} chunk_place;

/* Finds that place, and points the chunk's run at it. */
static chunk_place place_chunk(const share *own, surefft_pairs_array array, int64_t round,
                               sf_pairs_run *part) {
    const bool copied = is_copied(own, array);
    if (!part->array[array].zero) {
        return (chunk_place){false};
    }
    part->array[array].zero += bytes_of(own, array, (copied ? round % SLOTS : round) * own->chunk);
    const size_t bytes = bytes_of(own, array, part->options.count);
    const size_t before = bytes_of(own, array, part->options.first - own->whole->options.first);
    return (chunk_place){copied, sf_subarray_of_bytes(part->array[array].zero, bytes),
                         sf_subarray_of_bytes(own->whole->array[array].zero + before, bytes)};
}

static surefft_status start_download(sf_pinned *pinned, const chunk_place *place) {
    return place->copied ? sf_pinned_start_download(pinned, &place->rows, &place->slot)
                         : SUREFFT_OK;
}

/* Takes one action on one chunk. The kernels run on the caller's stream, which has the scratch. */
static surefft_status act(void *context, sf_action action, int64_t round) {
    const share *own = context;
    sf_pairs_gpu *gpu = (sf_pairs_gpu *)own->run.node;
    const sf_stream *streams = gpu->pinned.resources.stream;
    sf_pairs_run part = own->run;
    surefft_pairs_run_options *options = &part.options;
    options->first += round * own->chunk;
    options->count = sf_min(own->chunk, options->count - round * own->chunk);
    options->flags |= round > 0 ? SUREFFT_PAIRS_REUSE_SPECTRA : 0;
    const chunk_place places[] = {place_chunk(own, SUREFFT_PAIRS_RESULT, round, &part),
                                  place_chunk(own, SUREFFT_PAIRS_COUNTS, round, &part)};
    switch (action) {
    case SF_START_GATHER:
        for (int i = 0; i < 2 && options->flags & SUREFFT_PAIRS_ACCUMULATE; i++) {
            SF_TRY(places[i].copied
                       ? sf_pinned_upload(&gpu->pinned, &places[i].slot, &places[i].rows)
                       : SUREFFT_OK);
        }
        return SUREFFT_OK;
    case SF_FINISH_GATHER:
        return sf_stream_follow(&gpu->node.device, options->stream, &streams[SF_INWARD]);
    case SF_COMPUTE:
        return sf_pairs_gpu_queue(gpu->engine, &part, own->scratch,
                                  &(sf_capture){.stream = options->stream});
    case SF_START_SCATTER:
        SF_TRY(sf_stream_follow(&gpu->node.device, streams[SF_OUTWARD].handle,
                                &(sf_stream){options->stream, streams[SF_COMPUTING].event}));
        return start_download(&gpu->pinned, &places[0]);
    default:
        SF_TRY(sf_pinned_finish_download(&gpu->pinned));
        if (places[1].copied) {
            SF_TRY(start_download(&gpu->pinned, &places[1]));
            SF_TRY(sf_pinned_finish_download(&gpu->pinned));
        }
        const int64_t done = atomic_fetch_add(own->done, options->count) + options->count;
        if (own->reports && done < own->whole->options.count) {
            sf_pairs_report(own->whole, done);
        }
        return SUREFFT_OK;
    }
}

/* Uploads a share's inputs, and makes its chunks. The subject is the run that starts the share. */
static surefft_status run_chunks(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                 const sf_capture *capture) {
    (void)engine;
    (void)capture;
    share *own = (share *)subject;
    own->scratch = scratch;
    const sf_pairs_node *node = own->run.node;
    sf_pinned *pinned = &((sf_pairs_gpu *)node)->pinned;
    const int64_t strip_bytes = sf_max(LEAST_STRIP_BYTES, (int64_t)own->copy_bytes / 64);
    SF_TRY(pinned->device
               ? SUREFFT_OK
               : sf_pinned_open(pinned, &node->device, strip_bytes, node->pairs->given.threads));
    for (int array = 0; array < SUREFFT_PAIRS_RESULT; array++) {
        const sf_region given = own->whole->array[array];
        const sf_subarray to = sf_subarray_of_bytes(own->run.array[array].begin, given.bytes);
        const sf_subarray from = sf_subarray_of_bytes(given.begin, given.bytes);
        SF_TRY(is_copied(own, array) ? sf_pinned_upload(pinned, &to, &from) : SUREFFT_OK);
    }
    return sf_pipeline_run(sf_divide_up(own->run.options.count, own->chunk), SLOTS, act, own);
}

static void run_share(void *shares, int64_t index, int worker) {
    share *own = (share *)shares + index;
    sf_pairs_gpu *gpu = (sf_pairs_gpu *)own->run.node;
    own->reports = worker == 0;
    pthread_mutex_lock(&gpu->lock);
    sf_outcome_keep(&own->outcome, sf_pairs_gpu_submit(&own->run, run_chunks));
    if (own->outcome.status != SUREFFT_OK) {
        sf_pinned_close(&gpu->pinned);
    }
    gpu->node.pinned_bytes = sf_pinned_bytes(&gpu->pinned);
    pthread_mutex_unlock(&gpu->lock);
}

static surefft_status run_shares(const sf_pairs_run *run, share *shares, int count) {
    void *stream = run->options.stream;
    _Atomic int64_t done = 0;
    sf_pairs_node *node = run->node;
    for (int index = 0; index < count; index++, node = node->next) {
        if (index == 0 || sf_stream_is_default(stream)) {
            SF_TRY(sf_devices_finish(&node->device, 1, stream));
        }
        shares[index] = (share){.run = *run, .whole = run, .done = &done};
        shares[index].run.node = node;
        /* A stream belongs to one GPU, so each GPU of a list uses its default one. */
        shares[index].run.options.stream = run->node->next ? NULL : stream;
        SF_TRY(open_share(&shares[index], index, count));
    }
    sf_parallel_for(count, count, run_share, shares);
    for (int index = 0; index < count; index++) {
        SF_TRY(sf_outcome_report(&shares[index].outcome));
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_run_on_host(const sf_pairs_run *run) {
    int count = 1;
    for (const sf_pairs_node *node = run->node->next; node && count < run->options.count;
         node = node->next) {
        count++;
    }
    share *shares = calloc((size_t)count, sizeof *shares);
    if (!shares) {
        return SF_OUT_OF_MEMORY((size_t)count * sizeof *shares, "the run");
    }
    sf_outcome outcome;
    sf_outcome_keep(&outcome, run_shares(run, shares, count));
    for (int index = 0; index < count && shares[index].memory; index++) {
        run->node->device.backend->release(shares[index].memory);
    }
    free(shares);
    SF_TRY(sf_outcome_report(&outcome));
    sf_pairs_report(run, run->options.count);
    return SUREFFT_OK;
}
