/* Maps whole files, since an array's offset is no multiple of a page. */
#include "mapping.h"

#include "mapping_faults.h"
#include "npy_write.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

/* Pipes, and some file systems, cannot be mapped. */
static mapping map_array(FILE *stream, const char *path, size_t offset, int protection,
                         array *values) {
    const size_t bytes = offset + values->bytes;
    char *start = mmap(NULL, bytes, protection, MAP_SHARED, fileno(stream), 0);
    if (start == MAP_FAILED) {
        return (mapping){0};
    }
    mapping_faults_watch(start, bytes, path);
    values->data = start + offset;
    return (mapping){start, bytes};
}

mapping mapping_of_input(const npy_file *file, array *wanted) {
    const array *stored = &file->stored;
    const off_t offset = ftello(file->stream);
    array values = *stored;
    if (!file->is_regular || stored->type.swapped || stored->type.kind != wanted->type.kind ||
        stored->type.bytes != wanted->type.bytes || offset < 0 ||
        offset % (off_t)sizeof(double) != 0 ||
        memcmp(stored->shape, wanted->shape, (size_t)stored->rank * sizeof *stored->shape) != 0) {
        return (mapping){0};
    }
    const mapping mapped = map_array(file->stream, file->path, (size_t)offset, PROT_READ, &values);
    if (mapped.start) {
        *wanted = values;
    }
    return mapped;
}

/* The disk's space is taken first: running out of it inside a mapping would be a signal. */
bool mapping_of_output(const output *file, array *result, mapping *mapped) {
    *mapped = (mapping){0};
    if (!*file->target) {
        return true;
    }
    if (!output_check_space(file, result->bytes) || !npy_write_header(file, result)) {
        return false;
    }
    const off_t offset = ftello(file->stream);
    const int error = fflush(file->stream) != 0
                          ? errno
                          : posix_fallocate(fileno(file->stream), offset, (off_t)result->bytes);
    if (error != 0) {
        return FAIL("cannot write %s: %s", file->path, strerror(error));
    }
    *mapped = map_array(file->stream, file->path, (size_t)offset, PROT_READ | PROT_WRITE, result);
    rewind(file->stream);
    return true;
}

void mapping_close(mapping *mapped) {
    if (mapped->start) {
        mapping_faults_forget(mapped->start);
        munmap(mapped->start, mapped->bytes);
    }
    *mapped = (mapping){0};
}
