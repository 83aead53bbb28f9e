/* The text of a tuning file: see docs/reference/tuning-file.md. An entry is kept as its tidied
 * lines, from "gpu" to "end", so that one which means nothing to this release is still written back
 * whole. */
#ifndef SF_ENTRIES_H
#define SF_ENTRIES_H

#include "tune/record.h"

/* An entry's key is its first two lines, which name a model of GPU and a problem's token. */
typedef struct {
    char text[SUREFFT_TOKEN_BYTES + 320];
} sf_key;

sf_key sf_key_of(const char *model, const char *token);

/* Copies the token out of an entry's key. */
void sf_entry_token(const char *entry, char token[SUREFFT_TOKEN_BYTES]);

/* Appends an entry's records. The caller frees records->record, even after a failure. */
surefft_status sf_entry_read(const char *entry, sf_records *records);

/* A set of entries, in the order of their keys, which are all different. */
typedef struct {
    int count;
    char **entry;
} sf_entries;

/* Returns the entry that has the same first two lines as `key`, or NULL. */
const char *sf_entries_find(const sf_entries *entries, const char *key);

/* These add entries to the set, in place of any with the same keys. They copy what they keep. */
surefft_status sf_entries_add(sf_entries *entries, const sf_key *key, sf_records records);
surefft_status sf_entries_put(sf_entries *entries, const char *entry);
surefft_status sf_entries_merge(sf_entries *entries, const sf_entries *newer);

void sf_entries_clear(sf_entries *entries);

/* ---- file.c ---- */

/* Adds a file's entries to the set. After a failure some of them may have been added. */
surefft_status sf_tuning_file_read(const char *path, sf_entries *entries);

/* Replaces a file. A reader sees the old file or the new one, whenever the writer stops. */
surefft_status sf_tuning_file_write(const char *path, const sf_entries *entries);

/* Reports errno as a failure, as in "cannot read the tuning file x: ...". */
surefft_status sf_tuning_file_failure(const char *verb, const char *path);

#endif
