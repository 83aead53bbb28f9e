/* The entry point that runs a plan of pairs, and all that it checks before anything is written. */
#include "api/pairs.h"
#include "base/status.h"

#include <inttypes.h>

/* Checks the flags and the range, and fills in a count of 0. */
static surefft_status check_options(const sf_pairs *pairs, surefft_pairs_run_options *options) {
    const uint32_t known = SUREFFT_PAIRS_ACCUMULATE | SUREFFT_PAIRS_REUSE_SPECTRA;
    if (options->flags & ~known || options->reserved != 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "options has the flags 0x%x and a reserved field of %u; a run takes only "
                       "SUREFFT_PAIRS_ACCUMULATE and SUREFFT_PAIRS_REUSE_SPECTRA, and zero",
                       options->flags, options->reserved);
    }
    if (options->first < 0 || options->first > pairs->pair_count || options->count < 0 ||
        options->count > pairs->pair_count - options->first) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "first is %" PRId64 " and count %" PRId64 ", but there are %" PRId64
                       " pairs, numbered from 0; ask for a range within them",
                       options->first, options->count, pairs->pair_count);
    }
    options->count = options->count ? options->count : pairs->pair_count - options->first;
    const int output = pairs->method.output;
    if (options->flags & SUREFFT_PAIRS_ACCUMULATE &&
        (output == SF_PEAK || output == SF_COHERENCE)) {
        return SF_FAIL(
            SUREFFT_ERROR_ARGUMENT,
            "peaks and coherences are no sums, so SUREFFT_PAIRS_ACCUMULATE cannot add to "
            "them; accumulate lags or spectra");
    }
    return SUREFFT_OK;
}

/* Reads a buffer, which may be in the host's memory or in that of a lone device. */
static surefft_status read_buffer(const surefft_pairs_plan *plan, const char *name,
                                  const surefft_buffer *given, surefft_buffer *buffer) {
    SF_TRY(sf_buffer_read(name, given, buffer));
    if (plan->devices.count > 1 && buffer->memory >= SUREFFT_MEMORY_CUDA) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer is GPU memory, but a list of devices works on host memory; "
                       "copy it there, or make a plan for each GPU and give each a range",
                       name);
    }
    buffer->memory = plan->devices.count > 1 ? SUREFFT_MEMORY_HOST : buffer->memory;
    return buffer->memory == SUREFFT_MEMORY_HOST
               ? sf_devices_check_host(plan->holder, name, buffer->data)
               : sf_devices_read_buffer(plan->holder, name, given, buffer);
}

static surefft_status locate(const surefft_pairs_plan *plan, surefft_pairs_array array,
                             const surefft_buffer *given, sf_pairs_run *run) {
    const char *name = sf_pairs_array_names[array];
    surefft_buffer buffer;
    SF_TRY(read_buffer(plan, name, given, &buffer));
    SF_TRY(sf_buffer_check_data(name, &buffer));
    const sf_extent extent = sf_pairs_extent(&plan->pairs, array, run->options.count);
    const size_t below = (size_t)extent.below;
    const size_t above = (size_t)extent.above;
    if (buffer.offset < below || buffer.offset > buffer.bytes ||
        buffer.bytes - buffer.offset < above ||
        buffer.bytes > UINTPTR_MAX - (uintptr_t)buffer.data) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the %s buffer needs %zu bytes, of which %zu lie before its offset; it has "
                       "%zu and an offset of %zu. Get one from surefft_pairs_allocate%s",
                       name, below + above, below, buffer.bytes, buffer.offset,
                       array >= SUREFFT_PAIRS_RESULT ? ", or run fewer pairs at a time" : "");
    }
    char *zero = (char *)buffer.data + buffer.offset;
    const int alignment = array == SUREFFT_PAIRS_MASK     ? 1
                          : array == SUREFFT_PAIRS_COUNTS ? (int)sizeof(int64_t)
                                                          : plan->pairs.scalar_bytes;
    if ((uintptr_t)zero % (uintptr_t)alignment != 0) {
        return SF_FAIL(SUREFFT_ERROR_POINTER,
                       "the %s buffer starts at %p, which is not a multiple of %d; align it to its "
                       "scalar type",
                       name, (void *)zero, alignment);
    }
    run->array[array] = (sf_region){zero, zero - below, below + above};
    const bool foreign =
        buffer.memory != SUREFFT_MEMORY_DEFAULT && buffer.memory != plan->devices.device->memory;
    run->copied |= (unsigned)foreign << array;
    return SUREFFT_OK;
}

static surefft_status locate_arrays(const surefft_pairs_plan *plan,
                                    const surefft_buffer *const given[SF_PAIR_ARRAYS],
                                    sf_pairs_run *run) {
    static const char *const options[SF_PAIR_ARRAYS] = {
        [SUREFFT_PAIRS_OTHERS] = "SUREFFT_PAIRS_RECTANGLE",
        [SUREFFT_PAIRS_MASK] = "SUREFFT_PAIRS_MASKED",
        [SUREFFT_PAIRS_COUNTS] = "SUREFFT_PAIRS_COUNTED"};
    const uint32_t flags = plan->pairs.given.flags;
    const bool has[SF_PAIR_ARRAYS] = {true, plan->pairs.set.kind == SF_RECTANGLE,
                                      flags & SUREFFT_PAIRS_MASKED, true,
                                      flags & SUREFFT_PAIRS_COUNTED};
    const bool reuses = run->options.flags & SUREFFT_PAIRS_REUSE_SPECTRA;
    for (surefft_pairs_array array = reuses ? SUREFFT_PAIRS_RESULT : SUREFFT_PAIRS_SIGNALS;
         array <= SUREFFT_PAIRS_COUNTS; array++) {
        if (!has[array] && given[array]) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "options.%s is set, but the plan was made without %s; plan with it",
                           sf_pairs_array_names[array], options[array]);
        }
        SF_TRY(has[array] ? locate(plan, array, given[array], run) : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

static surefft_status locate_scratch(const surefft_pairs_plan *plan, sf_pairs_run *run) {
    const surefft_buffer *given = run->options.scratch;
    const bool reuses = run->options.flags & SUREFFT_PAIRS_REUSE_SPECTRA;
    if (plan->devices.count > 1 && (given || reuses)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "a list of devices has its own scratch on each, so it takes none and cannot "
                       "reuse spectra; run all the pairs at once, or make a plan for each GPU");
    }
    /* A run that copies arrays allocates what it lacks. */
    const bool lacks = plan->pairs.given.flags & SUREFFT_CALLER_SCRATCH && !run->copied;
    if (!given && (lacks || reuses)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "%s is set, but options has no scratch; pass a buffer of %zu bytes",
                       lacks ? "SUREFFT_CALLER_SCRATCH" : "SUREFFT_PAIRS_REUSE_SPECTRA",
                       plan->scratch_bytes);
    }
    if (!given) {
        return SUREFFT_OK;
    }
    surefft_buffer scratch;
    SF_TRY(sf_devices_read_buffer(plan->holder, "scratch", given, &scratch));
    if (scratch.bytes < plan->scratch_bytes) {
        return SF_FAIL(
            SUREFFT_ERROR_BUFFER_SIZE,
            "the plan needs %zu bytes of scratch; the buffer has %zu. Take the size from "
            "surefft_pairs_get_info",
            plan->scratch_bytes, scratch.bytes);
    }
    run->scratch = (sf_region){scratch.data, scratch.data, plan->scratch_bytes};
    return sf_buffer_check_data("scratch", &scratch);
}

/* The inputs may overlap each other, but nothing may overlap what is written. */
static surefft_status check_overlap(const sf_pairs_run *run) {
    for (int written = SUREFFT_PAIRS_RESULT; written <= SF_PAIR_ARRAYS; written++) {
        const bool scratch = written == SF_PAIR_ARRAYS;
        for (int array = 0; array < written; array++) {
            if (sf_regions_overlap(run->array[array],
                                   scratch ? run->scratch : run->array[written])) {
                return SF_FAIL(
                    SUREFFT_ERROR_OVERLAP,
                    "the %s overlaps the %s (%zu bytes at %p); give it memory of its own",
                    scratch ? "scratch" : sf_pairs_array_names[written],
                    sf_pairs_array_names[array], run->array[array].bytes,
                    (void *)run->array[array].begin);
            }
        }
    }
    return SUREFFT_OK;
}

surefft_status surefft_pairs_run(const surefft_pairs_plan *plan, const surefft_buffer *signals,
                                 const surefft_buffer *result,
                                 const surefft_pairs_run_options *options) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_devices_check_open(plan->holder));
    sf_pairs_run run = {.node = plan->node};
    if (options) {
        SF_TRY(
            sf_struct_read(SF_STRUCT(surefft_pairs_run_options), "options", options, &run.options));
    }
    SF_TRY(check_options(&plan->pairs, &run.options));
    if (run.options.count == 0) {
        return SUREFFT_OK;
    }
    const surefft_buffer *given[] = {signals, run.options.others, run.options.mask, result,
                                     run.options.counts};
    SF_TRY(locate_arrays(plan, given, &run));
    SF_TRY(locate_scratch(plan, &run));
    SF_TRY(check_overlap(&run));
    return plan->node->kind->run(&run);
}
