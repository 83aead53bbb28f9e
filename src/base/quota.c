/* A control group may use `quota` microseconds of CPU time in every `period`, and is also bound by
 * the quota of each group above it. Version 1 has a tree of groups for the controller "cpu", and
 * version 2 has one tree for all controllers. A system may mount both. */
#include "base/cores.h"
#include "base/integers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 4096
};

/* The file's first or second number, or 0 if it has none, as when it says "max". */
static int64_t read_number(const char *folder, const char *name, bool second) {
    char text[PATH_MAX];
    const int length = snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = length < (int)sizeof text ? fopen(text, "re") : NULL;
    if (!file) {
        return 0;
    }
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    const int64_t first = rest ? strtoll(text, &rest, 10) : 0;
    return second && rest ? strtoll(rest, NULL, 10) : first;
}

static int64_t quota_of_group(const char *folder, bool unified) {
    const int64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    const int64_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

/* The mount point shows the group `root`, which in a container is often the container's own. */
static int64_t least_quota(const char *point, const char *root, const char *group, bool unified) {
    const size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
    const bool inside = strncmp(group, root, shared) == 0 && strchr("/", group[shared]);
    char folder[PATH_MAX];
    if (!inside || strstr(group, "/../") ||
        snprintf(folder, sizeof folder, "%s%s/", point, group + shared) >= (int)sizeof folder) {
        return INT64_MAX;
    }
    int64_t least = INT64_MAX;
    for (char *slash; (slash = strrchr(folder + strlen(point), '/'));) {
        *slash = '\0';
        least = sf_min(least, quota_of_group(folder, unified));
    }
    return least;
}

/* A path in "mountinfo" has its spaces and backslashes written as three octal digits. */
static char *unescape(char *path) {
    for (char *at = path; (at = strchr(at, '\\')) && strlen(at) > 3; at++) {
        *at = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return path;
}

static bool lists_cpu(char *list) {
    const char *word = "";
    while (word && strcmp(word, "cpu") != 0) {
        word = strsep(&list, ", \n");
    }
    return word;
}

/* A line is "number parent device root point options... - type source options". */
static int64_t quota_in_mounts(const char *mounts_path, const char *group, bool unified) {
    int64_t least = INT64_MAX;
    FILE *mounts = fopen(mounts_path, "re");
    for (char line[LINE_BYTES]; mounts && fgets(line, sizeof line, mounts);) {
        char *type = strstr(line, unified ? " - cgroup2 " : " - cgroup ");
        char *field[5] = {NULL};
        char *rest = type && (unified || lists_cpu(type)) ? line : NULL;
        for (int i = 0; i < 5; i++) {
            field[i] = strsep(&rest, " ");
        }
        if (field[4]) {
            least =
                sf_min(least, least_quota(unescape(field[4]), unescape(field[3]), group, unified));
        }
    }
    if (mounts) {
        fclose(mounts);
    }
    return least;
}

/* A line is "number:controllers:group", and version 2 names no controllers. */
int64_t sf_cpu_quota(const char *groups_path, const char *mounts_path) {
    int64_t least = INT64_MAX;
    FILE *groups = fopen(groups_path, "re");
    for (char line[LINE_BYTES]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        const bool unified = group && *controllers == '\0';
        if (unified || (group && lists_cpu(controllers))) {
            least = sf_min(least, quota_in_mounts(mounts_path, group, unified));
        }
    }
    if (groups) {
        fclose(groups);
    }
    return least;
}
