/* Fits an array of up to 64 axes into the library's 8, without moving any data. */
#ifndef CLI_FOLD_H
#define CLI_FOLD_H

#include "request.h"

/* Sets all that a problem says of each axis, once its window is set. */
bool fold_axes(const job *work, surefft_problem *problem);

#endif
