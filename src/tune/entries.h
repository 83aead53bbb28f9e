/* The text of a tuning file: see docs/tuning.md. An entry is kept as its tidied lines, from "gpu"
 * to "end", so that one which means nothing to this release is still written back whole. */
#ifndef SF_ENTRIES_H
#define SF_ENTRIES_H

#include "tune/record.h"

/* An entry's key is its first two lines. */
typedef struct {
    char text[SUREFFT_TOKEN_BYTES + 320];
} sf_key;

sf_key sf_key_of(const char *model, const char *token);

/* The caller frees *entry. */
surefft_status sf_entry_create(const sf_key *key, sf_records records, char **entry);

void sf_entry_token(const char *entry, char token[SUREFFT_TOKEN_BYTES]);

/* Appends its records. The caller frees records->record, even after a failure. */
surefft_status sf_entry_read(const char *entry, sf_records *records);

/* In the order of their keys, which are all different. */
typedef struct {
    int count;
    char **entry;
} sf_entries;

const char *sf_entries_find(const sf_entries *entries, const char *key);

/* Both copy, and replace entries with the same key. */
surefft_status sf_entries_put(sf_entries *entries, const char *entry);
surefft_status sf_entries_merge(sf_entries *entries, const sf_entries *newer);

void sf_entries_clear(sf_entries *entries);

#endif
