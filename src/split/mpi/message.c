/* Takes the place of base/status.c, so that messages go where surefft_last_error() finds them. */
#include "api/services.h"
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void sf_set_message(const char *format, ...) {
    char text[SF_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    surefft_internal_services()->set_message(text);
}
