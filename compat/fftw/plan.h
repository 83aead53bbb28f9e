/* The object behind an fftw_plan. */
#ifndef FFTW_DROPIN_PLAN_H
#define FFTW_DROPIN_PLAN_H

#include "request.h"

/* Returns NULL if the request is invalid. It touches neither array. */
handle plan_create(const request *asked, array in, array out);

#endif
