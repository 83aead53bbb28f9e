/* A tuning file of the test's own, and the text in it. */
#ifndef TUNE_SUPPORT_H
#define TUNE_SUPPORT_H

#include "process.h"
#include "test.h"

#define OWN "own.txt"

/* Enters an empty folder, in which OWN is the user's tuning file. */
folder begin_with_own_file(void);

typedef struct {
    char text[1 << 15];
} contents;

/* Empty if there is no such file. */
contents read_text(const char *path);
void write_text(const char *path, const char *text);

/* Replaces every `old`, of which there must be one. */
contents replaced(const char *text, const char *old, const char *by);

typedef struct {
    surefft_plan_info info;
    char text[1 << 13];
} summary;

/* Makes a plan and destroys it. */
summary summarise(const char *token, uint32_t flags);

/* Whether a dry run is tuned. */
bool is_tuned(const char *token);

void expect_right(const char *token);

#endif
