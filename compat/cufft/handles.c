/* A table of plans, in which handle h has slot h modulo the table's size. Handles count upwards and
 * skip the slots in use, so one that was destroyed is refused and does not reach a newer plan. */
#include "handles.h"

#include <limits.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static plan **slots;
static size_t slot_count, plan_count;
static int latest;
static failure without_handle; /* the latest that left a program with handle 0 */

static plan **slot_of(int handle) {
    return &slots[(size_t)handle % slot_count];
}

/* Handles in different slots are still in different slots of a table twice the size. */
static bool grow(void) {
    const size_t count = slot_count > 0 ? 2 * slot_count : 16;
    plan **larger = calloc(count, sizeof(plan *));
    if (!larger) {
        return false;
    }
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i]) {
            larger[(size_t)slots[i]->handle % count] = slots[i];
        }
    }
    free(slots);
    slots = larger;
    slot_count = count;
    return true;
}

static bool insert(plan *added) {
    pthread_mutex_lock(&lock);
    const bool fits = 2 * plan_count < slot_count || grow();
    if (fits) {
        do {
            latest = latest % INT_MAX + 1;
        } while (*slot_of(latest));
        added->handle = latest;
        *slot_of(latest) = added;
        plan_count++;
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

result handle_create(int *handle) {
    REQUIRE(handle, "the address of the handle");
    *handle = 0;
    plan *added = malloc(sizeof *added);
    if (added) {
        *added = (plan){.lock = PTHREAD_MUTEX_INITIALIZER, .work_limit = SIZE_MAX};
    }
    if (!added || !insert(added)) {
        free(added);
        return FAIL(RESULT_ALLOC_FAILED, "the host has no memory for another plan; free some");
    }
    *handle = added->handle;
    return RESULT_SUCCESS;
}

static result look_up(int handle, bool remove, plan **found) {
    pthread_mutex_lock(&lock);
    plan *occupant = slot_count > 0 ? *slot_of(handle) : NULL;
    *found = occupant && occupant->handle == handle ? occupant : NULL;
    if (*found && remove) {
        *slot_of(handle) = NULL;
        plan_count--;
    }
    pthread_mutex_unlock(&lock);
    if (!*found) {
        return FAIL(RESULT_INVALID_PLAN,
                    "%d is not a plan; check that planning succeeded, and that the plan has not "
                    "been destroyed",
                    handle);
    }
    return RESULT_SUCCESS;
}

result handle_destroy(int handle) {
    plan *removed = NULL;
    TRY(look_up(handle, true, &removed));
    plan_clear(removed);
    pthread_mutex_destroy(&removed->lock);
    free(removed);
    return RESULT_SUCCESS;
}

result handle_acquire(int handle, plan **found) {
    TRY(look_up(handle, false, found));
    pthread_mutex_lock(&(*found)->lock);
    return RESULT_SUCCESS;
}

void handle_release(plan *held) {
    pthread_mutex_unlock(&held->lock);
}

result handle_report_creation(const char *function, result outcome) {
    if (outcome != RESULT_SUCCESS) {
        pthread_mutex_lock(&lock);
        failure_keep(&without_handle, function, outcome);
        pthread_mutex_unlock(&lock);
    }
    return report(function, outcome);
}

static void stop_if_ignored(int handle, const plan *held, const char *function) {
    for (int i = 0; held && i < SETUP_CALLS; i++) {
        if (held->failures[i].function) {
            stop_after(&held->failures[i], function);
        }
    }
    pthread_mutex_lock(&lock);
    const failure creation = without_handle;
    pthread_mutex_unlock(&lock);
    if (handle == 0 && creation.function) {
        stop_after(&creation, function);
    }
}

result handle_conclude(int handle, plan *held, call_kind taken, const char *function,
                       result outcome) {
    if (held && taken < SETUP_CALLS) {
        failure_keep(&held->failures[taken], function, outcome);
    }
    if (taken == CALL_RUN && outcome != RESULT_SUCCESS) {
        stop_if_ignored(handle, held, function);
    }
    if (held) {
        handle_release(held);
    }
    return report(function, outcome);
}
