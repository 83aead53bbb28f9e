/* The queue of compilations, and the few threads that work through it and then end. */
#include "device/cuda/compilation.h"

#include "base/cores.h"
#include "base/integers.h"
#include "base/log.h"
#include "base/status.h"
#include "base/threads.h"
#include "device/cuda/exiting.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 4,
    CORES_FOR_EACH_THREAD = 4 /* the others are left to the program */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static sf_compilation *queue;
static bool busy[MOST_THREADS]; /* whether the thread with that index exists */

/* Takes a compilation out of the queue, if it is there. The lock must be held. */
static void set_progress(sf_compilation *compilation, sf_progress progress) {
    if (compilation->progress == SF_QUEUED) {
        sf_compilation **link = &queue;
        while (*link != compilation) {
            link = &(*link)->next;
        }
        *link = compilation->next;
    }
    compilation->progress = progress;
}

static void end(sf_compilation *compilation, sf_blob binary, sf_progress otherwise) {
    pthread_mutex_lock(&lock);
    compilation->binary = binary;
    compilation->progress = binary.data ? SF_FINISHED : otherwise;
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&lock);
}

/* Returns NULL when the queue is empty, and the thread must then end. */
static sf_compilation *start_next(bool *thread_is_busy) {
    pthread_mutex_lock(&lock);
    sf_compilation *best = queue;
    for (sf_compilation *other = queue; other; other = other->next) {
        best = other->priority >= best->priority ? other : best;
    }
    if (best) {
        set_progress(best, SF_RUNNING);
    }
    *thread_is_busy = best;
    pthread_mutex_unlock(&lock);
    return best;
}

static void *work(void *thread_is_busy) {
    for (sf_compilation *next; (next = start_next(thread_is_busy));) {
        sf_blob binary = {0};
        surefft_status status = sf_exit_guard_enter(next->architecture);
        status = status ? status : sf_binary_obtain(next->architecture, &next->spec, true, &binary);
        sf_exit_guard_leave();
        if (status != SUREFFT_OK) {
            sf_log("a kernel could not be compiled in the background: %s", surefft_last_error());
        }
        end(next, binary, SF_SPENT);
        sf_exit_stop_if_begun();
    }
    return NULL;
}

/* The lock must be held, which also keeps the new thread from ending before it is detached. */
static void start_thread(void) {
    const int64_t most = sf_min(sf_max(1, sf_core_count() / CORES_FOR_EACH_THREAD), SF_COUNT(busy));
    int index = 0;
    while (index < most && busy[index]) {
        index++;
    }
    pthread_t thread;
    if (index < most && (busy[index] = sf_thread_start(&thread, work, &busy[index]))) {
        pthread_detach(thread);
    } else if (index == 0) {
        sf_log("no thread could be started to compile in the background");
    }
}

void sf_compilation_request(sf_compilation *compilation, double priority) {
    if (compilation->progress > SF_QUEUED) {
        return;
    }
    sf_exit_watch();
    pthread_mutex_lock(&lock);
    compilation->priority += priority;
    if (compilation->progress == SF_UNSTARTED) {
        compilation->progress = SF_QUEUED;
        compilation->next = queue;
        queue = compilation;
        start_thread();
    }
    pthread_mutex_unlock(&lock);
}

surefft_status sf_compilation_finish(sf_compilation *compilation, bool may_compile) {
    pthread_mutex_lock(&lock);
    while (may_compile && compilation->progress == SF_RUNNING) {
        pthread_cond_wait(&ended, &lock);
    }
    const sf_progress before = compilation->progress;
    const bool starts = may_compile ? before != SF_FINISHED : before == SF_UNSTARTED;
    if (starts) {
        set_progress(compilation, SF_RUNNING);
    }
    pthread_mutex_unlock(&lock);
    if (!starts) {
        return SUREFFT_OK;
    }
    sf_blob binary = {0};
    const surefft_status status =
        sf_binary_obtain(compilation->architecture, &compilation->spec, may_compile, &binary);
    end(compilation, binary, may_compile ? SF_SPENT : SF_UNSTARTED);
    return status;
}

sf_blob sf_compilation_take(sf_compilation *compilation) {
    pthread_mutex_lock(&lock);
    const sf_blob binary = compilation->binary;
    compilation->binary = (sf_blob){0};
    compilation->progress = binary.data ? SF_SPENT : compilation->progress;
    pthread_mutex_unlock(&lock);
    return binary;
}

bool sf_compilation_withdraw(sf_compilation *compilation) {
    pthread_mutex_lock(&lock);
    const bool running = compilation->progress == SF_RUNNING;
    if (!running) {
        set_progress(compilation, SF_SPENT);
        free(compilation->binary.data);
    }
    pthread_mutex_unlock(&lock);
    return !running;
}
