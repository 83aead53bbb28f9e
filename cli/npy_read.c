/* The file is read once, in order, through a small buffer: it may be a pipe, and however it is
 * converted, cropped or padded, no second copy of it is held. */
#include "npy_read.h"

#include "npy_header.h"
#include "options.h"
#include "progress.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Large enough to hide the cost of a call, small enough to stay in cache. */
enum {
    CHUNK_BYTES = 1 << 16
};

typedef struct {
    FILE *stream;
    const array *from, *to;
    const int64_t *start;
    void *chunk;
} reader;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool check_size(const npy_file *file) {
    if (!file->is_regular) {
        return true; /* a pipe's size shows only as it is read */
    }
    const size_t held = (size_t)(file->size - ftello(file->stream));
    return held == file->stored.bytes ||
           FAIL("%s %s: its header promises %zu bytes of data, and it holds %zu", file->path,
                held < file->stored.bytes ? "is truncated" : "has bytes after its array",
                file->stored.bytes, held);
}

static bool take_standard_input(npy_file *file) {
    static bool taken;
    if (taken) {
        return FAIL("- is given for two files, but standard input can be read only once");
    }
    if (isatty(STDIN_FILENO)) {
        return FAIL("standard input is a terminal; pipe the data in, or name a file instead of -");
    }
    taken = true;
    file->path = "standard input";
    file->stream = fdopen(dup(STDIN_FILENO), "rb");
    return true;
}

bool npy_open_stream(const char *path, npy_file *file) {
    *file = (npy_file){.path = path};
    if (!options_is_dash(path)) {
        file->stream = fopen(path, "rb");
    } else if (!take_standard_input(file)) {
        return false;
    }
    if (!file->stream) {
        return FAIL("cannot read %s: %s", file->path, strerror(errno));
    }
    struct stat status;
    file->is_regular = fstat(fileno(file->stream), &status) == 0 && S_ISREG(status.st_mode);
    file->size = file->is_regular ? status.st_size : 0;
    return true;
}

bool npy_describe(npy_file *file) {
    return npy_header_read(file->stream, file->path, &file->stored) && check_size(file);
}

bool npy_open(const char *path, npy_file *file) {
    if (!npy_open_stream(path, file)) {
        return false;
    }
    if (npy_describe(file)) {
        return true;
    }
    npy_close(file);
    return false;
}

bool npy_check_whole(const npy_file *file) {
    struct stat status;
    return !file->is_regular || fstat(fileno(file->stream), &status) != 0 ||
           status.st_size >= file->size || FAIL("%s was truncated while it was in use", file->path);
}

void npy_close(npy_file *file) {
    fclose(file->stream);
    file->stream = NULL;
}

static bool skip(const reader *self, size_t bytes) {
    progress_add(bytes);
    /* The last byte is always read, since a seek does not notice the end of the file. */
    if (bytes > CHUNK_BYTES && fseeko(self->stream, (off_t)bytes - 1, SEEK_CUR) == 0) {
        bytes = 1;
    }
    for (size_t part; bytes > 0; bytes -= part) {
        part = smaller(bytes, CHUNK_BYTES);
        if (fread(self->chunk, 1, part, self->stream) != part) {
            return false;
        }
    }
    return true;
}

static bool read_elements(const reader *self, char *to, size_t count) {
    const element_type from_type = self->from->type, to_type = self->to->type;
    const bool as_is =
        from_type.kind == to_type.kind && from_type.bytes == to_type.bytes && !from_type.swapped;
    for (size_t part; count > 0; count -= part, to += part * to_type.bytes) {
        part = smaller(count, CHUNK_BYTES / from_type.bytes);
        if (fread(as_is ? to : self->chunk, from_type.bytes, part, self->stream) != part) {
            return false;
        }
        if (!as_is) {
            element_convert(to, to_type, self->chunk, from_type, part);
        }
        progress_add(part * from_type.bytes);
    }
    return true;
}

/* Whether each step along the axis covers the same packed elements in the file and the array. */
static bool is_one_run(const reader *self, int axis) {
    const array *from = self->from, *to = self->to;
    for (int inner = axis + 1; inner < from->rank; inner++) {
        if (from->shape[inner] != to->shape[inner]) {
            return false;
        }
    }
    return from->strides[axis] / from->type.bytes == to->strides[axis] / to->type.bytes;
}

static bool read_axis(const reader *self, int axis, char *to) {
    const size_t start = (size_t)self->start[axis], stride = self->from->strides[axis];
    const size_t length = (size_t)self->from->shape[axis] - start;
    const size_t kept = smaller(length, (size_t)self->to->shape[axis]);
    bool read = skip(self, start * stride);
    if (read && is_one_run(self, axis)) {
        read = read_elements(self, to, kept * (stride / self->from->type.bytes));
    } else {
        for (size_t i = 0; read && i < kept; i++) {
            read = read_axis(self, axis + 1, to + i * self->to->strides[axis]);
        }
    }
    return read && skip(self, (length - kept) * stride);
}

bool npy_read(const npy_file *file, const array *to) {
    static const int64_t origin[ARRAY_MAX_RANK];
    return npy_read_from(file, origin, to);
}

bool npy_read_from(const npy_file *file, const int64_t *start, const array *to) {
    if (file->stored.bytes == 0) {
        return true;
    }
    array chunk = {.bytes = CHUNK_BYTES};
    if (!array_allocate(&chunk)) {
        return false;
    }
    progress_begin("reading", file->stored.bytes);
    const reader self = {file->stream, &file->stored, to, start, chunk.data};
    const bool read = to->rank ? read_axis(&self, 0, to->data) : read_elements(&self, to->data, 1);
    if (!read && ferror(file->stream)) {
        report("cannot read %s: %s", file->path, strerror(errno));
    } else if (!read) {
        report("%s is truncated: it ends before the %zu bytes of data that its header promises",
               file->path, file->stored.bytes);
    }
    free(chunk.data);
    return read;
}
