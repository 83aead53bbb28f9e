/* Writes a temporary file beside the target and renames it. A signal that ends the process removes
 * the temporary file first. Pipes and devices, which a rename would destroy, are written as is. */
#include "output.h"

#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static char temporary[PATH_MAX + sizeof ".surefft-XXXXXX"];
static volatile sig_atomic_t temporary_exists;

static void remove_temporary(void) {
    if (temporary_exists) {
        unlink(temporary);
        temporary_exists = false;
    }
}

static void remove_and_die(int number) {
    remove_temporary();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(sigset_t *caught) {
    /* SIGBUS comes when a mapped input is cut short. */
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGBUS};
    sigemptyset(caught);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigaddset(caught, numbers[i]);
        if (signal(numbers[i], remove_and_die) == SIG_IGN) {
            signal(numbers[i], SIG_IGN); /* as under nohup */
        }
    }
}

static FILE *open_temporary(const char *target, mode_t mode) {
    const char *slash = strrchr(target, '/');
    snprintf(temporary, sizeof temporary, "%.*s.surefft-XXXXXX",
             slash ? (int)(slash + 1 - target) : 0, target);
    sigset_t caught, before;
    catch_signals(&caught);
    sigprocmask(SIG_BLOCK, &caught, &before);
    const int descriptor = mkstemp(temporary);
    temporary_exists = descriptor >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (descriptor < 0) {
        return NULL;
    }
    fchmod(descriptor, mode); /* fails harmlessly on file systems that keep no modes */
    return fdopen(descriptor, "wb");
}

/* Returns NULL with errno set on failure. */
static FILE *open_stream(output *file) {
    struct stat existing;
    if (stat(file->path, &existing) != 0) {
        if (errno != ENOENT) {
            return NULL;
        }
        const mode_t mask = umask(0);
        umask(mask);
        snprintf(file->target, sizeof file->target, "%s", file->path);
        return open_temporary(file->target, 0666 & ~mask);
    }
    if (!S_ISREG(existing.st_mode)) {
        return fopen(file->path, "wb");
    }
    /* As an ordinary write would: respect a read-only file, follow a link, keep the mode. */
    if (access(file->path, W_OK) != 0 || !realpath(file->path, file->target)) {
        return NULL;
    }
    return open_temporary(file->target, existing.st_mode & 0777);
}

bool output_open(const char *path, output *file) {
    *file = (output){.path = path};
    file->stream = open_stream(file);
    if (!file->stream) {
        report("cannot write %s: %s", path, strerror(errno));
        remove_temporary();
    }
    return file->stream != NULL;
}

/* An attempt to take too much would fill the disk before it failed. */
bool output_check_space(const output *file, size_t bytes) {
    struct statvfs disk;
    const bool known =
        *file->target && fstatvfs(fileno(file->stream), &disk) == 0 && disk.f_blocks > 0;
    return !known || bytes <= disk.f_bavail * disk.f_frsize ||
           FAIL("too little space for %s: the result has %zu bytes, and %zu are free", file->path,
                bytes, (size_t)(disk.f_bavail * disk.f_frsize));
}

/* The data must be on disk before the rename, since the file that it replaces may be the input. */
static bool settle(const output *file) {
    return fflush(file->stream) == 0 && (!*file->target || (fsync(fileno(file->stream)) == 0 &&
                                                            rename(temporary, file->target) == 0));
}

bool output_close(output *file, bool complete) {
    const bool placed =
        complete && (settle(file) || FAIL("cannot write %s: %s", file->path, strerror(errno)));
    if (placed) {
        temporary_exists = false;
    }
    remove_temporary();
    fclose(file->stream);
    return placed;
}
