/* How long a process waits for the compiler under SF_COMPILE_AS_NEEDED: about two seconds in all,
 * and a twentieth of the time since its first such plan. */
#ifndef SF_ALLOWANCE_H
#define SF_ALLOWANCE_H

#include <stdbool.h>

/* Returns whether to wait for kernels that are predicted to take that long. */
bool sf_allowance_admits(double seconds);

/* Counts a wait, and returns whether more than half of the allowance is now spent. */
bool sf_allowance_spend(double seconds);

#endif
