/* Prints the lines of the log. */
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sf_log(const char *format, ...) {
    const char *setting = getenv("SUREFFT_LOG");
    if (!setting || strcmp(setting, "plans") != 0) {
        return;
    }
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "surefft: %s\n", line);
}
