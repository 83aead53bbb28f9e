/* Prints failures and the log on standard error, as SUREFFT_LOG and SUREFFT_STRICT ask. */
#include "report.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 2048
};

static _Thread_local char message[MESSAGE_BYTES];

static const char *const result_names[] = {
    [RESULT_INVALID_PLAN] = "INVALID_PLAN",       [RESULT_ALLOC_FAILED] = "ALLOC_FAILED",
    [RESULT_INVALID_TYPE] = "INVALID_TYPE",       [RESULT_INVALID_VALUE] = "INVALID_VALUE",
    [RESULT_INTERNAL_ERROR] = "INTERNAL_ERROR",   [RESULT_EXEC_FAILED] = "EXEC_FAILED",
    [RESULT_SETUP_FAILED] = "SETUP_FAILED",       [RESULT_INVALID_SIZE] = "INVALID_SIZE",
    [RESULT_INVALID_DEVICE] = "INVALID_DEVICE",   [RESULT_NO_WORKSPACE] = "NO_WORKSPACE",
    [RESULT_NOT_IMPLEMENTED] = "NOT_IMPLEMENTED", [RESULT_NOT_SUPPORTED] = "NOT_SUPPORTED",
};

static bool is_set(const char *name, const char *value) {
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

void keep_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

result translate(surefft_status status, result device_failure) {
    if (status == SUREFFT_OK) {
        return RESULT_SUCCESS;
    }
    keep_message("%s", surefft_last_error());
    switch (status) {
    case SUREFFT_ERROR_TOO_LARGE:
        return RESULT_INVALID_SIZE;
    case SUREFFT_ERROR_MEMORY:
    case SUREFFT_ERROR_WORKSPACE_LIMIT:
        return RESULT_ALLOC_FAILED;
    case SUREFFT_ERROR_NO_DEVICE:
        return RESULT_SETUP_FAILED;
    case SUREFFT_ERROR_DEVICE:
        return device_failure;
    default:
        return RESULT_INVALID_VALUE;
    }
}

static void print_message(const char *cause) {
    const bool strict = is_set("SUREFFT_STRICT", "1");
    if (strict || !is_set("SUREFFT_LOG", "off")) {
        fprintf(stderr, "surefft: %s: %s\n", cause, message);
    }
    if (strict) {
        abort(); /* not exit, so that a debugger or a core file shows the caller */
    }
}

result report(const char *function, result outcome) {
    if (outcome == RESULT_SUCCESS) {
        return outcome;
    }
    char cause[128];
    snprintf(cause, sizeof cause, "%s failed with CUFFT_%s", function, result_names[outcome]);
    print_message(cause);
    return outcome;
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_message("warning");
}

void failure_keep(failure *kept, const char *function, result outcome) {
    kept->function = outcome == RESULT_SUCCESS ? NULL : function;
    kept->outcome = outcome;
    if (kept->function) {
        memcpy(kept->message, message, sizeof message);
    }
}

void stop_after(const failure *ignored, const char *function) {
    if (is_set("SUREFFT_STRICT", "0")) {
        return;
    }
    fprintf(stderr,
            "surefft: stopping the program, because it calls %s although %s failed with CUFFT_%s: "
            "%s. With SUREFFT_STRICT=0 the call returns an error instead.\n",
            function, ignored->function, result_names[ignored->outcome], ignored->message);
    abort();
}

void log_line(const char *format, ...) {
    if (!is_set("SUREFFT_LOG", "plans")) {
        return;
    }
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "surefft: %s\n", line);
}
