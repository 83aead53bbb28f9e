/* Reads suites as editors and spreadsheets save them: tabs or spaces, any line ending, a byte order
 * mark, blank lines, comments after #, and other columns, which are ignored. */
#include "suite.h"

#include "failure.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    GROUP,
    KIND,
    PRECISION,
    SHAPE,
    BATCH,
    PLACEMENT,
    FIELDS = 32
};

typedef struct {
    bench_suite *suite;
    int placement_column; /* 0 unless a header has named it */
} reader;

const char *const bench_kinds[2] = {"c2c", "r2c"};
const char *const bench_precisions[2] = {"f32", "f64"};
const char *const bench_placements[2] = {"in-place", "out-of-place"};

static int find_word(const char *word, const char *const words[2]) {
    return strcmp(word, words[0]) == 0 ? 0 : strcmp(word, words[1]) == 0 ? 1 : -1;
}

/* Reads up to `most` positive numbers between x's. Returns their count, or 0 for anything else. */
static int read_lengths(const char *text, int64_t *lengths, int most) {
    for (int count = 0; count < most && isdigit((unsigned char)*text); count++) {
        char *end;
        lengths[count] = strtoll(text, &end, 10);
        if (lengths[count] < 1 || *end != 'x') {
            return lengths[count] >= 1 && *end == '\0' ? count + 1 : 0;
        }
        text = end + 1;
    }
    return 0;
}

static double array_bytes(const surefft_problem *problem) {
    double bytes = problem->precision == SUREFFT_F32 ? 8 : 16;
    for (int axis = 0; axis < problem->rank; axis++) {
        const bool halved = problem->kind == SUREFFT_REAL && axis == problem->rank - 1;
        bytes *= (double)(halved ? problem->shape[axis] / 2 + 1 : problem->shape[axis]);
    }
    return bytes;
}

/* Out of place, cuFFT's complex-to-real transform overwrites its input, so ours may too. */
static unsigned flags_for(surefft_kind kind, bool out_of_place) {
    if (!out_of_place) {
        return SUREFFT_IN_PLACE;
    }
    return kind == SUREFFT_REAL ? SUREFFT_OVERWRITE_INPUT : 0;
}

/* Returns what is wrong, or NULL. */
static const char *parse_case(char *const fields[FIELDS], int placement_column, bench_case *item) {
    if (!fields[BATCH]) {
        return "a case needs five columns between tabs: group, kind, precision, shape and batch";
    }
    const int kind = find_word(fields[KIND], bench_kinds);
    const int precision = find_word(fields[PRECISION], bench_precisions);
    int64_t shape[SUREFFT_MAX_RANK];
    const int rank = read_lengths(fields[SHAPE], shape + 1, SUREFFT_MAX_RANK - 1);
    if (snprintf(item->group, sizeof item->group, "%s", fields[GROUP]) >= (int)sizeof item->group) {
        return "the group's name must be shorter than 64 bytes";
    }
    if (kind < 0 || precision < 0) {
        return kind < 0 ? "the kind must be c2c or r2c" : "the precision must be f32 or f64";
    }
    if (rank == 0) {
        return "the shape must be 1 to 7 positive lengths, as in 64x48";
    }
    if (read_lengths(fields[BATCH], shape, 1) != 1) {
        return "the batch must be a positive whole number";
    }
    const char *placement = fields[placement_column ? placement_column : PLACEMENT];
    const int placed = placement ? find_word(placement, bench_placements) : -1;
    if (placement_column && placed < 0) {
        return "the placement must be in-place or out-of-place";
    }
    snprintf(item->shape, sizeof item->shape, "%s", fields[SHAPE]);
    item->problem = surefft_describe((surefft_kind)kind, (surefft_precision)precision, rank + 1,
                                     shape, flags_for((surefft_kind)kind, placed == 1));
    item->problem.norm = SUREFFT_NORM_NONE; /* as the peers have it */
    item->problem.axis_count = rank;
    for (int i = 0; i < rank; i++) {
        item->problem.axes[i] = i + 1;
    }
    const double bytes = array_bytes(&item->problem);
    if (bytes > 0x1p53) {
        return "the array would have more than 2^53 bytes; check the shape and the batch";
    }
    item->bytes = (size_t)bytes;
    return NULL;
}

static int find_placement_column(char *const header[FIELDS]) {
    for (int i = PLACEMENT; i < FIELDS && header[i]; i++) {
        if (strcasecmp(header[i], "placement") == 0) {
            return i;
        }
    }
    return 0;
}

static const char *parse_line(char *line, reader *reading) {
    bench_suite *suite = reading->suite;
    line[strcspn(line, "#")] = '\0';
    char *fields[FIELDS];
    char *rest;
    for (int i = 0; i < FIELDS; i++) {
        fields[i] = strtok_r(i == 0 ? line : NULL, " \t\"", &rest);
    }
    if (!fields[GROUP]) {
        return NULL;
    }
    if (fields[KIND] && strcasecmp(fields[KIND], "kind") == 0) {
        reading->placement_column = find_placement_column(fields);
        return NULL;
    }
    bench_case *cases = realloc(suite->cases, (size_t)(suite->count + 1) * sizeof *cases);
    if (!cases) {
        return "out of memory";
    }
    suite->cases = cases;
    const char *fault = parse_case(fields, reading->placement_column, &cases[suite->count]);
    suite->count += !fault;
    return fault;
}

bool bench_suite_parse(const char *name, const char *text, bench_suite *suite) {
    reader reading = {suite, 0};
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (int number = 1; *text; number++) {
        const size_t length = strcspn(text, "\r\n");
        char *line = strndup(text, length);
        const char *fault = line ? parse_line(line, &reading) : "out of memory";
        free(line);
        if (fault) {
            return FAIL("%s, line %d: %s", name, number, fault);
        }
        text += length;
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0';
    }
    return true;
}

bool bench_suite_read(const char *path, bench_suite *suite) {
    FILE *file = fopen(path, "rb");
    char *text = NULL;
    size_t capacity = 0;
    /* Text has no zero byte, so this reads all of it. */
    const ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    bool read = false;
    if (!file || ferror(file)) {
        warn("cannot read %s", path);
    } else if (length > 0 && text[length - 1] == '\0') {
        warnx("%s is not UTF-8 text; save it as that, with tabs between the columns", path);
    } else {
        read = bench_suite_parse(path, length > 0 ? text : "", suite);
    }
    free(text);
    if (file) {
        fclose(file);
    }
    return read;
}

bool bench_suite_select(bench_suite *suite, const char *group, const char *shape) {
    int kept = 0;
    for (int i = 0; i < suite->count; i++) {
        const bench_case item = suite->cases[i];
        if ((!group || strcmp(item.group, group) == 0) && (!shape || strstr(item.shape, shape))) {
            suite->cases[kept++] = item;
        }
    }
    suite->count = kept > 0 ? kept : suite->count;
    return kept > 0;
}
