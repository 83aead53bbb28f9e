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

/* The body of an exported function that is `call`, in which `self` is the handle's plan. */
#define RETURN_WITH_PLAN(handle, call)                                                             \
    do {                                                                                           \
        plan *self = NULL;                                                                         \
        result outcome = handle_acquire(handle, &self);                                            \
        if (outcome == RESULT_SUCCESS) {                                                           \
            outcome = (call);                                                                      \
            handle_release(self);                                                                  \
        }                                                                                          \
        return report(__func__, outcome);                                                          \
    } while (0)

#endif
