/* Linux keeps a set of cores for each thread, and none for the process. The process's cores are
 * taken to be those of its main thread and of the caller. An OpenMP runtime that binds threads
 * narrows the main thread to one place, often before main starts, so its places are added. */
#include "base/cores.h"

#include "base/integers.h"
#include "base/pool.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These are NULL unless the program is linked with a runtime. */
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *ids);

typedef struct {
    int (*count_cores)(int place);
    void (*list_cores)(int place, int *ids);
} runtime;

/* A place beyond the last has no cores. */
static void add_places(runtime openmp, cpu_set_t *cores) {
    for (int place = 0; openmp.count_cores && openmp.list_cores; place++) {
        int ids[CPU_SETSIZE];
        const int count = openmp.count_cores(place);
        if (count <= 0 || count > CPU_SETSIZE) {
            return;
        }
        openmp.list_cores(place, ids);
        for (int i = 0; i < count; i++) {
            CPU_SET((size_t)ids[i], cores);
        }
    }
}

typedef struct {
    int to_skip;
    char path[PATH_MAX];
} search;

/* Python's wheels rename the runtimes that they bundle, so only the start of the name is known. */
static int find_runtime(struct dl_phdr_info *object, size_t size, void *subject) {
    (void)size;
    search *wanted = subject;
    const char *path = object->dlpi_name;
    const bool named = strstr(path, "libgomp") || strstr(path, "libomp") || strstr(path, "libiomp");
    return named && wanted->to_skip-- == 0 &&
           snprintf(wanted->path, sizeof wanted->path, "%s", path) > 0;
}

/* The loader is locked during a search, so each runtime is opened after a search of its own. */
static void add_places_of_runtimes(cpu_set_t *cores) {
    add_places((runtime){omp_get_place_num_procs, omp_get_place_proc_ids}, cores);
    search found = {0};
    for (int seen = 1; dl_iterate_phdr(find_runtime, &found); found.to_skip = seen++) {
        void *library = dlopen(found.path, RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            runtime openmp;
            *(void **)&openmp.count_cores = dlsym(library, "omp_get_place_num_procs");
            *(void **)&openmp.list_cores = dlsym(library, "omp_get_place_proc_ids");
            add_places(openmp, cores);
            dlclose(library);
        }
    }
}

bool sf_process_cores(cpu_set_t *cores) {
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0 ||
        sched_getaffinity(getpid(), sizeof *cores, cores) != 0) {
        return false;
    }
    CPU_OR(cores, cores, &own);
    if (getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
        getenv("KMP_AFFINITY")) {
        add_places_of_runtimes(cores);
        /* LLVM's runtime binds a thread that asks it about places. */
        sched_setaffinity(0, sizeof own, &own);
    }
    return true;
}

static int64_t quota;

static void read_quota(void) {
    quota = sf_cpu_quota("/proc/self/cgroup", "/proc/self/mountinfo");
}

int sf_core_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t cores;
    const long count = sf_process_cores(&cores) ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)sf_max(1, sf_min(sf_min(count, quota), SF_MAX_THREADS));
}
