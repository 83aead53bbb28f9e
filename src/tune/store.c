/* Readers of the user's file take no lock, since it changes by rename. Writers lock a file beside
 * it, and read it again before they add to it. One that they cannot read is never replaced. */
#include "tune/store.h"

#include "base/files.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    sf_entries unsaved;
    sf_entries saved;
    struct stat source; /* the file that `saved` was read from */
} store = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define RETURN_LOCKED(call)                                                                        \
    do {                                                                                           \
        pthread_mutex_lock(&store.lock);                                                           \
        const surefft_status locked = (call);                                                      \
        pthread_mutex_unlock(&store.lock);                                                         \
        return locked;                                                                             \
    } while (0)

/* False if there is to be no file. A path that is cut short is still too long to open. */
static bool find_path(char path[PATH_MAX + 1]) {
    const char *chosen = secure_getenv("SUREFFT_TUNING");
    if (chosen && *chosen) {
        snprintf(path, PATH_MAX + 1, "%s", chosen);
        return strcmp(chosen, "off") != 0;
    }
    return sf_user_path("XDG_DATA_HOME", "/.local/share", "surefft/tuning.txt", path) > 0;
}

/* A file that is missing or empty has no entries yet. */
static surefft_status read_own(const char *path, sf_entries *entries) {
    struct stat file;
    if (stat(path, &file) != 0) {
        return errno == ENOENT ? SUREFFT_OK : sf_tuning_file_failure("read", path);
    }
    if (!S_ISREG(file.st_mode)) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "the tuning file %.600s is not a regular file; set SUREFFT_TUNING to the "
                       "path of one, or to off",
                       path);
    }
    return file.st_size == 0 ? SUREFFT_OK : sf_tuning_file_read(path, entries);
}

static void refresh(void) {
    char path[PATH_MAX + 1];
    struct stat now;
    if (!find_path(path) || stat(path, &now) != 0) {
        now = (struct stat){0};
    }
    const struct stat *then = &store.source;
    if (now.st_dev == then->st_dev && now.st_ino == then->st_ino && now.st_size == then->st_size &&
        now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
        now.st_ctim.tv_nsec == then->st_ctim.tv_nsec) {
        return;
    }
    sf_entries_clear(&store.saved);
    const surefft_status status = now.st_size > 0 ? read_own(path, &store.saved) : SUREFFT_OK;
    if (status != SUREFFT_OK) {
        sf_entries_clear(&store.saved);
    }
    /* A damaged file stays so, but memory may come back. */
    store.source = status == SUREFFT_ERROR_MEMORY ? (struct stat){.st_size = -1} : now;
}

bool sf_store_is_empty(void) {
    pthread_mutex_lock(&store.lock);
    refresh();
    const bool empty = store.saved.count + store.unsaved.count == 0;
    pthread_mutex_unlock(&store.lock);
    return empty;
}

static surefft_status select_entries(const sf_key *key, const char *part, sf_entries *found) {
    refresh();
    const size_t model_bytes = strcspn(key->text, "\n") + 1;
    for (int i = 0; i < store.saved.count + store.unsaved.count; i++) {
        const char *entry = i < store.saved.count ? store.saved.entry[i]
                                                  : store.unsaved.entry[i - store.saved.count];
        if (strncmp(entry, key->text, model_bytes) == 0 &&
            memmem(entry + model_bytes, strcspn(entry + model_bytes, "\n"), part, strlen(part))) {
            SF_TRY(sf_entries_put(found, entry));
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_store_select(const sf_key *key, const char *part, sf_entries *found) {
    RETURN_LOCKED(select_entries(key, part, found));
}

surefft_status sf_store_add(const sf_key *key, sf_records records) {
    RETURN_LOCKED(sf_entries_add(&store.unsaved, key, records));
}

/* Writes to one file what another holds, what is unsaved, and newer entries. `own` may be NULL. */
static surefft_status combine(const char *own, const sf_entries *newer, const char *to) {
    sf_entries all = {0};
    surefft_status status = own ? read_own(own, &all) : SUREFFT_OK;
    status = status ? status : sf_entries_merge(&all, &store.unsaved);
    status = status ? status : sf_entries_merge(&all, newer);
    status = status ? status : sf_tuning_file_write(to, &all);
    sf_entries_clear(&all);
    return status;
}

static surefft_status rewrite(const char *path, const sf_entries *newer) {
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s.lock", path);
    sf_make_folders(name);
    const int lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        return sf_tuning_file_failure("write", path);
    }
    int refused;
    while ((refused = flock(lock, LOCK_EX)) && errno == EINTR) {
    }
    const surefft_status status =
        refused ? sf_tuning_file_failure("lock", path) : combine(path, newer, path);
    flock(lock, LOCK_UN); /* closing is not enough if another thread has forked */
    close(lock);
    return status;
}

static bool holds(const sf_entries *entries, const sf_entries *part) {
    for (int i = 0; i < part->count; i++) {
        const char *found = sf_entries_find(entries, part->entry[i]);
        if (!found || strcmp(found, part->entry[i]) != 0) {
            return false;
        }
    }
    return true;
}

static surefft_status save(const sf_entries *newer) {
    char path[PATH_MAX + 1];
    if (!find_path(path)) {
        return sf_entries_merge(&store.unsaved, newer);
    }
    sf_entries old = {0};
    const surefft_status status = read_own(path, &old);
    const bool is_new = !holds(&old, &store.unsaved) || !holds(&old, newer);
    sf_entries_clear(&old);
    SF_TRY(status);
    SF_TRY(is_new ? rewrite(path, newer) : SUREFFT_OK);
    sf_entries_clear(&store.unsaved);
    store.source = (struct stat){.st_size = -1}; /* a file's times can be too coarse to differ */
    return SUREFFT_OK;
}

static surefft_status save_locked(const sf_entries *newer) {
    RETURN_LOCKED(save(newer));
}

surefft_status sf_store_save(void) {
    return save_locked(&(sf_entries){0});
}

surefft_status sf_store_import(const char *path) {
    sf_entries imported = {0};
    surefft_status status = sf_tuning_file_read(path, &imported);
    status = status ? status : save_locked(&imported);
    sf_entries_clear(&imported);
    return status;
}

surefft_status sf_store_export(const char *path) {
    char own[PATH_MAX + 1];
    RETURN_LOCKED(combine(find_path(own) ? own : NULL, &(sf_entries){0}, path));
}
