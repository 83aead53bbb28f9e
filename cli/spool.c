/* A spool lies on disk and not in memory, so that running out of room is an error with a message.
 */
#include "spool.h"

#include "report.h"
#include "temporary.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 16,
    MOST_PIPE_BYTES = 1 << 30 /* so that a pipe with no end does not fill the disk */
};

static bool report_failure(const npy_file *file) {
    return FAIL("cannot hold a copy of %s in %s: %s; set TMPDIR to another folder", file->path,
                temporary_folder(), strerror(errno));
}

bool spool_write(const npy_file *file, FILE *spool, const void *data, size_t bytes) {
    return fwrite(data, 1, bytes, spool) == bytes || report_failure(file);
}

bool spool_replace(npy_file *file, spool_filler *fill, void *source) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/.surefft-XXXXXX", temporary_folder());
    const int descriptor = mkstemp(name);
    FILE *spool = descriptor >= 0 && unlink(name) == 0 ? fdopen(descriptor, "w+b") : NULL;
    if (!spool) {
        return report_failure(file);
    }
    const bool filled = fill(file, source, spool);
    fclose(file->stream);
    file->stream = spool;
    file->is_regular = true;
    file->size = ftello(spool);
    return filled && (fseeko(spool, 0, SEEK_SET) == 0 || report_failure(file));
}

static bool copy_pipe(const npy_file *file, void *source, FILE *spool) {
    char chunk[CHUNK_BYTES];
    for (size_t total = 0, got = sizeof chunk; got == sizeof chunk; total += got) {
        got = fread(chunk, 1, sizeof chunk, source);
        if (ferror(source)) {
            return FAIL("cannot read %s: %s", file->path, strerror(errno));
        }
        if (total + got > MOST_PIPE_BYTES) {
            return FAIL("%s brings more than 1 GiB, the limit for a pipe that is not in the .npy "
                        "format; save it as a file first",
                        file->path);
        }
        if (!spool_write(file, spool, chunk, got)) {
            return false;
        }
    }
    return true;
}

bool spool_pipe(npy_file *file) {
    return file->is_regular || spool_replace(file, copy_pipe, file->stream);
}
