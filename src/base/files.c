/* Finds and replaces the user's own files. */
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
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
        if (mode >= 0) {
            fchmod(number, (mode_t)mode); /* the umask may have taken some of it */
        }
        print(file, subject);
        const bool written = fflush(file) == 0 && !ferror(file) && (!durable || fsync(number) == 0);
        if (fclose(file) == 0 && written && rename(temporary, path) == 0) {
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
