/* Entries, and sorted sets of them. */
#include "tune/entries.h"

#include "base/arrays.h"
#include "base/status.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

sf_key sf_key_of(const char *model, const char *token) {
    sf_key key;
    snprintf(key.text, sizeof key.text, "gpu %s\nproblem %s\n", model, token);
    return key;
}

static size_t key_bytes(const char *entry) {
    const size_t first = strcspn(entry, "\n") + 1;
    return first + strcspn(entry + first, "\n") + 1;
}

void sf_entry_token(const char *entry, char token[SUREFFT_TOKEN_BYTES]) {
    const char *start = strchr(entry, '\n') + strlen("\nproblem ");
    snprintf(token, SUREFFT_TOKEN_BYTES, "%.*s", (int)strcspn(start, "\n"), start);
}

typedef struct {
    const sf_key *key;
    sf_records records;
} contents;

static void print_entry(FILE *out, const void *subject) {
    const contents *entry = subject;
    fputs(entry->key->text, out);
    for (int i = 0; i < entry->records.count; i++) {
        sf_record_print(out, &entry->records.record[i]);
    }
    fputs("end\n", out);
}

surefft_status sf_entries_add(sf_entries *entries, const sf_key *key, sf_records records) {
    char *entry;
    SF_TRY(sf_text_create(print_entry, &(contents){key, records}, &entry));
    const surefft_status status = sf_entries_put(entries, entry);
    free(entry);
    return status;
}

static surefft_status read_records(char *lines, sf_records *records) {
    for (char *line; (line = strsep(&lines, "\n")) && strcmp(line, "end") != 0;) {
        sf_record record;
        SF_TRY(sf_record_read(line, &record));
        SF_TRY(sf_records_add(records, record));
    }
    return SUREFFT_OK;
}

surefft_status sf_entry_read(const char *entry, sf_records *records) {
    char *lines = strdup(entry + key_bytes(entry));
    const surefft_status status =
        lines ? read_records(lines, records) : SF_OUT_OF_MEMORY(strlen(entry), "tuning");
    free(lines);
    return status;
}

/* Whether the key is there. *place is where it is, or belongs. */
static bool locate(const sf_entries *entries, const char *key, int *place) {
    const size_t bytes = key_bytes(key);
    *place = 0;
    for (int end = entries->count; *place < end;) {
        const int middle = (*place + end) / 2;
        if (strncmp(entries->entry[middle], key, bytes) < 0) {
            *place = middle + 1;
        } else {
            end = middle;
        }
    }
    return *place < entries->count && strncmp(entries->entry[*place], key, bytes) == 0;
}

const char *sf_entries_find(const sf_entries *entries, const char *key) {
    int place;
    return locate(entries, key, &place) ? entries->entry[place] : NULL;
}

surefft_status sf_entries_put(sf_entries *entries, const char *entry) {
    char *copy = strdup(entry);
    int place;
    if (copy && locate(entries, entry, &place)) {
        free(entries->entry[place]);
    } else if (copy && sf_append((void *)&entries->entry, &entries->count, (const void *)&copy,
                                 sizeof copy) == SUREFFT_OK) {
        memmove((void *)&entries->entry[place + 1], (void *)&entries->entry[place],
                (size_t)(entries->count - 1 - place) * sizeof copy);
    } else {
        free(copy);
        return SF_OUT_OF_MEMORY(strlen(entry), "tuning");
    }
    entries->entry[place] = copy;
    return SUREFFT_OK;
}

surefft_status sf_entries_merge(sf_entries *entries, const sf_entries *newer) {
    for (int i = 0; i < newer->count; i++) {
        SF_TRY(sf_entries_put(entries, newer->entry[i]));
    }
    return SUREFFT_OK;
}

void sf_entries_clear(sf_entries *entries) {
    for (int i = 0; i < entries->count; i++) {
        free(entries->entry[i]);
    }
    free((void *)entries->entry);
    *entries = (sf_entries){0};
}
