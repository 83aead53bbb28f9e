/* Keeps the account of the time that the process has waited for the compiler. */
#include "device/cuda/allowance.h"

#include "base/threads.h"

#include <math.h>

/* A process may wait this long at its start, and later for this share of the time since then. */
static const double first_seconds = 2;
static const double share_of_time = 1.0 / 20;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double start, spent;
static bool has_refused;

/* Returns the seconds that may have been spent by now. The lock must be held. */
static double allowance(void) {
    const double now = sf_seconds();
    start = start > 0 ? start : now;
    return first_seconds + share_of_time * (now - start);
}

/* A wait may overrun the allowance by half of its length, so that the total is right on average.
 * One slow shape does not refuse a process that has hardly waited. At the first refusal the rest is
 * forfeited, or a run of new shapes would later stall again for one that is quick to compile. */
bool sf_allowance_admits(double seconds) {
    pthread_mutex_lock(&lock);
    const double allowed = allowance();
    const bool admitted = spent + fmin(seconds, first_seconds) / 2 <= allowed;
    spent = admitted || has_refused ? spent : fmax(spent, allowed);
    has_refused |= !admitted;
    pthread_mutex_unlock(&lock);
    return admitted;
}

bool sf_allowance_spend(double seconds) {
    pthread_mutex_lock(&lock);
    spent += seconds;
    const bool half_spent = 2 * spent > allowance();
    pthread_mutex_unlock(&lock);
    return half_spent;
}
