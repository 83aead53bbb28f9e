/* The message of each thread's latest failure, and the names of statuses. */
#include "base/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[SF_MESSAGE_BYTES];

/* The bytes of the printable UTF-8 character at `text`, or 0 if there is none. */
static int character_bytes(const unsigned char *text) {
    /* The least character of each length, which rules out control codes and overlong forms. */
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*text < 0xc0 || *text > 0xf4) {
        return *text >= ' ' && *text <= '~';
    }
    const int bytes = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & (0x7fU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[bytes] && code <= 0x10ffff && !surrogate ? bytes : 0;
}

/* Messages quote tokens, paths, files and a compiler's log, and may cut them anywhere. */
static void make_one_line_of_utf8(char *text) {
    while (*text) {
        const int bytes = character_bytes((const unsigned char *)text);
        if (bytes == 0) {
            *text = *text == '\n' ? ' ' : '?';
        }
        text += bytes > 0 ? bytes : 1;
    }
}

void sf_set_message(const char *format, ...) {
    /* Formatted aside, so that a message can quote the one that it replaces. */
    char text[SF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_one_line_of_utf8(text);
    memcpy(message, text, strlen(text) + 1);
}

void sf_outcome_keep(sf_outcome *outcome, surefft_status status) {
    outcome->status = status;
    const char *kept = status ? message : "";
    memcpy(outcome->message, kept, strlen(kept) + 1);
}

surefft_status sf_outcome_report(const sf_outcome *outcome) {
    if (outcome->status != SUREFFT_OK) {
        memcpy(message, outcome->message, strlen(outcome->message) + 1);
    }
    return outcome->status;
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
