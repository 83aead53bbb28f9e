/* The CPU quota is read from trees of control groups as containers and services have them. Each
 * test builds its own tree, with the two files that describe it, in a temporary folder. */
#include "base/cores.h"
#include "process.h"
#include "test.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define NONE INT64_MAX
#define UNIFIED "42 27 0:42 / @/tree rw,nosuid shared:9 - cgroup2 cgroup2 rw\n"

/* Each "@" in the text stands for the folder. */
static void write_file(const folder *home, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", home->path, name);
    for (char *slash = path + strlen(home->path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    if (EXPECT(file != NULL)) {
        for (; *text; text++) {
            *text == '@' ? fputs(home->path, file) : fputc(*text, file);
        }
        fclose(file);
    }
}

/* `files` are names and contents in turn, and end with NULL. */
static int64_t quota_of(const char *groups, const char *mounts, const char *const *files) {
    const folder home = folder_create();
    write_file(&home, "cgroup", groups);
    write_file(&home, "mountinfo", mounts);
    for (; files[0]; files += 2) {
        write_file(&home, files[0], files[1]);
    }
    char paths[2][PATH_MAX];
    snprintf(paths[0], PATH_MAX, "%s/cgroup", home.path);
    snprintf(paths[1], PATH_MAX, "%s/mountinfo", home.path);
    const int64_t quota = sf_cpu_quota(paths[0], paths[1]);
    folder_remove(&home);
    return quota;
}

#define QUOTA(groups, mounts, ...) quota_of(groups, mounts, (const char *[]){__VA_ARGS__, NULL})

static void version_2(void) {
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "200000 100000\n") == 2);
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "125000 50000\n") == 3);
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "1000 100000\n") == 1);
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "max 100000\n") == NONE);
}

static void the_least_of_the_groups_above_counts(void) {
    EXPECT(QUOTA("0::/pod/a:b/task\n", UNIFIED, "tree/cpu.max", "800000 100000\n",
                 "tree/pod/cpu.max", "300000 100000\n", "tree/pod/a:b/cpu.max", "500000 100000\n",
                 "tree/pod/a:b/task/cpu.max", "max 100000\n", "tree/other/cpu.max",
                 "100000 100000\n", "cpu.max", "100000 100000\n") == 3);
}

static void version_1_beside_version_2(void) {
    const char *groups = "3:cpuset:/set\n2:cpu,cpuacct:/job/step\n0::/\n";
    const char *mounts = "37 36 0:33 / @/cpuset rw - cgroup cgroup rw,cpuset\n"
                         "38 36 0:34 / @/cpu rw - cgroup cgroup rw,cpuacct,cpu\n" UNIFIED;
    EXPECT(QUOTA(groups, mounts, "cpu/job/cpu.cfs_quota_us", "400000\n",
                 "cpu/job/cpu.cfs_period_us", "100000\n", "cpu/job/step/cpu.cfs_quota_us", "-1\n",
                 "cpu/job/step/cpu.cfs_period_us", "100000\n", "cpuset/cpu.cfs_quota_us", "1\n",
                 "cpuset/cpu.cfs_period_us", "1\n") == 4);
    EXPECT(QUOTA(groups, mounts, "cpu/cpu.cfs_quota_us", "-1\n", "cpu/cpu.cfs_period_us",
                 "100000\n") == NONE);
}

static void a_container_mounts_only_its_own_group(void) {
    const char *mounts = "38 36 0:34 /box/a\\134x2db @/my\\040cpu ro - cgroup cgroup rw,cpu\n";
    const char *const files[] = {"my cpu/cpu.cfs_quota_us",
                                 "600000\n",
                                 "my cpu/cpu.cfs_period_us",
                                 "100000\n",
                                 "my cpu/inner/cpu.cfs_quota_us",
                                 "200000\n",
                                 "my cpu/inner/cpu.cfs_period_us",
                                 "100000\n",
                                 NULL};
    EXPECT(quota_of("1:cpu:/box/a\\x2db\n", mounts, files) == 6);
    EXPECT(quota_of("1:cpu:/box/a\\x2db/inner\n", mounts, files) == 2);
    EXPECT(quota_of("1:cpu:/box/a\\x2dbc\n", mounts, files) == NONE);
}

static void what_cannot_be_read_is_no_limit(void) {
    EXPECT(sf_cpu_quota("/none/cgroup", "/none/mountinfo") == NONE);
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "") == NONE);
    EXPECT(QUOTA("0::/\n", UNIFIED, "tree/cpu.max", "200000 0\n") == NONE);
    EXPECT(QUOTA("0:\n\n0::/\n", "x - cgroup2 \n", "tree/cpu.max", "1 1\n") == NONE);
    EXPECT(QUOTA("0::/../away\n", UNIFIED, "tree/cpu.max", "1 1\n") == NONE);
}

static const test_case tests[] = {
    {"version_2", version_2},
    {"the_least_of_the_groups_above_counts", the_least_of_the_groups_above_counts},
    {"version_1_beside_version_2", version_1_beside_version_2},
    {"a_container_mounts_only_its_own_group", a_container_mounts_only_its_own_group},
    {"what_cannot_be_read_is_no_limit", what_cannot_be_read_is_no_limit},
};

TEST_MAIN(tests)
