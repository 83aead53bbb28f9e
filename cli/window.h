/* The option --window: one of the library's by name, or a file of weights. */
#ifndef CLI_WINDOW_H
#define CLI_WINDOW_H

#include "request.h"

/* Changes nothing if `text` is NULL. */
void window_choose(const char *text, request *asked);

/* Sets the problem's window. The caller frees *values, even after a failure. */
bool window_describe(const request *asked, const job *work, surefft_problem *problem,
                     double **values);

#endif
