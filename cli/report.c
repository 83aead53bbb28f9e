/* Messages on standard error. */
#include "report.h"

#include "progress.h"

#include <stdarg.h>
#include <stdio.h>

void report(const char *format, ...) {
    fflush(stdout); /* keeps the order when both streams go to one file */
    progress_end();
    va_list arguments;
    va_start(arguments, format);
    fputs("surefft: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
