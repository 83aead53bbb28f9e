/* A staged transform does what no single plan of the library does. It copies the whole input into
 * a packed work array, transforms it there in several steps, and copies the result out. So it takes
 * any layout, any number of axes, and arrays that overlap in any way. */
#ifndef FFTW_DROPIN_STAGED_H
#define FFTW_DROPIN_STAGED_H

#include "request.h"

typedef struct staged staged;

/* The request must outlive the result. */
staged *staged_create(const request *asked);

/* Any number of threads may run it at once. */
void staged_run(staged *planned, array in, array out);

void staged_print(const staged *planned, FILE *file);

/* NULL is allowed. */
void staged_destroy(staged *planned);

#endif
