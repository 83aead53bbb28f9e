/* The message of each thread's latest failure, and the names of statuses. */
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[SF_MESSAGE_BYTES];

void sf_set_message(const char *format, ...) {
    /* Formatted aside, so that a message can quote the one that it replaces. */
    char text[SF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void sf_outcome_keep(sf_outcome *outcome, surefft_status status) {
    outcome->status = status;
    snprintf(outcome->message, sizeof outcome->message, "%s", status ? message : "");
}

surefft_status sf_outcome_report(const sf_outcome *outcome) {
    return outcome->status ? SF_FAIL(outcome->status, "%s", outcome->message) : SUREFFT_OK;
}

const char *surefft_last_error(void) {
    return message;
}

const char *surefft_status_name(surefft_status status) {
    static const char *const names[] = {
        [SUREFFT_OK] = "SUREFFT_OK",
        [SUREFFT_ERROR_ARGUMENT] = "SUREFFT_ERROR_ARGUMENT",
        [SUREFFT_ERROR_TOO_LARGE] = "SUREFFT_ERROR_TOO_LARGE",
        [SUREFFT_ERROR_BUFFER_SIZE] = "SUREFFT_ERROR_BUFFER_SIZE",
        [SUREFFT_ERROR_OVERLAP] = "SUREFFT_ERROR_OVERLAP",
        [SUREFFT_ERROR_POINTER] = "SUREFFT_ERROR_POINTER",
        [SUREFFT_ERROR_MEMORY] = "SUREFFT_ERROR_MEMORY",
        [SUREFFT_ERROR_WORKSPACE_LIMIT] = "SUREFFT_ERROR_WORKSPACE_LIMIT",
        [SUREFFT_ERROR_NO_DEVICE] = "SUREFFT_ERROR_NO_DEVICE",
        [SUREFFT_ERROR_DEVICE] = "SUREFFT_ERROR_DEVICE",
        [SUREFFT_ERROR_FILE] = "SUREFFT_ERROR_FILE",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
