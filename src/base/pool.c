/* The thread pool. A caller posts a job and works on it; idle threads join until it has enough. */
#include "base/pool.h"

#include "base/integers.h"
#include "base/threads.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* A thread that has nothing to do spins for this long before it sleeps. It is about what going to
 * sleep and waking costs, and bridges the gap between one pass and the next. */
static const double spin_seconds = 100e-6;

typedef struct job {
    sf_loop_body *body;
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
    atomic_int idle; /* 0 while a job may want help */
    atomic_int threads, callers;
    _Atomic pid_t process; /* the one that started the threads */
    bool ending;
} pool_state;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, .idle = 1 }

static pool_state pool = EMPTY_POOL;
static pthread_t helpers[SF_MAX_THREADS];

static void work(job *current, int worker) {
    int64_t index;
    while ((index = atomic_fetch_add(&current->next_index, 1)) < current->count) {
        current->body(current->context, index, worker);
    }
}

static job *job_that_wants_help(void) {
    job *found = pool.jobs;
    while (found && found->joined == found->wanted) {
        found = found->next;
    }
    return found;
}

/* Returns whether the value became zero in time. Yielding lets a thread that shares the core, and
 * may be the one that is waited for, run instead. */
static bool spin_until_zero(const atomic_int *value) {
    const double deadline = *value == 0 ? 0 : sf_seconds() + spin_seconds;
    while (*value != 0) {
        if (sf_seconds() > deadline) {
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

/* Returns NULL when the thread should end. */
static job *join_a_job(int *worker) {
    job *found = NULL;
    for (bool ending = false; !found && !ending;) {
        const bool may_sleep = !spin_until_zero(&pool.idle);
        lock_pool();
        if (may_sleep && pool.idle && !pool.ending) {
            pthread_cond_wait(&pool.posted, &pool.lock);
        }
        found = job_that_wants_help();
        if (found) {
            *worker = ++found->joined;
            found->working++;
        }
        pool.idle = !job_that_wants_help();
        ending = pool.ending;
        pthread_mutex_unlock(&pool.lock);
    }
    return found;
}

static void *help(void *unused) {
    int worker;
    for (job *current; (current = join_a_job(&worker));) {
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

static void start_threads(int wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    lock_pool();
    pool.process = getpid();
    while (!pool.ending && pool.threads < wanted &&
           sf_thread_start(&helpers[pool.threads], help, NULL)) {
        pool.threads++;
    }
    pthread_mutex_unlock(&pool.lock);
}

void sf_pool_prepare(int threads) {
    const int wanted = (int)sf_min(threads, SF_MAX_THREADS) - 1;
    if (pool.threads < wanted) {
        start_threads(wanted);
    }
}

static void post(job *current) {
    fegetenv(&current->environment);
    sf_pool_prepare(current->wanted + 1);
    lock_pool();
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

void sf_parallel_for(int64_t count, int threads, sf_loop_body *body, void *context) {
    job current = {.body = body, .context = context, .count = count};
    current.wanted = (int)sf_min(threads, count) - 1;
    if (current.wanted <= 0) {
        work(&current, 0);
        return;
    }
    pool.callers++;
    post(&current);
    work(&current, 0);
    withdraw(&current);
    pool.callers--;
}

/* Runs at dlclose of a plugin that has the static library in it, where the helpers must end before
 * their code goes. It also runs at exit, where the pool may be in use and is then left alone. */
__attribute__((destructor)) static void end_threads(void) {
    if (pool.callers > 0 || pool.process != getpid()) {
        return;
    }
    pthread_mutex_lock(&pool.lock);
    pool.ending = true;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.posted);
    for (int i = 0; i < pool.threads; i++) {
        pthread_join(helpers[i], NULL);
    }
}
