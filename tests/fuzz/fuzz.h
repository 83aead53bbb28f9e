/* What the fuzz targets share. Each feeds one input to a parser, and checks what comes of it. */
#ifndef FUZZ_H
#define FUZZ_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* A fuzzer notices only a crash, so a failure aborts. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

typedef struct {
    char text[PATH_MAX];
} fuzz_path;

/* A name in a folder that starts empty, and is removed at exit. */
fuzz_path fuzz_place(const char *name);

void fuzz_write(const char *path, const void *data, size_t bytes);

/* Whether a message is one line of UTF-8 that cannot command a terminal. */
bool is_presentable(const char *message);

#endif
