/* A result is written to a temporary file, which is then renamed. Where a renamed file would differ
 * from the one that it replaces in more than its contents, the result is copied into that one
 * instead. Descriptors, pipes and devices are written directly. */
#include "output.h"

#include "destination.h"
#include "options.h"
#include "report.h"
#include "temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static FILE *stream_of(int descriptor) {
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream) {
        temporary_remove(descriptor);
    }
    return stream;
}

/* A duplicate shares the descriptor's position, and appends if the descriptor does. A pipe or a
 * terminal that does not block is opened again, so that writes wait for its reader. */
static FILE *open_descriptor(const char *path, int descriptor, mode_t type) {
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return NULL;
    }
    const bool reopens = flags & O_NONBLOCK && (S_ISFIFO(type) || S_ISCHR(type));
    return reopens ? fopen(path, "wb") : stream_of(dup(descriptor));
}

/* Access control lists are extended attributes too. SELinux gives every file a label. */
static bool has_attributes(int descriptor) {
    static const char label[] = "security.selinux";
    char names[sizeof label] = "";
    const ssize_t bytes = flistxattr(descriptor, names, sizeof names);
    return bytes < 0 ? errno == ERANGE : bytes > 0 && strcmp(names, label) != 0;
}

/* Gives the temporary file the owner and mode of the existing one, if it can take that one's place.
 */
static bool imitate(int temporary, int existing) {
    struct stat old;
    if (fstat(existing, &old) != 0 || old.st_nlink > 1 || has_attributes(existing) ||
        has_attributes(temporary) || fchown(temporary, old.st_uid, old.st_gid) != 0) {
        return false;
    }
    return fchmod(temporary, old.st_mode & 07777) == 0;
}

/* A file may be writable although its folder is not. */
static FILE *open_replacement(output *file, const char *folder) {
    file->existing = open(file->target, O_WRONLY);
    if (file->existing < 0) {
        return NULL;
    }
    int temporary = temporary_create(folder, 0600);
    file->renames = temporary >= 0 && imitate(temporary, file->existing);
    if (temporary < 0 && (errno == EACCES || errno == EPERM || errno == EROFS)) {
        temporary = temporary_create(temporary_folder(), 0600);
    }
    return stream_of(temporary);
}

/* Returns NULL with errno set on failure. */
static FILE *open_stream(output *file) {
    struct stat status = {0};
    const bool exists = stat(file->path, &status) == 0;
    destination found;
    if ((!exists && errno != ENOENT) || !destination_find(file->path, &found)) {
        return NULL;
    }
    if (found.descriptor >= 0) {
        return open_descriptor(file->path, found.descriptor, status.st_mode);
    }
    if (found.is_in_proc || (exists && !S_ISREG(status.st_mode))) {
        return fopen(file->path, "wb");
    }
    memcpy(file->target, found.path, sizeof file->target);
    file->renames = !exists;
    return exists ? open_replacement(file, found.folder)
                  : stream_of(temporary_create(found.folder, 0666));
}

static void release(const output *file) {
    temporary_remove(file->stream ? fileno(file->stream) : -1);
    if (file->existing >= 0) {
        close(file->existing);
    }
}

bool output_open(const char *path, output *file) {
    if (options_is_dash(path)) {
        if (isatty(STDOUT_FILENO)) {
            return FAIL("standard output is a terminal, and the result is binary; redirect it, or "
                        "name a file after -o");
        }
        path = "/dev/stdout";
    }
    *file = (output){.path = path, .existing = -1};
    file->stream = open_stream(file);
    if (!file->stream) {
        report("cannot write %s: %s", path, strerror(errno));
        release(file);
    }
    return file->stream != NULL;
}

/* Returns the result's name, and finds the folder that is to hold it. An output that is written
 * directly has no name, and stands for its own folder. */
static const char *find_place(const output *file, struct stat *folder) {
    const char *slash = strrchr(file->target, '/');
    const char *name = slash ? slash + 1 : file->target;
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%.*s.", (int)(name - file->target), file->target);
    return (*name ? stat(path, folder) : fstat(fileno(file->stream), folder)) == 0 ? name : NULL;
}

bool output_is_same(const output *first, const output *second) {
    struct stat folders[2];
    const char *names[] = {find_place(first, &folders[0]), find_place(second, &folders[1])};
    return names[0] && names[1] && strcmp(names[0], names[1]) == 0 &&
           !S_ISCHR(folders[0].st_mode) && folders[0].st_dev == folders[1].st_dev &&
           folders[0].st_ino == folders[1].st_ino;
}

/* An attempt to take too much would fill the disk before it failed. */
bool output_check_space(const output *file, size_t bytes) {
    struct stat status;
    struct statvfs disk;
    const int descriptor = fileno(file->stream);
    const bool known = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                       fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0;
    return !known || bytes <= disk.f_bavail * disk.f_frsize ||
           FAIL("too little space for %s: the result has %zu bytes, and %zu are free", file->path,
                bytes, (size_t)(disk.f_bavail * disk.f_frsize));
}

static bool copy_bytes(int from, int to, off_t bytes) {
    static char chunk[1 << 20];
    for (off_t done = 0; done < bytes;) {
        const ssize_t got = pread(from, chunk, sizeof chunk, done);
        const ssize_t written = got > 0 ? pwrite(to, chunk, (size_t)got, done) : -1;
        if (written < 0) {
            errno = got == 0 ? EIO : errno;
            return false;
        }
        done += written;
    }
    return ftruncate(to, bytes) == 0 && fsync(to) == 0;
}

/* The space is reserved first and signals wait, so that the file is not left half written. */
static bool copy_into(int existing, int temporary) {
    struct stat result;
    if (fstat(temporary, &result) != 0 ||
        (fallocate(existing, FALLOC_FL_KEEP_SIZE, 0, result.st_size) != 0 &&
         (errno == ENOSPC || errno == EDQUOT))) {
        return false;
    }
    temporary_delay_signals();
    const bool copied = copy_bytes(temporary, existing, result.st_size);
    temporary_resume_signals();
    return copied;
}

/* The data must be on disk before the rename, since the file that it replaces may be the input. A
 * file that is mounted on its own, as in a container, cannot be renamed over. */
static bool put_in_place(const output *file) {
    const int temporary = fileno(file->stream);
    if (fsync(temporary) != 0) {
        return false;
    }
    return (file->renames && temporary_rename(temporary, file->target)) ||
           (file->existing >= 0 && copy_into(file->existing, temporary));
}

bool output_flush(const output *file) {
    return fflush(file->stream) == 0 || FAIL("cannot write %s: %s", file->path, strerror(errno));
}

bool output_close(output *file, bool complete) {
    const bool placed = complete && output_flush(file) &&
                        (!*file->target || put_in_place(file) ||
                         FAIL("cannot write %s: %s", file->path, strerror(errno)));
    release(file);
    fclose(file->stream);
    return placed;
}
