/* Other threads, other processes and temporary folders, for the tests that need them. */
#ifndef PROCESS_H
#define PROCESS_H

#include <limits.h>
#include <stdbool.h>

/* Calls work(subject, 0) to work(subject, count - 1) on a thread each, all starting together. */
void run_in_threads(int count, void (*work)(void *subject, int index), void *subject);

typedef struct {
    int status; /* as from waitpid */
    char output[4096];
} child_result;

/* Runs one test of this program in a new process, for what a process decides only once or does not
 * survive. `settings` are names and values for its environment, in turn, and end with NULL. */
child_result run_in_child(const char *test, const char *const *settings);

/* Likewise, and expects it to pass. */
void expect_in_child(const char *test, const char *const *settings);

bool is_child(void);

typedef struct {
    char path[PATH_MAX / 2];
} folder;

folder folder_create(void);
void folder_empty(const folder *temporary);
void folder_remove(const folder *temporary);

/* An empty kernel cache, in place of the one that tests share. */
typedef struct {
    folder home;
    char usual[PATH_MAX];
} own_cache;

own_cache own_cache_begin(void);
void own_cache_end(const own_cache *cache);

#endif
