/* The plans that XLA's handler keeps, bounded in bytes. The least recently used go first.
 *
 * They are apart from the package's own cache, because XLA's threads must not wait for the GIL. A
 * compiled program only names its plans, so it may be stored, and run on any device. A name is a
 * token and a device, each ended by a zero, and then the weights of any custom window. */
#ifndef SUREFFT_PYTHON_XLA_PLANS_H
#define SUREFFT_PYTHON_XLA_PLANS_H

#include "plan.h"

/* Finds or makes a plan, which lives until it is returned. It is for that GPU, or with a negative
 * number for the name's device. On failure, `message` says why. */
surefft_status xla_plan_borrow(const char *name, size_t bytes, int gpu, const held_plan **plan,
                               const char **message);
void xla_plan_return(const held_plan *plan);

#endif
