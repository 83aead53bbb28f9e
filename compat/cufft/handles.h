/* The numbers by which programs know their plans. */
#ifndef DROPIN_HANDLES_H
#define DROPIN_HANDLES_H

#include "plan.h"
#include "report.h"

/* Handles start from 1, since some clients take 0 for no plan. */
result handle_create(int *handle);
result handle_destroy(int handle);

/* Finds the plan, and keeps other threads from it until it is released. */
result handle_acquire(int handle, plan **found);
void handle_release(plan *held);

/* Releases the plan, unless it is NULL, and reports the outcome. A failure in setting up is kept. A
 * run that is refused after such a failure stops the program, which has evidently ignored it. */
result handle_conclude(int handle, plan *held, call_kind taken, const char *function,
                       result outcome);

/* The body of an exported function that is `call`, in which `self` is the handle's plan. */
#define RETURN_FROM_CALL(taken, handle, call)                                                      \
    do {                                                                                           \
        plan *self = NULL;                                                                         \
        result outcome = handle_acquire(handle, &self);                                            \
        outcome = outcome == RESULT_SUCCESS ? (call) : outcome;                                    \
        return handle_conclude(handle, self, taken, __func__, outcome);                            \
    } while (0)

#define RETURN_WITH_PLAN(handle, call) RETURN_FROM_CALL(CALL_OTHER, handle, call)

/* Reports the outcome of a function that creates a handle, and gives handle 0 if it fails. */
result handle_report_creation(const char *function, result outcome);

#endif
