/* One line on a terminal that says what long work has reached. Anywhere else it is silent. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stddef.h>

/* Until this is called, the others do nothing. */
void progress_enable(void);

/* `bytes` is what progress_add will come to. */
void progress_begin(const char *stage, size_t bytes);
void progress_add(size_t bytes);

/* As surefft_run_options wants it. */
void progress_set(void *unused, double fraction);

/* Erases the line. */
void progress_end(void);

#endif
