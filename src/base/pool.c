/* The thread pool. A caller posts a job and works on it; idle threads join until it has enough. */
#include "base/pool.h"

#include "base/integers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct job {
    sf_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next_index;
    fenv_t environment; /* the caller's rounding, so that bits do not depend on who computes them */
    int wanted, joined, working; /* helpers, not counting the caller */
    struct job *next;
} job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    job *jobs;
    int threads;
} pool_state;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }

static pool_state pool = EMPTY_POOL;

static void work(job *current, int worker) {
    int64_t index;
    while ((index = atomic_fetch_add(&current->next_index, 1)) < current->count) {
        current->task(current->context, index, worker);
    }
}

static job *job_that_wants_help(void) {
    job *found = pool.jobs;
    while (found && found->joined == found->wanted) {
        found = found->next;
    }
    return found;
}

static void *help(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        job *current = job_that_wants_help();
        if (!current) {
            pthread_cond_wait(&pool.posted, &pool.lock);
            continue;
        }
        const int worker = ++current->joined;
        current->working++;
        pthread_mutex_unlock(&pool.lock);
        fesetenv(&current->environment);
        work(current, worker);
        pthread_mutex_lock(&pool.lock);
        if (--current->working == 0) {
            pthread_cond_broadcast(&pool.finished);
        }
    }
    return unused;
}

/* The child of a fork has none of the threads, and so none of their jobs. */
static void forget_threads(void) {
    pool = (pool_state)EMPTY_POOL;
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

/* Helpers block every signal, so that the program's handlers run on its own threads. */
static void start_threads(int wanted) {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    while (pool.threads < wanted && pthread_create(&thread, NULL, help, NULL) == 0) {
        pthread_detach(thread);
        pool.threads++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void post(job *current) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    fegetenv(&current->environment);
    pthread_mutex_lock(&pool.lock);
    if (pool.threads < current->wanted) {
        start_threads(current->wanted);
    }
    current->next = pool.jobs;
    pool.jobs = current;
    pthread_cond_broadcast(&pool.posted);
    pthread_mutex_unlock(&pool.lock);
}

static void withdraw(job *current) {
    pthread_mutex_lock(&pool.lock);
    job **link = &pool.jobs;
    while (*link != current) {
        link = &(*link)->next;
    }
    *link = current->next;
    while (current->working > 0) {
        pthread_cond_wait(&pool.finished, &pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
}

void sf_parallel_for(int64_t count, int threads, sf_task *task, void *context) {
    job current = {.task = task, .context = context, .count = count};
    current.wanted = (int)sf_min(threads, count) - 1;
    if (current.wanted <= 0) {
        work(&current, 0);
        return;
    }
    post(&current);
    work(&current, 0);
    withdraw(&current);
}

int sf_core_count(void) {
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)sf_max(1, sf_min(cores, SF_MAX_THREADS));
}
