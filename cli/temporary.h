/* The temporary files of outputs, which no signal leaves behind. Two may exist at a time. */
#ifndef CLI_TEMPORARY_H
#define CLI_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

/* The folder for files that need not lie beside another: TMPDIR, or else /tmp. */
const char *temporary_folder(void);

/* Creates the file in `folder`. Returns its descriptor, or -1 with errno set. */
int temporary_create(const char *folder, mode_t mode);

/* Returns false with errno set on failure, and the file is then still temporary. */
bool temporary_rename(int descriptor, const char *path);

/* Removes the file that has that descriptor, if it is temporary. */
void temporary_remove(int descriptor);

/* A signal handler may call this. */
void temporary_remove_all(void);

/* Removes the files, and lets the signal `number` end the process. */
void temporary_handle_signal(int number);

/* Between these two calls, a signal that would end the process waits, unless it comes twice. */
void temporary_delay_signals(void);
void temporary_resume_signals(void);

#endif
