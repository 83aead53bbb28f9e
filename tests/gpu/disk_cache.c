/* Processes that replace one entry of the disk cache at once, far more often than planning would.
 */
#include "device/cuda/disk_cache.h"
#include "process.h"
#include "test.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROCESSES = 8,
    ROUNDS = 40,
    VALUE_BYTES = 100000
};

static void write_and_read(void) {
    static char own[VALUE_BYTES];
    memset(own, getpid(), sizeof own);
    for (int round = 0; round < ROUNDS; round++) {
        sf_disk_cache_write("key", (sf_blob){own, sizeof own});
        const sf_blob found = sf_disk_cache_read("key");
        EXPECT(found.bytes == VALUE_BYTES &&
               memcmp(found.data, found.data + 1, VALUE_BYTES - 1) == 0);
        free(found.data);
    }
}

static void start_a_process(void *home, int index) {
    (void)index;
    expect_in_child("a_reader_always_finds_a_whole_entry",
                    (const char *[]){"XDG_CACHE_HOME", home, NULL});
}

static void a_reader_always_finds_a_whole_entry(void) {
    if (is_child()) {
        write_and_read();
        return;
    }
    folder home = folder_create();
    run_in_threads(PROCESSES, start_a_process, home.path);
    folder_remove(&home);
}

static const test_case tests[] = {
    {"a_reader_always_finds_a_whole_entry", a_reader_always_finds_a_whole_entry},
};

TEST_MAIN(tests)
