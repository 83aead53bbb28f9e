/* The queue of compilations, and the few threads that work through it and then end. */
#include "device/cuda/compilation.h"

#include "base/cores.h"
#include "base/integers.h"
#include "base/log.h"
#include "base/status.h"
#include "base/threads.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 4,
    CORES_FOR_EACH_THREAD = 4 /* the others are left to the program */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static sf_compilation *queue;
static int threads;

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
static sf_compilation *start_next(void) {
    pthread_mutex_lock(&lock);
    sf_compilation *best = queue;
    for (sf_compilation *other = queue; other; other = other->next) {
        best = other->lost_seconds >= best->lost_seconds ? other : best;
    }
    if (best) {
        set_progress(best, SF_RUNNING);
    }
    threads -= !best;
    pthread_mutex_unlock(&lock);
    return best;
}

static void log_failure(void) {
    sf_log("a kernel could not be compiled in the background: %s", surefft_last_error());
}

static void *work(void *unused) {
    (void)unused;
    for (sf_compilation *next; (next = start_next());) {
        sf_blob binary = {0};
        if (sf_binary_obtain(&next->compiler, &next->spec, SF_IN_SUBPROCESS, &binary)) {
            log_failure();
        }
        end(next, binary, SF_SPENT);
    }
    return NULL;
}

/* Starts another thread, unless there are enough. Returns false if there is none at all. The lock
 * must be held, which also keeps the new thread from ending before it is detached. */
static bool start_thread(void) {
    pthread_t thread;
    if (threads < sf_min(sf_max(1, sf_core_count() / CORES_FOR_EACH_THREAD), MOST_THREADS) &&
        sf_thread_start(&thread, work, NULL)) {
        pthread_detach(thread);
        threads++;
    }
    return threads > 0;
}

/* The compiler is identified on the caller's thread, since that may load NVRTC. The lock must be
 * held. */
static surefft_status enqueue(sf_compilation *compilation) {
    SF_TRY(sf_compiler_identify(compilation->architecture, false, &compilation->compiler));
    if (!start_thread()) {
        return SF_FAIL(SUREFFT_ERROR_MEMORY, "no thread could be started");
    }
    compilation->progress = SF_QUEUED;
    compilation->next = queue;
    queue = compilation;
    return SUREFFT_OK;
}

void sf_compilation_request(sf_compilation *compilation, double lost_seconds) {
    sf_stay_loaded();
    pthread_mutex_lock(&lock);
    compilation->lost_seconds += lost_seconds;
    if (compilation->progress == SF_UNSTARTED && enqueue(compilation) != SUREFFT_OK) {
        log_failure();
        compilation->progress = SF_SPENT;
    }
    pthread_mutex_unlock(&lock);
}

double sf_compilation_loss_after_failure(const sf_compilation *compilation) {
    pthread_mutex_lock(&lock);
    const double seconds = compilation->progress == SF_SPENT ? compilation->lost_seconds : 0;
    pthread_mutex_unlock(&lock);
    return seconds;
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
    sf_compiler_identity *compiler = &compilation->compiler;
    surefft_status status = sf_compiler_identify(compilation->architecture, false, compiler);
    status = status ? status
                    : sf_binary_obtain(compiler, &compilation->spec,
                                       may_compile ? SF_HERE : SF_NOWHERE, &binary);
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
