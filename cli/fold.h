/* Fits an array of up to 64 axes into the library's 8, without moving any data. */
#ifndef CLI_FOLD_H
#define CLI_FOLD_H

#include "request.h"

/* Sets the rank, shape and axes of a problem whose kind is set. */
bool fold_axes(const job *work, surefft_problem *problem);

#endif
