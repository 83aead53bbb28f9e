/* Writes a tuning file beside its place, and renames it. */
#include "base/status.h"
#include "base/text.h"
#include "tune/file.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_file(FILE *out, const void *subject) {
    const sf_entries *entries = subject;
    fprintf(out, SF_TUNING_HEADING "%d\n", SF_TUNING_VERSION);
    for (int i = 0; i < entries->count; i++) {
        fprintf(out, "\n%s", entries->entry[i]);
    }
}

static bool write_and_close(FILE *file, const char *text, bool to_disk) {
    const bool written =
        fputs(text, file) >= 0 && fflush(file) == 0 && (!to_disk || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

/* `old` is the file that is there, or NULL. A link to it stays a link, and it keeps its mode. */
static surefft_status replace(const char *path, const struct stat *old, const char *text) {
    static atomic_uint serial;
    char resolved[PATH_MAX];
    const char *place = old && realpath(path, resolved) ? resolved : path;
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%d-%u.tmp", place, (int)getpid(), serial++);
    unlink(temporary); /* left by an interrupted process that had the same number */
    FILE *file = fopen(temporary, "wxe");
    if (!file) {
        return sf_tuning_file_failure("write", path);
    }
    if (old) {
        fchmod(fileno(file), old->st_mode & 0777);
    }
    if (write_and_close(file, text, true) && rename(temporary, place) == 0) {
        return SUREFFT_OK;
    }
    const surefft_status status = sf_tuning_file_failure("write", path);
    unlink(temporary);
    return status;
}

static surefft_status write_text(const char *path, const char *text) {
    if (strlen(text) > SF_MOST_TUNING_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "the tuning file %.600s would grow past the limit of %d bytes; delete "
                       "entries that you no longer need",
                       path, SF_MOST_TUNING_BYTES);
    }
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists || S_ISREG(old.st_mode)) {
        return replace(path, exists ? &old : NULL, text);
    }
    FILE *stream = fopen(path, "we"); /* a pipe or a terminal */
    return stream && write_and_close(stream, text, false) ? SUREFFT_OK
                                                          : sf_tuning_file_failure("write", path);
}

surefft_status sf_tuning_file_write(const char *path, const sf_entries *entries) {
    char *text;
    SF_TRY(sf_text_create(print_file, entries, &text));
    const surefft_status status = write_text(path, text);
    free(text);
    return status;
}
