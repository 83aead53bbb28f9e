/* Plays a scenario without a failure to list its points, and then once for each failure. */
#include "sweep.h"

#include "faults.h"
#include "process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ALLOCATIONS = 2,
    LONG_SCENARIO = 150, /* points */
    LIKENESS = 2         /* points look alike if so many on either side are the same too */
};

static struct {
    bool on_gpus;
    fault planned;
    bool reported; /* the failure has been, and is over */
    void *context;
} turn;

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

/* Those that find and enter a context. */
static bool enters_a_context(const char *name) {
    return is_among(name, (const char *[]){"cuCtxGetId", "cuCtxGetCurrent", "cuCtxPushCurrent_v2",
                                           "cuThreadExchangeStreamCaptureMode",
                                           "cuPointerGetAttributes", NULL});
}

/* A wait that cannot allocate its one byte synchronises the context instead. */
static bool waited_without_memory(const char *name) {
    int count = 0;
    fault_point *points = faults_list_points(&count);
    bool synchronised = false;
    for (int i = 0; i < count; i++) {
        synchronised |= strcmp(points[i].name, "cuCtxSynchronize") == 0;
    }
    free(points);
    return synchronised && strcmp(name, "cuMemAlloc_v2") == 0;
}

/* A run does without a graph that cannot be made. */
static bool makes_a_graph(const char *name) {
    return is_among(name, (const char *[]){"cuGraphCreate", "cuGraphAddKernelNode_v2",
                                           "cuGraphInstantiateWithFlags", NULL});
}

/* Calls that give something back, and questions to which the library has another answer. */
static bool may_go_unreported(const char *name) {
    return enters_a_context(name) || waited_without_memory(name) || makes_a_graph(name) ||
           is_among(name,
                    (const char *[]){"cuCtxPopCurrent_v2", "cuStreamDestroy_v2",
                                     "cuEventDestroy_v2", "cuMemFree_v2", "cuGraphDestroy",
                                     "cuGraphExecDestroy", "nvrtcDestroyProgram", "cuCtxGetDevice",
                                     "cuStreamGetGreenCtx", FAULT_ALLOCATION, NULL});
}

/* Whatever the reason, a context that cannot be asked for its identity is taken for lost, and a
 * pointer that cannot be looked up for the host's. */
static bool suits(surefft_status status, const char *name) {
    const bool short_of_memory = turn.planned.kind != FAULT_DRIVER_ERROR;
    return status == (short_of_memory ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_DEVICE) ||
           (status == SUREFFT_ERROR_DEVICE && strcmp(name, "cuCtxGetId") == 0) ||
           (status == SUREFFT_ERROR_POINTER && strcmp(name, "cuPointerGetAttributes") == 0);
}

void step_begin(void) {
    turn.context = turn.on_gpus ? current_context() : NULL;
    faults_resume();
}

bool step_is_repeated(surefft_status status, const char *call) {
    faults_pause();
    const char *struck = turn.reported ? NULL : faults_struck();
    EXPECT(!turn.on_gpus || current_context() == turn.context);
    if (status == SUREFFT_OK) {
        return false;
    }
    if (!EXPECT_THAT(struck && suits(status, struck), "%s gave %s \"%s\" %s %s failed at point %d",
                     call, surefft_status_name(status), surefft_last_error(),
                     turn.reported ? "after" : "when",
                     faults_struck() ? faults_struck() : "nothing", turn.planned.point) &&
        !struck) {
        exit(1); /* the scenario cannot go on without this step */
    }
    turn.reported = true;
    faults_relent();
    return true;
}

static void reset_gpus(void) {
    for (int gpu = 0; gpu < surefft_gpu_count(); gpu++) {
        CUDA(cuDevicePrimaryCtxReset, gpu);
    }
}

static void prepare_gpus(const scenario *played) {
    if (played->cold) {
        reset_gpus();
    }
    use_primary_context();
    if (played->without_context) {
        CUDA(cuCtxSetCurrent, NULL);
    }
}

typedef struct {
    int64_t blocks, modules;
} growth;

static growth play(const scenario *played, fault planned, bool settled) {
    emulator_counters before = {0};
    if (turn.on_gpus) {
        prepare_gpus(played);
        before = read_counters();
    }
    turn.planned = planned;
    turn.reported = false;
    faults_begin(planned);
    played->play(played->subject);
    growth grown = {.blocks = faults_end()};
    const char *struck = faults_struck();
    EXPECT_THAT(!struck || turn.reported || played->has_extras || may_go_unreported(struck),
                "nothing was reported");
    if (turn.on_gpus) {
        grown.modules = read_counters().modules - before.modules;
        if (settled && !(played->frees && struck && enters_a_context(struck))) {
            expect_no_leak(before);
        }
    }
    return grown;
}

static bool are_alike(const fault_point *points, int count, int a, int b) {
    for (int step = -LIKENESS; step <= LIKENESS; step++) {
        if (a + step < 0 || b + step >= count || points[a + step].site != points[b + step].site) {
            return false;
        }
    }
    return true;
}

/* In how many ways a point fails, unless every one is asked for. */
static int quick_ways(const scenario *played, const fault_point *points, int count, int point) {
    const char *name = points[point].name;
    if (count <= LONG_SCENARIO || (played->landmark && strcmp(name, played->landmark) == 0)) {
        return strcmp(name, FAULT_ALLOCATION) == 0 ? 2 : 1;
    }
    bool earlier = false;
    bool later = false;
    for (int other = 0; other < count; other++) {
        earlier |= other < point && are_alike(points, count, other, point);
        later |= other > point && are_alike(points, count, point, other);
    }
    return !earlier || !later;
}

/* Returns whether all went as it should. */
static bool fail_once(const scenario *played, fault planned, growth usual) {
    static const char *const manners[] = {"once", "from then on", "with an error", "for memory"};
    const int before = test_failures();
    const growth grown = play(played, planned, true);
    EXPECT_THAT(grown.blocks == usual.blocks && grown.modules == usual.modules,
                "leaked %" PRId64 " blocks of the host's memory and %" PRId64 " modules",
                grown.blocks - usual.blocks, grown.modules - usual.modules);
    if (test_failures() > before) {
        printf("that was in %s, when %s failed %s at point %d\n", played->name,
               faults_struck() ? faults_struck() : "nothing", manners[planned.kind], planned.point);
    }
    return test_failures() == before;
}

/* Every allocation slows the emulator's launches, so those that a scenario may lose must not pile
 * up. */
static void clear_losses(const scenario *played) {
    if (played->frees && turn.on_gpus && read_counters().allocations > MOST_ALLOCATIONS) {
        reset_gpus();
        play(played, (fault){0}, false);
    }
}

static void fail_each(const scenario *played, const fault_point *points, int count, growth usual) {
    int struck[2] = {0, 0}; /* allocations and calls */
    const bool thorough = getenv("SUREFFT_TEST_EVERY_POINT");
    bool met_landmark = !played->landmark;
    for (int point = 0; point < count; point++) {
        clear_losses(played);
        const bool is_call = strcmp(points[point].name, FAULT_ALLOCATION) != 0;
        const int ways = thorough ? 2 : quick_ways(played, points, count, point);
        for (int way = 0; way < ways; way++) {
            const fault planned = {(fault_kind)(2 * is_call + (way + point) % 2),
                                   points[point].number};
            if (!fail_once(played, planned, usual)) {
                return;
            }
            struck[is_call] += faults_struck() != NULL;
            met_landmark =
                met_landmark || (faults_struck() && strcmp(faults_struck(), played->landmark) == 0);
        }
    }
    EXPECT_THAT(met_landmark, "%s never called %s", played->name, played->landmark);
    EXPECT_THAT(struck[0] + struck[1] > 0, "nothing failed in %s", played->name);
    printf("%s: %d points, %d failures of allocations and %d of calls\n", played->name, count,
           struck[0], struck[1]);
}

/* A warm cache spares the library that, until reading it fails. */
static void load_nvrtc(void) {
    const own_cache cache = own_cache_begin();
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info("cuda", &info));
    own_cache_end(&cache);
}

void sweep(scenario played) {
    turn.on_gpus = played.landmark;
    if (!faults_install(turn.on_gpus)) {
        return;
    }
    if (turn.on_gpus) {
        load_nvrtc();
    }
    /* The first round starts threads, and fills the caches. */
    play(&played, (fault){0}, false);
    const growth usual = play(&played, (fault){0}, true);
    EXPECT_THAT(usual.blocks == usual.modules,
                "%s keeps %" PRId64 " blocks, where each of its %" PRId64 " kernels may keep one",
                played.name, usual.blocks, usual.modules);
    int count = 0;
    fault_point *points = faults_list_points(&count);
    fail_each(&played, points, count, usual);
    free(points);
}
