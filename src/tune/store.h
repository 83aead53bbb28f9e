/* All the tuning that a process knows: the user's file, and what has not been saved there. */
#ifndef SF_STORE_H
#define SF_STORE_H

#include "tune/entries.h"

/* Whether no tuning is known. This costs one stat, unless the user's file has changed. A file that
 * cannot be read counts as empty. */
bool sf_store_is_empty(void);

/* Copies the entries for the key's model of GPU whose tokens contain `part`. The caller clears the
 * result, even after a failure. */
surefft_status sf_store_select(const sf_key *key, const char *part, sf_entries *found);

/* Keeps an entry for this process, and for the next sf_store_save. */
surefft_status sf_store_add(const sf_key *key, sf_records records);

/* Adds what is unsaved to the user's file. It fails if that is unusable, even with nothing to add.
 */
surefft_status sf_store_save(void);

/* Importing adds a file's entries to the store, and exporting writes the store to a file. */
surefft_status sf_store_import(const char *path);
surefft_status sf_store_export(const char *path);

#endif
