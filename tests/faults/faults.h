/* Makes one allocation of the library's, or one of its calls to the emulator, fail; and follows the
 * blocks of host memory that it takes. What the emulator itself allocates is left alone. */
#ifndef FAULTS_H
#define FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#define FAULT_ALLOCATION "an allocation"

typedef enum {
    FAULT_ONE_ALLOCATION,
    FAULT_ALL_ALLOCATIONS, /* from that one on */
    FAULT_DRIVER_ERROR,
    FAULT_DRIVER_MEMORY
} fault_kind;

/* Allocations and calls are numbered apart, from 1. With 0, nothing fails. */
typedef struct {
    fault_kind kind;
    int point;
} fault;

typedef struct {
    const char *name; /* the call's, or FAULT_ALLOCATION */
    const void *site; /* the same for the same call, or the same place in the code */
    int number;
} fault_point;

/* Skips the test and returns false if allocations cannot be watched. */
bool faults_install(bool with_emulator);

/* A round starts paused. Its end gives the number of its blocks that are still allocated. */
void faults_begin(fault planned);
int64_t faults_end(void);

/* Points are counted, and fail, only between these two. */
void faults_resume(void);
void faults_pause(void);

/* Nothing more fails in this round. */
void faults_relent(void);

/* The name of what failed in the latest round, or NULL. */
const char *faults_struck(void);

/* Those of the latest round, for the caller to free. */
fault_point *faults_list_points(int *count);

#endif
