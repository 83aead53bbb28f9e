/* One short-lived thread for each range of a loop. */
#include "parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

typedef struct {
    verify_task *task;
    void *context;
    int worker;
    int64_t begin, end;
    pthread_t thread;
    bool started;
} range;

static void *run_range(void *argument) {
    const range *own = argument;
    own->task(own->context, own->worker, own->begin, own->end);
    return NULL;
}

static int count_workers(int64_t wanted) {
    cpu_set_t cores;
    if (wanted < 2 || sched_getaffinity(0, sizeof cores, &cores) != 0) {
        return 1;
    }
    const int most =
        CPU_COUNT(&cores) < VERIFY_MAX_WORKERS ? CPU_COUNT(&cores) : VERIFY_MAX_WORKERS;
    return wanted < most ? (int)wanted : most;
}

void verify_parallel(int64_t count, int64_t grain, verify_task *task, void *context) {
    const int workers = count_workers(count / grain);
    range ranges[VERIFY_MAX_WORKERS];
    for (int i = 0; i < workers; i++) {
        range *own = &ranges[i];
        *own = (range){.task = task, .context = context, .worker = i};
        own->begin = count * i / workers;
        own->end = count * (i + 1) / workers;
        own->started = i > 0 && pthread_create(&own->thread, NULL, run_range, own) == 0;
    }
    for (int i = 0; i < workers; i++) {
        if (ranges[i].started) {
            pthread_join(ranges[i].thread, NULL);
        } else {
            run_range(&ranges[i]);
        }
    }
}
