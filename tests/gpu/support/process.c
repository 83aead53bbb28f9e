/* Starts threads and processes, and keeps temporary folders. */
#include "process.h"

#include "test.h"

#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_MARK "SUREFFT_TEST_CHILD"

typedef struct {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*work)(void *subject, int index);
    void *subject;
    int index;
} worker;

static void *start_worker(void *argument) {
    const worker *self = argument;
    pthread_barrier_wait(self->start);
    self->work(self->subject, self->index);
    return NULL;
}

void run_in_threads(int count, void (*work)(void *subject, int index), void *subject) {
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    worker *workers = calloc((size_t)count, sizeof *workers);
    for (int i = 0; i < count; i++) {
        workers[i] = (worker){.start = &start, .work = work, .subject = subject, .index = i};
        if (!EXPECT(pthread_create(&workers[i].thread, NULL, start_worker, &workers[i]) == 0)) {
            exit(1);
        }
    }
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    free(workers);
    pthread_barrier_destroy(&start);
}

static void become_child(const char *test, const char *const *settings, FILE *output) {
    setenv(CHILD_MARK, "1", 1);
    for (; settings[0]; settings += 2) {
        setenv(settings[0], settings[1], 1);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(output), STDERR_FILENO);
    execl("/proc/self/exe", "child", test, (char *)NULL);
    _exit(127);
}

child_result run_in_child(const char *test, const char *const *settings) {
    child_result result = {.status = -1};
    FILE *output = tmpfile();
    if (!EXPECT(output != NULL)) {
        return result;
    }
    const pid_t child = fork();
    if (child == 0) {
        become_child(test, settings, output);
    }
    EXPECT(child > 0 && waitpid(child, &result.status, 0) == child);
    rewind(output);
    result.output[fread(result.output, 1, sizeof result.output - 1, output)] = '\0';
    fclose(output);
    return result;
}

void expect_in_child(const char *test, const char *const *settings) {
    const child_result result = run_in_child(test, settings);
    EXPECT_THAT(result.status == 0, "with %s=%s the child ended with status %#x:\n%s", settings[0],
                settings[1], (unsigned)result.status, result.output);
}

bool is_child(void) {
    return getenv(CHILD_MARK) != NULL;
}

folder folder_create(void) {
    const char *base = getenv("TMPDIR");
    folder made;
    snprintf(made.path, sizeof made.path, "%s/surefft-test-XXXXXX",
             base && base[0] == '/' ? base : "/tmp");
    if (!EXPECT_THAT(mkdtemp(made.path) != NULL, "cannot make %s", made.path)) {
        exit(1);
    }
    return made;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    return walk->level > 0 ? remove(path) : 0;
}

void folder_empty(const folder *temporary) {
    EXPECT(nftw(temporary->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void folder_remove(const folder *temporary) {
    folder_empty(temporary);
    EXPECT(rmdir(temporary->path) == 0);
}

own_cache own_cache_begin(void) {
    own_cache cache = {.home = folder_create()};
    const char *usual = getenv("XDG_CACHE_HOME");
    snprintf(cache.usual, sizeof cache.usual, "%s", usual ? usual : "");
    setenv("XDG_CACHE_HOME", cache.home.path, 1);
    return cache;
}

void own_cache_end(const own_cache *cache) {
    setenv("XDG_CACHE_HOME", cache->usual, 1);
    folder_remove(&cache->home);
}
