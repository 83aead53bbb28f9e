/* The caches of kernels, in memory and on disk. Every compile writes an entry, and a new entry has
 * a new inode, so the folder shows what was compiled on a real GPU too. A new context has no
 * kernels in memory, and so stands for a new process. */
#include "job.h"
#include "process.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL "c2c:f32:12:forward"

static own_cache own;
static char cache[sizeof own.home.path + 16];

static void begin(void) {
    own = own_cache_begin();
    snprintf(cache, sizeof cache, "%s/surefft", own.home.path);
    use_primary_context();
}

/* Applies `change` to every entry, if it is not NULL, and returns a digest of which they were. */
static uint64_t visit_entries(int (*change)(const char *path)) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", cache);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    uint64_t digest = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status = {0};
        EXPECT(stat(found.gl_pathv[i], &status) == 0);
        EXPECT(!change || change(found.gl_pathv[i]) == 0);
        digest = digest * 1000003 + status.st_ino + 1;
    }
    globfree(&found);
    return digest;
}

static void transform_in_new_context(const char *token) {
    void *context = NULL;
    CUDA(cuCtxCreate, &context, 0, 0);
    expect_transform(token);
    CUDA(cuCtxDestroy, context);
}

static bool compiles(void (*transform)(const char *token), const char *token) {
    /* The cache also notes which NVRTC there is; this gets that written first. */
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    const uint64_t entries = visit_entries(NULL);
    const int64_t before = read_counters().compiles;
    transform(token);
    return visit_entries(NULL) != entries || read_counters().compiles != before;
}

static void plan_a_hundred_times(const char *token) {
    surefft_plan *first = plan_for(token);
    job work = job_create(first, token);
    surefft_plan_destroy(first);
    for (int round = 0; round < 100; round++) {
        surefft_plan *plan = plan_for(token);
        work.plan = plan;
        EXPECT_OK(job_run(&work, NULL, NULL));
        surefft_plan_destroy(plan);
        EXPECT(job_is_done(&work, NULL));
    }
    job_destroy(&work);
}

static void repeated_plans_compile_nothing(void) {
    begin();
    EXPECT(compiles(expect_transform, "c2c:f32:256x256"));
    visit_entries(unlink);
    EXPECT(!compiles(plan_a_hundred_times, "c2c:f32:256x256"));
    own_cache_end(&own);
}

static void a_new_batch_size_compiles_nothing(void) {
    begin();
    EXPECT(compiles(expect_transform, "c2c:f32:100x60:axes=1"));
    visit_entries(unlink);
    EXPECT(!compiles(expect_transform, "c2c:f32:101x60:axes=1"));
    EXPECT(!compiles(expect_transform, "c2c:f32:3000x60:axes=1"));
    EXPECT(!compiles(expect_transform, "c2c:f32:2x60:axes=1:norm=ortho"));
    own_cache_end(&own);
}

static void a_warm_disk_cache_compiles_nothing(void) {
    if (is_child()) {
        use_primary_context();
        expect_transform(SMALL);
        EXPECT(read_counters().compiles == 0);
        return;
    }
    begin();
    EXPECT(compiles(transform_in_new_context, SMALL));
    const uint64_t entries = visit_entries(NULL);
    expect_in_child(__func__, (const char *[]){"XDG_CACHE_HOME", own.home.path, NULL});
    EXPECT(visit_entries(NULL) == entries);
    own_cache_end(&own);
}

static int flip_a_bit(const char *path) {
    const int file = open(path, O_RDWR);
    unsigned char byte = 0;
    const bool read = pread(file, &byte, 1, 1000) == 1;
    byte ^= 1;
    const bool written = pwrite(file, &byte, 1, 1000) == 1;
    return close(file) == 0 && read && written ? 0 : -1;
}

static int cut_short(const char *path) {
    return truncate(path, 2000);
}

static int make_empty(const char *path) {
    return truncate(path, 0);
}

static int let_others_write(const char *path) {
    return chmod(path, 0666);
}

static void entries_that_cannot_be_trusted_are_replaced(void) {
    begin();
    transform_in_new_context(SMALL);
    int (*const changes[])(const char *) = {flip_a_bit, cut_short, make_empty, let_others_write};
    for (int i = 0; i < 4; i++) {
        visit_entries(changes[i]);
        EXPECT_THAT(compiles(transform_in_new_context, SMALL), "change %d was not noticed", i);
    }
    EXPECT(!compiles(transform_in_new_context, SMALL));
    own_cache_end(&own);
}

static void a_folder_that_others_can_write_is_not_used(void) {
    begin();
    transform_in_new_context(SMALL);
    EXPECT(chmod(cache, 0777) == 0);
    const uint64_t entries = visit_entries(NULL);
    const int64_t before = read_counters().compiles;
    transform_in_new_context(SMALL);
    EXPECT(!test_is_emulated() || read_counters().compiles > before);
    expect_transform("c2c:f32:14:forward");
    EXPECT(visit_entries(NULL) == entries);
    own_cache_end(&own);
}

/* Permissions do not bind root, so a file in the folder's place is tried as well. */
static void a_cache_that_cannot_be_written_costs_only_time(void) {
    begin();
    transform_in_new_context(SMALL);
    EXPECT(chmod(cache, 0500) == 0);
    EXPECT(!compiles(transform_in_new_context, SMALL));
    expect_transform("c2c:f32:15:forward");
    EXPECT(chmod(cache, 0700) == 0);
    visit_entries(unlink);
    EXPECT(rmdir(cache) == 0 && close(creat(cache, 0600)) == 0);
    expect_transform("c2c:f32:18:forward");
    own_cache_end(&own);
}

static int entry_count;

static int count_entry(const char *path) {
    (void)path;
    entry_count++;
    return 0;
}

static int count_entries(void) {
    entry_count = 0;
    visit_entries(count_entry);
    return entry_count;
}

/* The first entry, which notes NVRTC, is larger than this limit on files. */
static void a_full_disk_leaves_no_part_of_an_entry(void) {
    begin();
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const surefft_status status = surefft_device_get_info(test_device(), &info);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_OK(status);
    EXPECT(count_entries() == 0);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    EXPECT(count_entries() == 1);
    own_cache_end(&own);
}

static void start_a_process(void *test, int index) {
    (void)index;
    expect_in_child(test, (const char *[]){"XDG_CACHE_HOME", own.home.path, NULL});
}

/* They leave what one would: the note of NVRTC and the kernel, both whole. */
static void eight_processes_share_an_empty_cache(void) {
    if (is_child()) {
        use_primary_context();
        expect_transform(SMALL);
        return;
    }
    begin();
    run_in_threads(8, start_a_process, (void *)__func__);
    EXPECT(count_entries() == 2);
    const uint64_t entries = visit_entries(NULL);
    transform_in_new_context(SMALL);
    EXPECT(visit_entries(NULL) == entries);
    own_cache_end(&own);
}

static const test_case tests[] = {
    {"repeated_plans_compile_nothing", repeated_plans_compile_nothing},
    {"a_new_batch_size_compiles_nothing", a_new_batch_size_compiles_nothing},
    {"a_warm_disk_cache_compiles_nothing", a_warm_disk_cache_compiles_nothing},
    {"entries_that_cannot_be_trusted_are_replaced", entries_that_cannot_be_trusted_are_replaced},
    {"a_folder_that_others_can_write_is_not_used", a_folder_that_others_can_write_is_not_used},
    {"a_cache_that_cannot_be_written_costs_only_time",
     a_cache_that_cannot_be_written_costs_only_time},
    {"a_full_disk_leaves_no_part_of_an_entry", a_full_disk_leaves_no_part_of_an_entry},
    {"eight_processes_share_an_empty_cache", eight_processes_share_an_empty_cache},
};

TEST_MAIN(tests)
