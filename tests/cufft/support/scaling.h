/* Callbacks for a trial, in cuFFT's form. They scale the values by factors that they find through
 * their caller's information, so a result is right only if both were given all that they need. */
#ifndef SCALING_H
#define SCALING_H

#include "trial.h"

/* Calls cufftXtSetJITCallback, or another library's, for both ends. */
result scaling_set(const trial *subject, __typeof__(cufftXtSetJITCallback) *set, int handle);

/* Divides an output on the host by those factors, which changes no gap. */
void scaling_undo(const trial *subject, void *output);

#endif
