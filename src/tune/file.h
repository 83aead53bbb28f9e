/* Tuning files. */
#ifndef SF_TUNE_FILE_H
#define SF_TUNE_FILE_H

#include "tune/entries.h"

#define SF_TUNING_HEADING "surefft tuning "

enum {
    SF_TUNING_VERSION = 1,
    SF_MOST_TUNING_BYTES =
        4 << 20 /* several thousand entries, read in a few hundredths of a second */
};

/* Adds the file's entries. After a failure some of them may have been added. */
surefft_status sf_tuning_file_read(const char *path, sf_entries *entries);

/* A reader sees the old file or the new one, whenever the writer stops. */
surefft_status sf_tuning_file_write(const char *path, const sf_entries *entries);

/* Reports errno, as in "cannot read the tuning file x: ...". */
surefft_status sf_tuning_file_failure(const char *verb, const char *path);

#endif
