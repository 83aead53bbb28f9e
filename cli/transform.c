/* Decides where a transform's two arrays lie. Whatever can be refused is refused before the data is
 * read. */
#include "transform.h"

#include "mapping.h"
#include "npy_write.h"
#include "progress.h"
#include "report.h"
#include "run.h"

#include <stdlib.h>

/* Below this, reading is as quick as mapping, and is over before anyone could watch it. */
enum {
    LARGE_BYTES = 64 << 20
};

typedef struct {
    array *input, *result;
    mapping input_file, result_file;
    char *memory[2];
} storage;

/* A file that can be mapped is not written to, so the transform is then out of place. The padded
 * rows of a real result in place are not those of its file. */
static bool map_files(const request *asked, job *work, const npy_file *source, const output *sink,
                      storage *held) {
    held->input_file = mapping_of_input(source, held->input);
    if (held->input_file.start) {
        work->in_place = false;
        work->keeps_input = true;
        array_pack(held->result);
    }
    const bool padded = work->in_place && asked->inverse && work->halved >= 0;
    return padded || mapping_of_output(sink, held->result, &held->result_file);
}

static bool allocate_the_rest(const job *work, storage *held) {
    array *arrays[] = {held->result, held->input};
    for (int i = 0; i < (work->in_place ? 1 : 2); i++) {
        if (!arrays[i]->data) {
            if (!array_allocate(arrays[i])) {
                return false;
            }
            held->memory[i] = arrays[i]->data;
        }
    }
    held->input->data = work->in_place ? held->result->data : held->input->data;
    return true;
}

static bool compute(const request *asked, job *work, const npy_file *source, const output *sink) {
    storage held = {.input = job_input(asked, work), .result = job_result(asked, work)};
    const size_t bytes =
        held.input->bytes > held.result->bytes ? held.input->bytes : held.result->bytes;
    const bool large = bytes > LARGE_BYTES || bytes > asked->memory_limit;
    if (large) {
        progress_enable();
    }
    surefft_plan *plan = NULL;
    bool done = (!large || map_files(asked, work, source, sink, &held)) &&
                allocate_the_rest(work, &held) && run_plan(asked, work, &plan) &&
                (held.input_file.start || npy_read_from(source, work->start, held.input)) &&
                run_on_arrays(plan, asked, work) && npy_check_whole(source);
    surefft_plan_destroy(plan);
    if (done) {
        progress_begin("writing", held.result->bytes);
        done = held.result_file.start || npy_write(sink, held.result);
    }
    mapping_close(&held.input_file);
    mapping_close(&held.result_file);
    free(held.memory[0]);
    free(held.memory[1]);
    return done;
}

/* The channels of a recording are transformed apart, unless the user lists the axes. */
static bool choose_time_axis(const input_format *format, const npy_file *source, request *asked) {
    if (asked->axes.count || !(format->time_axis || source->rate)) {
        return true;
    }
    if (asked->lengths.count > 1) {
        return FAIL("--n lists %d, but only the time axis is transformed; list others with --axes",
                    asked->lengths.count);
    }
    int axis = 0;
    const bool found = input_find_time_axis(format, source, &axis);
    asked->axes = (integer_list){1, {axis}};
    return found;
}

bool transform_file(request *asked, const input_format *format, const char *input_path,
                    const char *output_path) {
    npy_file source;
    if (!input_open(input_path, format, &source)) {
        return false;
    }
    if (asked->frame && !asked->axes.count) {
        input_note_tall(
            format, &source,
            "frames are cut from its rows; if time runs down its columns, give --time-axis 0");
    }
    job work;
    output sink;
    const bool done = choose_time_axis(format, &source, asked) &&
                      request_resolve(asked, &source.stored, &work) &&
                      output_open(output_path, &sink) &&
                      output_close(&sink, compute(asked, &work, &source, &sink));
    progress_end();
    npy_close(&source);
    return done;
}
