/* Records to and from text. Files outlive releases, so a name or a word below is never changed or
 * reused, and a new field must mean at zero what its absence did. */
#include "tune/record.h"

#include "base/arrays.h"
#include "base/integers.h"
#include "base/status.h"

#include <inttypes.h>
#include <string.h>

static const char *const directions[] = {[SF_FORWARD] = "forward", [SF_INVERSE] = "inverse", NULL};
static const char *const kinds[] = {"time", "route", "pass", NULL};
static const char *const media[] = {
    [SF_MEMORY] = "memory", [SF_CACHE] = "cache", [SF_SHARED] = "shared", NULL};
static const char *const methods[] = {[SF_DIRECT] = "direct",
                                      [SF_RADER] = "rader",
                                      [SF_BLUESTEIN] = "bluestein",
                                      [SF_CYCLIC] = "cyclic",
                                      NULL};

/* One of `words`, or else up to `count` numbers between commas. */
typedef struct {
    const char *name;
    const char *const *words;
    size_t offset;
    sf_record_kind kind;
    int count;
} field;

#define FIELD(kind, name, member, count, words)                                                    \
    { name, words, offsetof(sf_record, member), SF_RECORD_##kind, count }

static const field fields[] = {
    FIELD(TIME, "default_ns", default_ns, 1, NULL),
    FIELD(TIME, "tuned_ns", tuned_ns, 1, NULL),
    FIELD(ROUTE, "through", medium, 1, media),
    FIELD(ROUTE, "axes", axes, 1, NULL),
    FIELD(ROUTE, "axis", axis, 1, NULL),
    FIELD(ROUTE, "digits", digits, SF_MAX_DIGITS, NULL),
    FIELD(PASS, "kernel", kernel, 1, NULL),
    FIELD(PASS, "group", group, 1, NULL),
    FIELD(PASS, "length", length, 1, NULL),
    FIELD(PASS, "method", method, 1, methods),
    FIELD(PASS, "radices", radices, SF_MAX_STAGES, NULL),
    FIELD(PASS, "split", split, 1, NULL),
    FIELD(PASS, "lines", lines, 1, NULL),
    FIELD(PASS, "threads", threads, 1, NULL),
    FIELD(PASS, "blocks", blocks, 1, NULL),
    FIELD(PASS, "staged_load", separate[SF_LOAD], 1, NULL),
    FIELD(PASS, "staged_store", separate[SF_STORE], 1, NULL),
    FIELD(PASS, "halved", two_threads, 1, NULL),
    FIELD(PASS, "cluster", cluster, 1, NULL),
};

surefft_status sf_records_add(sf_records *records, sf_record record) {
    return sf_append((void *)&records->record, &records->count, &record, sizeof record);
}

static int64_t *values_of(sf_record *record, const field *which) {
    return (int64_t *)((char *)record + which->offset);
}

void sf_record_print(FILE *out, const sf_record *record) {
    sf_record copy = *record;
    fprintf(out, "%s %s", directions[record->direction], kinds[record->kind]);
    for (const field *f = fields; f < fields + SF_COUNT(fields); f++) {
        const int64_t *values = values_of(&copy, f);
        if (f->kind == record->kind && f->words) {
            fprintf(out, " %s=%s", f->name, f->words[*values]);
        } else if (*values != 0) {
            fprintf(out, " %s=%" PRId64, f->name, *values);
            for (int i = 1; i < f->count && values[i] != 0; i++) {
                fprintf(out, ",%" PRId64, values[i]);
            }
        }
    }
    fputc('\n', out);
}

static int find_word(const char *const *words, const char *word) {
    for (int i = 0; word && words[i]; i++) {
        if (strcmp(words[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

static surefft_status read_numbers(const field *which, const char *text, sf_record *record) {
    int64_t *values = values_of(record, which);
    const char *cursor = text;
    for (int i = 0; i == 0 || *cursor++ == ','; i++) {
        int64_t value = 0;
        if (!sf_read_integer(&cursor, &value) || value < 0 || (*cursor && *cursor != ',')) {
            return SF_FAIL(SUREFFT_ERROR_FILE, "%s is \"%.40s\", but takes whole numbers from 0",
                           which->name, text);
        }
        if (i < which->count) {
            values[i] = value;
        } else {
            record->foreign = true;
        }
    }
    return SUREFFT_OK;
}

static surefft_status read_field(char *text, sf_record *record) {
    const char *name = strsep(&text, "=");
    if (!*name || !text || !*text) {
        return SF_FAIL(SUREFFT_ERROR_FILE, "\"%.40s\" is not of the form name=value", name);
    }
    for (const field *f = fields; f < fields + SF_COUNT(fields); f++) {
        if (f->kind != record->kind || strcmp(f->name, name) != 0) {
            continue;
        }
        if (!f->words) {
            return read_numbers(f, text, record);
        }
        const int word = find_word(f->words, text);
        *values_of(record, f) = sf_max(word, 0);
        record->foreign |= word < 0;
        return SUREFFT_OK;
    }
    record->foreign = true;
    return SUREFFT_OK;
}

surefft_status sf_record_read(char *line, sf_record *record) {
    const char *first = strsep(&line, " ");
    *record = (sf_record){.direction = find_word(directions, first)};
    if (record->direction < 0) {
        return SF_FAIL(SUREFFT_ERROR_FILE, "expected forward, inverse or end, but found \"%.40s\"",
                       first);
    }
    record->kind = find_word(kinds, strsep(&line, " "));
    if (record->kind < 0) {
        return SF_FAIL(SUREFFT_ERROR_FILE, "expected time, route or pass after \"%s\"", first);
    }
    while (line) {
        SF_TRY(read_field(strsep(&line, " "), record));
    }
    return SUREFFT_OK;
}
