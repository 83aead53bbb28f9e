/* Computes and writes a chunk of rows at a time, so that the result is never in memory. Whatever
 * can be refused is refused before the signals are read. */
#include "correlate.h"
#include "npy_write.h"
#include "progress.h"
#include "report.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 << 20
};

/* The result or the counts, on their way to a file. */
typedef struct {
    const output *sink; /* NULL if they are not wanted */
    array whole;        /* described only */
    array chunk;
    npy_file earlier; /* what they are added to, if it has a stream */
} product;

typedef struct {
    surefft_pairs_plan *plan;
    surefft_pairs_info info;
    /* On one device, it keeps the spectra from chunk to chunk. A list finds them again for each. */
    surefft_buffer scratch;
    product result, counts;
    int64_t done, now; /* rows */
} stream;

static bool make_plan(correlation *work, stream *out) {
    const bool listed = work->problem.device && strchr(work->problem.device, ',');
    work->problem.flags |= listed ? 0U : SUREFFT_CALLER_SCRATCH;
    return succeeded(surefft_pairs_create(&work->problem, &out->plan)) &&
           succeeded(surefft_pairs_get_info(out->plan, &out->info)) &&
           (listed || succeeded(surefft_pairs_allocate_bytes(out->plan, out->info.scratch_bytes,
                                                             &out->scratch)));
}

static bool describe_result(const correlation_request *asked, const correlation *work,
                            stream *out) {
    const int64_t pairs = out->info.pair_count;
    if (asked->first > pairs || asked->count > pairs - asked->first) {
        return FAIL("--first and --count reach past the %" PRId64 " pairs that there are", pairs);
    }
    out->result.whole = (array){
        .type = {.kind = asked->problem.output == SUREFFT_PAIRS_SPECTRA ? 'c' : 'f',
                 .bytes = out->info.row_bytes / (size_t)out->info.row_length},
        .rank = 2,
        .shape = {asked->count < 0 ? pairs - asked->first : asked->count, out->info.row_length},
    };
    out->counts.whole = (array){.type = {.kind = 'i', .bytes = sizeof(int64_t)},
                                .rank = 1,
                                .shape = {out->result.whole.shape[0]}};
    if (!array_pack(&out->result.whole) || !array_pack(&out->counts.whole)) {
        return FAIL(
            "the result would have more than 2^63 bytes; lower --max-lag, or give a --count");
    }
    if (work->looks_transposed) {
        report("note: the result will have %" PRId64 " rows, and take %.3g GB",
               out->result.whole.shape[0], (double)out->result.whole.bytes / 1e9);
    }
    return true;
}

static bool open_earlier(const char *path, product *own) {
    if (!path || !npy_open(path, &own->earlier)) {
        return !path;
    }
    const array *found = &own->earlier.stored, *wanted = &own->whole;
    if (found->rank == wanted->rank &&
        memcmp(found->shape, wanted->shape, (size_t)wanted->rank * sizeof *found->shape) == 0 &&
        !found->column_major && found->type.kind == wanted->type.kind &&
        found->type.bytes == wanted->type.bytes && !found->type.swapped) {
        return true;
    }
    return wanted->rank == 1
               ? FAIL("%s is not the counts of this stack, which are %" PRId64 " of int64", path,
                      wanted->shape[0])
               : FAIL("%s is not a result with these options, which is %" PRId64 " × %" PRId64
                      " of %s%zu, row-major and in this machine's byte order",
                      path, wanted->shape[0], wanted->shape[1],
                      wanted->type.kind == 'c' ? "complex" : "float", 8 * wanted->type.bytes);
}

/* Where each chunk sends the signals again, it is at least as large as they are. */
static int64_t chunk_rows(const correlation *work, const stream *out) {
    const size_t resent =
        out->scratch.data ? 0 : work->signals[0].values.bytes + work->signals[1].values.bytes;
    const int64_t rows = (int64_t)((CHUNK_BYTES + resent) / out->info.row_bytes) + 1;
    return rows < out->result.whole.shape[0] ? rows : out->result.whole.shape[0];
}

static bool open_product(const char *earlier, int64_t rows, product *own) {
    own->chunk = own->whole;
    own->chunk.shape[0] = rows;
    return !own->sink ||
           (open_earlier(earlier, own) && output_check_space(own->sink, own->whole.bytes) &&
            array_pack(&own->chunk) && array_allocate(&own->chunk));
}

static bool read_earlier(const product *own, size_t bytes) {
    return !own->earlier.stream || fread(own->chunk.data, 1, bytes, own->earlier.stream) == bytes ||
           FAIL("cannot read all the rows that the header of %s promises", own->earlier.path);
}

static void close_product(product *own) {
    if (own->earlier.stream) {
        npy_close(&own->earlier);
    }
    free(own->chunk.data);
}

static void show_progress(void *subject, double fraction) {
    const stream *out = subject;
    progress_set(NULL, ((double)out->done + fraction * (double)out->now) /
                           (double)out->result.whole.shape[0]);
}

static surefft_buffer on_host(void *data, size_t bytes) {
    return run_buffer(&(array){.data = data, .bytes = bytes});
}

/* Each lag of integers is an integer, and so is the height of a peak, unless the samples or their
 * products are weighted. */
static bool has_integer_sums(const correlation *work) {
    const surefft_pairs_problem *problem = &work->problem;
    const uint32_t weighted = SUREFFT_PAIRS_REMOVE_MEAN | SUREFFT_PAIRS_DETREND |
                              SUREFFT_PAIRS_WHITEN | SUREFFT_PAIRS_NORMALISE;
    return (problem->output == SUREFFT_PAIRS_LAGS || problem->output == SUREFFT_PAIRS_PEAK) &&
           !(problem->flags & weighted) && !problem->taper && !problem->bin_weights &&
           problem->band[1] == 0 && element_is_integer(work->signals[0].file.stored.type) &&
           (problem->set != SUREFFT_PAIRS_RECTANGLE ||
            element_is_integer(work->signals[1].file.stored.type));
}

/* The row of a peak holds its delay, which is no integer, and then its height. */
static void round_sums(const correlation *work, const stream *out) {
    const element_type type = out->result.chunk.type;
    if (work->problem.output == SUREFFT_PAIRS_PEAK) {
        element_round(out->result.chunk.data + type.bytes, type, (size_t)out->now, 2);
    } else {
        element_round(out->result.chunk.data, type, (size_t)(out->now * out->info.row_length), 1);
    }
}

static bool write_chunk(const correlation_request *asked, const correlation *work, stream *out) {
    const surefft_pairs_problem *problem = &work->problem;
    const size_t bytes = (size_t)out->now * out->info.row_bytes;
    const surefft_buffer signals =
        on_host(work->signals[0].values.data, work->signals[0].values.bytes);
    const surefft_buffer others =
        on_host(work->signals[1].values.data, work->signals[1].values.bytes);
    const surefft_buffer mask =
        on_host(work->mask, (size_t)((problem->signals + problem->others) * problem->windows));
    const surefft_buffer rows = on_host(out->result.chunk.data, bytes);
    const surefft_buffer counts =
        on_host(out->counts.chunk.data, (size_t)out->now * sizeof(int64_t));
    const surefft_pairs_run_options options = {
        .size = sizeof options,
        .scratch = out->scratch.data ? &out->scratch : NULL,
        .progress = show_progress,
        .progress_context = out,
        .others = others.data ? &others : NULL,
        .mask = mask.data ? &mask : NULL,
        .first = asked->first + out->done,
        .count = out->now,
        .flags = (asked->earlier ? SUREFFT_PAIRS_ACCUMULATE : 0U) |
                 (out->scratch.data && out->done > 0 ? SUREFFT_PAIRS_REUSE_SPECTRA : 0U),
        .counts = out->counts.sink ? &counts : NULL,
    };
    if (!read_earlier(&out->result, bytes) || !read_earlier(&out->counts, counts.bytes)) {
        return false;
    }
    const bool rounds =
        has_integer_sums(work) &&
        (!asked->earlier || element_are_whole(rows.data, out->result.chunk.type,
                                              bytes / out->result.chunk.type.bytes));
    if (!succeeded(surefft_pairs_run(out->plan, &signals, &rows, &options))) {
        return false;
    }
    if (rounds) {
        round_sums(work, out);
    }
    return npy_check_whole(&work->signals[0].file) && npy_check_whole(&work->signals[1].file) &&
           npy_write_bytes(out->result.sink, rows.data, bytes) &&
           (!out->counts.sink || npy_write_bytes(out->counts.sink, counts.data, counts.bytes));
}

bool correlation_run(const correlation_request *asked, correlation *work, const output *sink,
                     const output *counts) {
    stream out = {.info = SUREFFT_INIT(surefft_pairs_info),
                  .scratch = SUREFFT_INIT(surefft_buffer),
                  .result.sink = sink,
                  .counts.sink = counts};
    bool done =
        make_plan(work, &out) && describe_result(asked, work, &out) &&
        open_product(asked->earlier, chunk_rows(work, &out), &out.result) &&
        open_product(asked->earlier ? asked->counts : NULL, chunk_rows(work, &out), &out.counts) &&
        correlation_load(asked, work) && npy_write_header(sink, &out.result.whole) &&
        (!counts || npy_write_header(counts, &out.counts.whole));
    if (done) {
        progress_begin("correlating", 0);
    }
    for (; done && out.done < out.result.whole.shape[0]; out.done += out.now) {
        const int64_t left = out.result.whole.shape[0] - out.done;
        out.now = left < out.result.chunk.shape[0] ? left : out.result.chunk.shape[0];
        done = write_chunk(asked, work, &out);
    }
    /* A full disk must show before the result replaces its file, or the two would disagree. */
    done = done && (!counts || output_flush(counts));
    close_product(&out.result);
    close_product(&out.counts);
    surefft_free(&out.scratch);
    surefft_pairs_destroy(out.plan);
    return done;
}
