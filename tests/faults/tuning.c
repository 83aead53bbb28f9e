/* Failures in measuring a plan, and in saving, importing, exporting and recalling results. None may
 * leave a file that is cut short, or lose what is stored. */
#include "../tune/support.h"
#include "sweep.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The library forgets the entries of a file that has gone. */
static void forget_tuning(const char *token) {
    EXPECT(unlink(OWN) == 0);
    EXPECT(!is_tuned(token));
}

static void expect_no_stray_file(void) {
    DIR *here = opendir(".");
    for (const struct dirent *entry; here && (entry = readdir(here));) {
        EXPECT_THAT(!strstr(entry->d_name, ".tmp"), "%s was left behind", entry->d_name);
    }
    EXPECT(here && closedir(here) == 0);
}

static void measure(void *subject) {
    const char *token = subject;
    surefft_problem problem = test_problem("%s:measure", token);
    surefft_plan *plan = NULL;
    STEP(surefft_plan_create(&problem, &plan));
    surefft_plan_destroy(plan);
    STEP(surefft_tuning_export(NULL));
    EXPECT(is_tuned(token));
    expect_no_stray_file();
    forget_tuning(token);
}

static void while_measuring(void) {
    const folder temporary = begin_with_own_file();
    sweep((scenario){.name = "measuring",
                     .play = measure,
                     .subject = "4:forward",
                     .landmark = "cuDeviceGetName",
                     .frees = true});
    folder_remove(&temporary);
}

#define STORED "c2c:f32:4x8x6:axes=1,2:forward"
#define HEADING "surefft tuning 1\n"
#define OLD_ENTRY                                                                                  \
    "\ngpu surefft emulator of sm_90\nproblem " STORED "\n"                                        \
    "forward time default_ns=2 tuned_ns=2\nend\n"
/* Its first line outgrows any first buffer for the file's text. */
#define ADDED_ENTRY "\ngpu %020000d\nproblem 8\nend\n"

typedef struct {
    contents old, added, both;
} files;

static void import_and_recall(void *subject) {
    const files *texts = subject;
    write_text(OWN, texts->old.text);
    write_text("added.txt", texts->added.text);
    STEP(surefft_tuning_import("added.txt"));
    STEP(surefft_tuning_export("all.txt"));
    EXPECT(strcmp(read_text(OWN).text, texts->both.text) == 0);
    EXPECT(strcmp(read_text("all.txt").text, texts->both.text) == 0);
    const surefft_problem problem = test_problem(STORED);
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    STEP(surefft_workspace(&problem, &info));
    /* That plan may have gone without its tuning, but the next one does not. */
    EXPECT(is_tuned(STORED));
    expect_no_stray_file();
    forget_tuning(STORED);
}

static void while_storing(void) {
    static files texts;
    const folder temporary = begin_with_own_file();
    sprintf(texts.old.text, HEADING OLD_ENTRY);
    sprintf(texts.added.text, HEADING ADDED_ENTRY, 0);
    sprintf(texts.both.text, HEADING ADDED_ENTRY OLD_ENTRY, 0);
    sweep((scenario){.name = "storing",
                     .play = import_and_recall,
                     .subject = &texts,
                     .landmark = "cuDeviceGetName"});
    folder_remove(&temporary);
}

static const test_case tests[] = {
    {"while_measuring", while_measuring},
    {"while_storing", while_storing},
};

TEST_MAIN(tests)
