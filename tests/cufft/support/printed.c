/* Turns standard error into a temporary file, and back. */
#include "printed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *heard;
static int original;

void printed_begin(void) {
    heard = tmpfile();
    original = dup(STDERR_FILENO);
    if (!heard || original < 0 || dup2(fileno(heard), STDERR_FILENO) < 0) {
        abort();
    }
}

const char *printed_end(void) {
    static char text[4096];
    dup2(original, STDERR_FILENO);
    close(original);
    rewind(heard);
    text[fread(text, 1, sizeof text - 1, heard)] = '\0';
    fclose(heard);
    return text;
}

bool expect_refusal(result got, result wanted, const char *words, const char *file, int line) {
    const char *text = printed_end();
    const char *end = strchr(text, '\n');
    return test_expect(got == wanted && end && !end[1] && strstr(text, words), file, line,
                       "got %d \"%s\", wanted %d \"%s\"", (int)got, text, (int)wanted, words);
}
