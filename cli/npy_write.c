/* The data is written from where it lies, leaving out the padding of in-place rows. */
#include "npy_write.h"

#include "npy_header.h"
#include "progress.h"
#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    PREAMBLE_BYTES = 10,  /* the magic string, the version and the length */
    STEP_BYTES = 1 << 22, /* between reports of progress */
    DATA_ALIGNMENT = 64   /* the format's rule, for readers that map the file */
};

static bool write_header(FILE *stream, const array *values) {
    char text[128 + ARRAY_MAX_RANK * sizeof "9223372036854775807, "];
    int used = sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': (",
                       element_native_order(), values->type.kind, values->type.bytes,
                       values->column_major ? "True" : "False");
    for (int axis = 0; axis < values->rank; axis++) {
        used += sprintf(text + used, "%s%" PRId64, axis ? ", " : "",
                        values->shape[array_axis(values, axis)]);
    }
    used += sprintf(text + used, "%s), }", values->rank == 1 ? "," : "");
    const int blocks = (PREAMBLE_BYTES + used + DATA_ALIGNMENT) / DATA_ALIGNMENT;
    const int length = blocks * DATA_ALIGNMENT - PREAMBLE_BYTES;
    return fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, length & 255, length >> 8,
                   length - 1, text) > 0;
}

static bool write_run(FILE *stream, const char *from, size_t bytes) {
    for (size_t part; bytes > 0; bytes -= part, from += part) {
        part = bytes < STEP_BYTES ? bytes : STEP_BYTES;
        if (fwrite(from, 1, part, stream) != part) {
            return false;
        }
        progress_add(part);
    }
    return true;
}

/* The array is packed from `packed_axis` on, in runs of `run_bytes`. */
static bool write_axis(FILE *stream, const array *values, int axis, const char *from,
                       int packed_axis, size_t run_bytes) {
    if (axis == packed_axis) {
        return write_run(stream, from, run_bytes);
    }
    for (int64_t i = 0; i < values->shape[axis]; i++, from += values->strides[axis]) {
        if (!write_axis(stream, values, axis + 1, from, packed_axis, run_bytes)) {
            return false;
        }
    }
    return true;
}

static bool write_data(FILE *stream, const array *values) {
    int packed_axis = values->rank;
    size_t run_bytes = values->type.bytes;
    while (packed_axis > 0 && values->strides[packed_axis - 1] == run_bytes) {
        run_bytes *= (size_t)values->shape[--packed_axis];
    }
    return values->bytes == 0 ||
           write_axis(stream, values, 0, values->data, packed_axis, run_bytes);
}

static bool report_failure(const output *file) {
    return FAIL("cannot write %s: %s", file->path, strerror(errno));
}

bool npy_write_header(const output *file, const array *values) {
    return write_header(file->stream, values) || report_failure(file);
}

bool npy_write_bytes(const output *file, const char *data, size_t bytes) {
    return fwrite(data, 1, bytes, file->stream) == bytes || report_failure(file);
}

bool npy_write(const output *file, const array *values) {
    return npy_write_header(file, values) &&
           (write_data(file->stream, values) || report_failure(file));
}
