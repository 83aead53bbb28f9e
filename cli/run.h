/* Plans a job, and runs it on arrays in host memory whatever the device. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "request.h"

surefft_buffer run_buffer(const array *values);

bool run_plan(const request *asked, const job *work, surefft_plan **plan);

/* The input may be destroyed. In place, both arrays have the same data. */
bool run_on_arrays(const surefft_plan *plan, const request *asked, job *work);

#endif
