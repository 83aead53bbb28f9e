/* Watches the allocator and the emulator, on every thread. */
#include "faults.h"

#include "allocator.h"
#include "cuda_calls.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 1 << 15,
    MOST_BLOCKS = 1 << 12
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int emulator_depth;

static struct {
    bool open, running;
    fault planned;
    const char *struck;
    int seen[2]; /* allocations and calls */
    int block_count;
} state;

static fault_point points[MOST_POINTS];
static const void *blocks[MOST_BLOCKS];

static bool strikes(bool is_call, const char *name, const void *site) {
    pthread_mutex_lock(&lock);
    bool fails = false;
    if (state.running) {
        const int index = state.seen[0] + state.seen[1];
        const int number = ++state.seen[is_call];
        if (index == MOST_POINTS) {
            abort();
        }
        points[index] = (fault_point){name, site, number};
        const fault planned = state.planned;
        fails = planned.point > 0 && is_call == (planned.kind >= FAULT_DRIVER_ERROR) &&
                (planned.kind == FAULT_ALL_ALLOCATIONS ? number >= planned.point
                                                       : number == planned.point);
        state.struck = fails ? name : state.struck;
    }
    pthread_mutex_unlock(&lock);
    return fails;
}

static bool allows(const void *caller) {
    return emulator_depth > 0 || !strikes(false, FAULT_ALLOCATION, caller);
}

static void given(const void *block) {
    pthread_mutex_lock(&lock);
    if (state.open && emulator_depth == 0) {
        if (state.block_count == MOST_BLOCKS) {
            abort();
        }
        blocks[state.block_count++] = block;
    }
    pthread_mutex_unlock(&lock);
}

static void taken_back(const void *block) {
    pthread_mutex_lock(&lock);
    for (int i = state.block_count - 1; i >= 0; i--) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--state.block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

static int enter_emulator(const char *name) {
    if (emulator_depth++ > 0 || !strikes(true, name, name)) {
        return 0;
    }
    return state.planned.kind == FAULT_DRIVER_MEMORY ? CUDA_OUT_OF_MEMORY : CUDA_UNKNOWN_ERROR;
}

static void leave_emulator(void) {
    emulator_depth--;
}

bool faults_install(bool with_emulator) {
    static const allocator_watcher of_allocator = {allows, given, taken_back};
    static const emulator_watcher of_emulator = {enter_emulator, leave_emulator};
    if (with_emulator) {
        emulator()->watch(&of_emulator);
    }
    return allocator_watch(&of_allocator);
}

#define LOCKED(statement)                                                                          \
    do {                                                                                           \
        pthread_mutex_lock(&lock);                                                                 \
        statement;                                                                                 \
        pthread_mutex_unlock(&lock);                                                               \
    } while (0)

void faults_begin(fault planned) {
    LOCKED(state = ((__typeof__(state)){.open = true, .planned = planned}));
}

int64_t faults_end(void) {
    /* The loader keeps its latest message until it has been read, and asked for once more. */
    while (dlerror()) {
    }
    LOCKED(state.open = false);
    return state.block_count;
}

void faults_resume(void) {
    LOCKED(state.running = true);
}

void faults_pause(void) {
    LOCKED(state.running = false);
}

void faults_relent(void) {
    LOCKED(state.planned.point = 0);
}

const char *faults_struck(void) {
    return state.struck;
}

fault_point *faults_list_points(int *count) {
    *count = state.seen[0] + state.seen[1];
    const size_t bytes = (size_t)*count * sizeof *points;
    fault_point *copy = malloc(bytes + 1);
    if (!copy) {
        abort();
    }
    return memcpy(copy, points, bytes);
}
