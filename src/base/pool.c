/* The thread pool. A caller posts a job and works on it; idle threads join until it has enough. */
#include "base/pool.h"

#include "base/integers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A thread that has nothing to do spins for this long before it sleeps. It is about what going
     * to sleep and waking costs, and bridges the gap between one pass and the next. */
    SPIN_NANOSECONDS = 100000
};

typedef struct job {
    sf_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next_index;
    fenv_t environment; /* the caller's rounding, so that bits do not depend on who computes them */
    int wanted, joined; /* helpers, not counting the caller */
    atomic_int working;
    struct job *next;
} job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    job *jobs;
    int threads;
    atomic_int idle; /* 0 while a job may want help */
} pool_state;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 1 }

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

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Returns whether the value became zero in time. Yielding lets a thread that shares the core, and
 * may be the one that is waited for, run instead. */
static bool spin_until_zero(const atomic_int *value) {
    const int64_t deadline = *value == 0 ? 0 : nanoseconds() + SPIN_NANOSECONDS;
    while (*value != 0) {
        if (nanoseconds() > deadline) {
            return false;
        }
        sched_yield();
    }
    return true;
}

/* The lock is held for moments only, so sleeping on it would cost more than the wait. */
static void lock_pool(void) {
    for (int tries = 0; tries < 200; tries++) {
        if (pthread_mutex_trylock(&pool.lock) == 0) {
            return;
        }
        sched_yield();
    }
    pthread_mutex_lock(&pool.lock);
}

static job *join_a_job(int *worker) {
    job *found = NULL;
    while (!found) {
        const bool may_sleep = !spin_until_zero(&pool.idle);
        lock_pool();
        if (may_sleep && pool.idle) {
            pthread_cond_wait(&pool.posted, &pool.lock);
        }
        found = job_that_wants_help();
        if (found) {
            *worker = ++found->joined;
            found->working++;
        }
        pool.idle = !job_that_wants_help();
        pthread_mutex_unlock(&pool.lock);
    }
    return found;
}

static void *help(void *unused) {
    for (;;) {
        int worker;
        job *current = join_a_job(&worker);
        fesetenv(&current->environment);
        work(current, worker);
        /* The job may be gone as soon as this is counted. */
        if (--current->working == 0) {
            lock_pool();
            pthread_cond_broadcast(&pool.finished);
            pthread_mutex_unlock(&pool.lock);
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

/* Returns with the lock held. */
static void lock_with_threads(int wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    lock_pool();
    if (pool.threads < wanted) {
        start_threads(wanted);
    }
}

void sf_pool_prepare(int threads) {
    if (threads > 1) {
        lock_with_threads(threads - 1);
        pthread_mutex_unlock(&pool.lock);
    }
}

static void post(job *current) {
    fegetenv(&current->environment);
    lock_with_threads(current->wanted);
    current->next = pool.jobs;
    pool.jobs = current;
    pool.idle = 0;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.posted);
}

static void withdraw(job *current) {
    lock_pool();
    job **link = &pool.jobs;
    while (*link != current) {
        link = &(*link)->next;
    }
    *link = current->next;
    pool.idle = !job_that_wants_help();
    pthread_mutex_unlock(&pool.lock);
    if (spin_until_zero(&current->working)) {
        return;
    }
    pthread_mutex_lock(&pool.lock);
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
