/* Finds and replaces the user's own files. */
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int sf_user_path(const char *variable, const char *usual, const char *name,
                 char path[PATH_MAX + 1]) {
    const char *chosen = secure_getenv(variable);
    const bool given = chosen && chosen[0] == '/';
    const char *base = given ? chosen : secure_getenv("HOME");
    return base ? snprintf(path, PATH_MAX + 1, "%s%s/%s", base, given ? "" : usual, name) : -1;
}

void sf_make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Follows the path's links, until one of them lies in this process's folder of descriptors. */
int sf_descriptor_named(const char *path) {
    enum {
        MOST_LINKS = 40 /* as in Linux */
    };
    char own[PATH_MAX];
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", path);
    const bool has_folder = realpath("/proc/self/fd", own);
    for (int links = 0; has_folder && links < MOST_LINKS; links++) {
        char link[PATH_MAX] = "";
        if (readlink(name, link, sizeof link - 1) < 0) {
            break;
        }
        char *slash = strrchr(name, '/');
        char *last = slash ? slash + 1 : name;
        const long number = strtol(last, NULL, 10);
        char folder[PATH_MAX];
        *last = '\0';
        if (realpath(slash ? name : ".", folder) && strcmp(folder, own) == 0) {
            return (int)number;
        }
        char *start = *link == '/' ? name : last;
        snprintf(start, sizeof name - (size_t)(start - name), "%s", link);
    }
    return -1;
}

/* A write past the process's limit on files raises SIGXFSZ, which must not end the program. */
static bool write_and_close(FILE *file, bool durable, sf_printer *print, const void *subject) {
    sigset_t too_large;
    sigset_t usual;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &usual);
    print(file, subject);
    bool written = fflush(file) == 0 && !ferror(file) && (!durable || fsync(fileno(file)) == 0);
    written &= fclose(file) == 0;
    const int cause = errno;
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    errno = cause;
    return written;
}

bool sf_descriptor_write(int descriptor, sf_printer *print, const void *subject) {
    const int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *file = duplicate < 0 ? NULL : fdopen(duplicate, "w");
    if (file) {
        sf_stream_make_private(file);
        return write_and_close(file, false, print, subject);
    }
    if (duplicate >= 0) {
        close(duplicate);
    }
    return false;
}

bool sf_file_replace(const char *path, int mode, bool durable, sf_printer *print,
                     const void *subject) {
    static atomic_uint serial;
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%d-%u.tmp", path, (int)getpid(), serial++);
    unlink(temporary); /* left by an interrupted process that had the same number */
    const int number =
        open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode < 0 ? 0666 : mode);
    FILE *file = number < 0 ? NULL : fdopen(number, "w");
    if (file) {
        sf_stream_make_private(file);
        if (mode >= 0) {
            fchmod(number, (mode_t)mode); /* the umask may have taken some of it */
        }
        if (write_and_close(file, durable, print, subject) && rename(temporary, path) == 0) {
            return true;
        }
    } else if (number >= 0) {
        close(number);
    }
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}
