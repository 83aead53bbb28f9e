/* An entry is a file named by its key's hash. It holds a hash of the rest, the value, and the
 * whole key, so that neither a collision nor damage can pass for a hit. It is written under
 * another name and then renamed, so that no reader sees a part of it. */
#include "device/cuda/disk_cache.h"

#include "base/files.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "kernel-"

enum {
    MOST_ENTRY_BYTES = 16 << 20,
    MOST_CACHE_BYTES = 256 << 20 /* a few thousand kernels */
};

/* FNV-1a. */
static uint64_t hash(uint64_t state, const char *data, size_t bytes) {
    state = state ? state : 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes; i++) {
        state = (state ^ (unsigned char)data[i]) * 0x100000001b3;
    }
    return state;
}

/* Entries become code on the GPU, so nobody else may have been able to write them. */
static bool is_private(const struct stat *file) {
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* Logs why the cache is not used, once in a process, and returns false. */
static bool ignore_folder(const char *folder, const char *reason) {
    static atomic_bool said;
    if (!atomic_exchange(&said, true)) {
        sf_log("compiled kernels are not kept in %s: %s", folder, reason);
    }
    return false;
}

static bool find_folder(bool create, char folder[PATH_MAX + 1]) {
    const int length = sf_user_path("XDG_CACHE_HOME", "/.cache", "surefft/", folder);
    if (length < 0 || length >= PATH_MAX - NAME_MAX) {
        return ignore_folder("a cache folder", length < 0 ? "neither XDG_CACHE_HOME nor HOME is set"
                                                          : "its path is too long");
    }
    if (create) {
        sf_make_folders(folder);
    }
    struct stat status;
    if (stat(folder, &status) != 0) {
        return create && ignore_folder(folder, "that folder cannot be made");
    }
    return is_private(&status) ||
           ignore_folder(folder, "another user owns that folder, or can write to it");
}

static void name_entry(char path[PATH_MAX + 1], const char *key) {
    sprintf(path + strlen(path), PREFIX "%016" PRIx64, hash(0, key, strlen(key)));
}

static bool read_all(int file, void *data, size_t bytes) {
    return read(file, data, bytes) == (ssize_t)bytes;
}

static sf_blob read_entry(int file, const char *key) {
    struct stat status;
    const size_t key_bytes = strlen(key);
    uint64_t check;
    if (fstat(file, &status) != 0 || !is_private(&status) || status.st_size > MOST_ENTRY_BYTES ||
        (size_t)status.st_size < key_bytes + sizeof check) {
        return (sf_blob){0};
    }
    const size_t checked = (size_t)status.st_size - sizeof check;
    const sf_blob value = {malloc(checked + 1), checked - key_bytes};
    if (value.data && read_all(file, &check, sizeof check) && read_all(file, value.data, checked) &&
        check == hash(0, value.data, checked) &&
        memcmp(value.data + value.bytes, key, key_bytes) == 0) {
        value.data[value.bytes] = '\0';
        futimens(file, NULL); /* marks it as recently used */
        return value;
    }
    free(value.data);
    return (sf_blob){0};
}

sf_blob sf_disk_cache_read(const char *key) {
    char path[PATH_MAX + 1];
    if (!find_folder(false, path)) {
        return (sf_blob){0};
    }
    name_entry(path, key);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) {
        return (sf_blob){0};
    }
    const sf_blob value = read_entry(file, key);
    close(file);
    return value;
}

static bool next_entry(DIR *folder, const char **name, struct stat *status) {
    for (const struct dirent *entry; (entry = readdir(folder));) {
        *name = entry->d_name;
        if (strncmp(*name, PREFIX, strlen(PREFIX)) == 0 &&
            fstatat(dirfd(folder), *name, status, AT_SYMLINK_NOFOLLOW) == 0) {
            return true;
        }
    }
    return false;
}

/* Over the limit, removes the entries that were last used earlier than the mean. */
static void trim(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    const char *name;
    struct stat status;
    double bytes = 0;
    double weighted_time = 0;
    while (next_entry(folder, &name, &status)) {
        bytes += (double)status.st_size;
        weighted_time += (double)status.st_size * (double)status.st_mtim.tv_sec;
    }
    rewinddir(folder);
    while (bytes > MOST_CACHE_BYTES && next_entry(folder, &name, &status)) {
        if ((double)status.st_mtim.tv_sec <= weighted_time / bytes) {
            unlinkat(dirfd(folder), name, 0);
        }
    }
    closedir(folder);
}

typedef struct {
    const char *key;
    sf_blob value;
} entry_contents;

static void print_entry(FILE *out, const void *subject) {
    const entry_contents *entry = subject;
    const uint64_t check =
        hash(hash(0, entry->value.data, entry->value.bytes), entry->key, strlen(entry->key));
    fwrite(&check, sizeof check, 1, out);
    fwrite(entry->value.data, 1, entry->value.bytes, out);
    fputs(entry->key, out);
}

void sf_disk_cache_write(const char *key, sf_blob value) {
    char path[PATH_MAX + 1];
    if (!find_folder(true, path)) {
        return;
    }
    trim(path);
    name_entry(path, key);
    if (!sf_file_replace(path, 0600, false, print_entry, &(entry_contents){key, value})) {
        *strrchr(path, '/') = '\0';
        ignore_folder(path, strerror(errno));
    }
}
