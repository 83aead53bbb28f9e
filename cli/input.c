/* A file is raw only if the user says so. Any other is known by its first bytes. */
#include "input.h"

#include "npy_header.h"
#include "other_format.h"
#include "report.h"
#include "sound_file.h"
#include "spool.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* An array is taken for samples × channels if it has this many rows, and this many times as many
 * rows as columns. Lower values would put the note on many arrays of short signals. */
enum {
    TALL_ROWS = 256,
    TALL_RATIO = 8
};

bool input_read_options(input_format *format) {
    integer_list axes = {0};
    if (!options_read_list("--time-axis", format->time_axis, &axes)) {
        return false;
    }
    if (axes.count > 1) {
        return FAIL("--time-axis takes one axis, not \"%s\"", format->time_axis);
    }
    format->time = axes.values[0];
    if (!format->dtype) {
        return !format->shape || FAIL("--shape is for raw input, which also needs --dtype");
    }
    return raw_read_options(format->dtype, format->shape, &format->raw);
}

/* libsndfile itself would decode a MATLAB file, and raw int16 that starts with -1 or 1025, into
 * wrong samples. An MP3 file with no tag starts as such numbers do, so only its name shows it. */
static bool is_sound(const npy_file *file) {
    const char *ending = strrchr(file->path, '.');
    return other_format_of(file->stream).is_sound || (ending && strcasecmp(ending, ".mp3") == 0);
}

static bool describe(const input_format *format, npy_file *file) {
    if (format->dtype) {
        return spool_pipe(file) && raw_describe(&format->raw, file);
    }
    const int first = ungetc(getc(file->stream), file->stream);
    if (first == EOF || first == (unsigned char)NPY_MAGIC[0]) {
        return npy_describe(file);
    }
    if (!spool_pipe(file)) {
        return false;
    }
    return is_sound(file) ? sound_file_decode(file) : npy_describe(file);
}

bool input_open(const char *path, const input_format *format, npy_file *file) {
    if (!npy_open_stream(path, file)) {
        return false;
    }
    if (describe(format, file)) {
        return true;
    }
    npy_close(file);
    return false;
}

bool input_find_time_axis(const input_format *format, const npy_file *file, int *axis) {
    const int rank = file->stored.rank;
    const int64_t given = format->time_axis && !file->rate ? format->time : -1;
    if (given < -rank || given >= rank) {
        return FAIL("--time-axis is %" PRId64 ", but %s has %d dimension%s", given, file->path,
                    rank, rank == 1 ? "" : "s");
    }
    *axis = (int)(given < 0 ? given + rank : given);
    return true;
}

bool input_note_tall(const input_format *format, const npy_file *file, const char *treatment) {
    const array *stored = &file->stored;
    if (format->time_axis || file->rate || stored->rank != 2) {
        return false;
    }
    const int64_t rows = array_length(stored, 0);
    const int64_t columns = array_length(stored, 1);
    const bool tall = columns > 0 && rows >= TALL_ROWS && rows / TALL_RATIO >= columns;
    if (tall) {
        report("note: %s is %" PRId64 " × %" PRId64 ", which looks like samples × channels, but %s",
               file->path, rows, columns, treatment);
    }
    return tall;
}

void input_place_line(npy_file *file, int rank, int axis) {
    array *stored = &file->stored;
    const int64_t length = stored->shape[0];
    stored->rank = rank;
    for (int place = 0; place < rank; place++) {
        stored->shape[place] = place == array_axis(stored, axis) ? length : 1;
    }
    array_pack(stored);
}

bool input_check_rates(const npy_file *first, const npy_file *second) {
    return !first->rate || !second->rate || first->rate == second->rate ||
           FAIL("%s is sampled at %d Hz, and %s at %d Hz; resample one of them", first->path,
                first->rate, second->path, second->rate);
}
