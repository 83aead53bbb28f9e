/* Failures, files and the check of messages. */
#include "fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

static char folder[PATH_MAX / 2];

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s\n", file, line, condition);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

fuzz_path fuzz_place(const char *name) {
    if (!*folder) {
        const char *base = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/surefft-fuzz-XXXXXX",
                 base && base[0] == '/' ? base : "/tmp");
        REQUIRE(mkdtemp(folder));
        atexit(remove_folder);
    }
    fuzz_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

void fuzz_write(const char *path, const void *data, size_t bytes) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(file >= 0 && write(file, data, bytes) == (ssize_t)bytes && close(file) == 0);
}

/* The C library judges the encoding, and so shares nothing with the code under test. */
bool is_presentable(const char *message) {
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    wchar_t text[4096];
    const size_t count = mbstowcs(text, message, sizeof text / sizeof *text);
    bool good = count > 0 && count != (size_t)-1;
    for (size_t i = 0; good && i < count; i++) {
        good = text[i] >= ' ' && (text[i] < 0x7f || text[i] >= 0xa0) && text[i] <= 0x10ffff;
    }
    setlocale(LC_CTYPE, "C");
    return good;
}
