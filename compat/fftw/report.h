/* Failures and the log. FFTW's calls cannot report a failure, so one stops the program. */
#ifndef FFTW_DROPIN_REPORT_H
#define FFTW_DROPIN_REPORT_H

#include <stdbool.h>
#include <stddef.h>

/* Prints the cause on standard error, and aborts. */
__attribute__((format(printf, 1, 2))) _Noreturn void stop(const char *format, ...);

/* Returns newly allocated memory as it is, or stops the program if it is NULL. */
void *allocated(void *memory);

/* Whether SUREFFT_LOG is "plans". */
bool logs_plans(void);

#endif
