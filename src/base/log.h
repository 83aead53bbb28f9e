/* The log, which SUREFFT_LOG=plans turns on. Otherwise the library prints nothing. */
#ifndef SF_LOG_H
#define SF_LOG_H

/* Writes one line to standard error, if the log is on. */
void sf_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
