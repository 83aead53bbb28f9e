/* realpath would not do. It fails on a link to a file that is yet to be made, and it takes
 * /dev/stdout for the name of the file that standard output has open. */
#include "destination.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux */
};

static bool is_same_folder(const char *resolved, const char *other) {
    char other_resolved[PATH_MAX];
    return realpath(other, other_resolved) && strcmp(resolved, other_resolved) == 0;
}

static int descriptor_named(const char *folder, const char *name) {
    char resolved[PATH_MAX];
    char *end;
    const long number = strtol(name, &end, 10);
    const bool is_ours = end > name && !*end && number <= INT_MAX && realpath(folder, resolved) &&
                         (is_same_folder(resolved, "/proc/self/fd") ||
                          is_same_folder(resolved, "/proc/thread-self/fd"));
    return is_ours ? (int)number : -1;
}

/* Fills in the rest of `found` from its path. Returns the length of the path's folder part. */
static size_t describe(destination *found) {
    const char *slash = strrchr(found->path, '/');
    const size_t length = slash ? (size_t)(slash + 1 - found->path) : 0;
    snprintf(found->folder, sizeof found->folder, "%.*s", slash ? (int)length : 1,
             slash ? found->path : ".");
    struct statfs system;
    found->is_in_proc = statfs(found->folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    found->descriptor =
        found->is_in_proc ? descriptor_named(found->folder, found->path + length) : -1;
    return length;
}

static bool replace_from(destination *found, size_t start, const char *text) {
    const size_t length = strlen(text);
    if (start + length >= sizeof found->path) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(found->path + start, text, length + 1);
    return true;
}

bool destination_find(const char *path, destination *found) {
    if (!replace_from(found, 0, path)) {
        return false;
    }
    for (int links = 0; links <= MOST_LINKS; links++) {
        const size_t folder_length = describe(found);
        char link[PATH_MAX + 1] = "";
        if (found->is_in_proc || readlink(found->path, link, PATH_MAX) < 0) {
            return true;
        }
        if (!replace_from(found, *link == '/' ? 0 : folder_length, link)) {
            return false;
        }
    }
    errno = ELOOP;
    return false;
}
