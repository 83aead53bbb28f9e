/* Stops the program with a cause, and reads SUREFFT_LOG. */
#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void stop(const char *format, ...) {
    char cause[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "surefft: stopping the program: %s\n", cause);
    abort(); /* not exit, so that a debugger or a core file shows the caller */
}

void *allocated(void *memory) {
    if (!memory) {
        stop("the FFTW drop-in has too little memory");
    }
    return memory;
}

bool logs_plans(void) {
    const char *setting = getenv("SUREFFT_LOG");
    return setting && strcmp(setting, "plans") == 0;
}
