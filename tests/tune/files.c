/* Importing and exporting. version-1.txt and release-0.1.0.txt must open in every release: never
 * change them. */
#include "support.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLE SAMPLES "/version-1.txt"
#define HEADING "surefft tuning 1\n"
#define ENTRY "gpu A\nproblem 8\nforward time default_ns=2 tuned_ns=1\nend\n"

static surefft_status import_text(const char *text) {
    write_text("given.txt", text);
    return surefft_tuning_import("given.txt");
}

static bool holds(const char *path, const char *text) {
    return strcmp(read_text(path).text, text) == 0;
}

static void version_1_opens(void) {
    const folder temporary = begin_with_own_file();
    EXPECT_OK(surefft_tuning_import(SAMPLE));
    EXPECT_OK(surefft_tuning_export("out.txt"));
    EXPECT(holds("out.txt", read_text(SAMPLE).text));
    /* These keep the default, and so apply whatever the planner has become. */
    EXPECT(summarise("64", SUREFFT_DRY_RUN).info.tuned_seconds == 5e-6);
    EXPECT(is_tuned("r2c:f64:4x6x8:axes=2,0:signal=1,4,24:inverse:overwrite:limit=9000000"));
    folder_remove(&temporary);
}

/* Release 0.1.0 wrote this file, with routes and designs from its own planner that were not its
 * defaults. Only the times are invented. */
static void released_choices_apply(void) {
    const folder temporary = begin_with_own_file();
    const char *path = SAMPLES "/release-0.1.0.txt";
    const contents written = read_text(path);
    EXPECT_OK(surefft_tuning_import(path));
    EXPECT(holds(OWN, written.text));
    int entries = 0;
    for (const char *line = written.text; (line = strstr(line + 1, "\nproblem ")); entries++) {
        char token[SUREFFT_TOKEN_BYTES] = "";
        EXPECT_THAT(sscanf(line, " problem %2047s", token) == 1 && is_tuned(token), "%s", token);
    }
    EXPECT(entries == 10);
    folder_remove(&temporary);
}

static void saved_forms_read_alike(void) {
    static const char *const edits[][2] = {
        {"\n", "\r\n"},         {HEADING, "\xef\xbb\xbf" HEADING}, {"\n", " \n\n\t"},
        {" ", " \t"},           {"\ngpu", "\n# a note\ngpu"},      {"\ngpu", "\n" HEADING "gpu"},
        {HEADING, "\n" HEADING}};
    const folder temporary = begin_with_own_file();
    const contents clean = read_text(SAMPLE);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        contents saved = replaced(clean.text, edits[i][0], edits[i][1]);
        saved.text[strlen(saved.text) - 1] = '\0';
        EXPECT_OK(import_text(saved.text));
        EXPECT_THAT(holds(OWN, clean.text), "form %zu", i);
        unlink(OWN);
    }
    folder_remove(&temporary);
}

static void bad_files_change_nothing(void) {
    static const char *const cases[][2] = {
        {"", "line 1: the file is empty"},
        {ENTRY, "line 1: expected \"surefft tuning 1\""},
        {"surefft tuning 2\n" ENTRY, "line 1: the file is of version 2"},
        {"\xff\xfes", "UTF-16"},
        {HEADING ENTRY "gpu B\nproblem 8\n", "line 7: the file is cut short"},
        {HEADING ENTRY "problem 8\n", "line 6: expected gpu"},
        {HEADING "gpu B\nend\n", "line 3: expected problem"},
        {HEADING "gpu B\nproblem 8\n" ENTRY, "line 4: expected forward, inverse or end"},
        {HEADING "gpu B\nproblem 8\nforward\nend", "line 4: expected time, route or pass"},
        {HEADING "gpu B\nproblem 8\nforward pass lines\nend", "line 4: \"lines\" is not of the"},
        {HEADING "gpu B\nproblem 8\nforward pass lines=4;x()\nend", "line 4: lines is \"4;x()\""},
        {HEADING "gpu B\nproblem 8\nforward pass radices=4,\nend", "line 4: radices is"},
        {HEADING "gpu B\nproblem 8\nforward pass lines=-1\nend", "line 4: lines is"},
        {HEADING "gpu \x01\n", "line 2: the byte 0x01 is not text"},
    };
    const folder temporary = begin_with_own_file();
    EXPECT_OK(surefft_tuning_import(SAMPLE));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EXPECT_ERROR(import_text(cases[i][0]), SUREFFT_ERROR_FILE, cases[i][1]);
    }
    EXPECT(truncate("given.txt", (off_t)1 << 30) == 0);
    EXPECT_ERROR(surefft_tuning_import("given.txt"), SUREFFT_ERROR_FILE, "limit of 4194304 bytes");
    EXPECT_ERROR(surefft_tuning_import("absent"), SUREFFT_ERROR_FILE, "absent: No such file");
    EXPECT_ERROR(surefft_tuning_import("."), SUREFFT_ERROR_FILE, "Is a directory");
    EXPECT_ERROR(surefft_tuning_import(NULL), SUREFFT_ERROR_ARGUMENT, "path is NULL");
    EXPECT_ERROR(surefft_tuning_export("absent/out"), SUREFFT_ERROR_FILE, "cannot write");
    EXPECT_OK(surefft_tuning_export("out.txt"));
    EXPECT(holds(OWN, read_text(SAMPLE).text) && holds("out.txt", read_text(SAMPLE).text));
    folder_remove(&temporary);
}

static void a_rewrite_keeps_the_rest(void) {
    static const char later[] = "gpu B\nproblem dct:8\ninverse pass method=new shine=very\nend\n";
    const folder temporary = begin_with_own_file();
    write_text("real.txt", replaced(HEADING ENTRY "@", "@", later).text);
    EXPECT(chmod("real.txt", 0640) == 0 && symlink("real.txt", OWN) == 0);
    EXPECT_OK(import_text(replaced(HEADING ENTRY, "=2", "=7").text));
    const contents now = read_text("real.txt");
    EXPECT(strstr(now.text, later) && strstr(now.text, "=7") && !strstr(now.text, "=2"));
    struct stat file;
    EXPECT(stat(OWN, &file) == 0 && (file.st_mode & 0777) == 0640);
    folder_remove(&temporary);
}

static void a_failed_write_changes_nothing(void) {
    const folder temporary = begin_with_own_file();
    EXPECT_OK(import_text(HEADING ENTRY));
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, usual.rlim_max});
    const surefft_status status = surefft_tuning_import(SAMPLE);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_ERROR(status, SUREFFT_ERROR_FILE, "cannot write");
    glob_t left;
    EXPECT(glob("*.tmp", 0, NULL, &left) == GLOB_NOMATCH);
    EXPECT(holds(OWN, HEADING "\n" ENTRY) && !is_tuned("64"));
    folder_remove(&temporary);
}

static void writers_lose_nothing(void) {
    enum {
        WRITERS = 24
    };
    const folder temporary = begin_with_own_file();
    char names[WRITERS][16];
    for (int i = 0; i < WRITERS; i++) {
        snprintf(names[i], sizeof names[i], "gpu %d.", i);
        write_text(names[i], replaced(HEADING ENTRY, "gpu A", names[i]).text);
    }
    for (int i = 0; i < WRITERS; i++) {
        if (fork() == 0) {
            _exit((int)surefft_tuning_import(names[i]));
        }
    }
    for (int status; wait(&status) > 0;) {
        EXPECT(status == 0);
    }
    for (int i = 0; i < WRITERS; i++) {
        EXPECT_THAT(strstr(read_text(OWN).text, names[i]), "%s is lost", names[i]);
    }
    folder_remove(&temporary);
}

/* Last, since what it imports stays in the process. */
static void the_environment_places_the_file(void) {
    const folder temporary = begin_with_own_file();
    unsetenv("SUREFFT_TUNING");
    unsetenv("XDG_DATA_HOME");
    setenv("HOME", temporary.path, 1);
    EXPECT_OK(import_text(HEADING ENTRY));
    EXPECT(holds(".local/share/surefft/tuning.txt", HEADING "\n" ENTRY));
    setenv("XDG_DATA_HOME", temporary.path, 1);
    EXPECT_OK(surefft_tuning_import(SAMPLE));
    EXPECT(holds("surefft/tuning.txt", read_text(SAMPLE).text) && is_tuned("64"));
    setenv("SUREFFT_TUNING", "off", 1);
    EXPECT(!is_tuned("64"));
    EXPECT_OK(surefft_tuning_import(SAMPLE));
    EXPECT(is_tuned("64") && access("off", F_OK) != 0);
    folder_remove(&temporary);
}

static const test_case tests[] = {
    {"version_1_opens", version_1_opens},
    {"released_choices_apply", released_choices_apply},
    {"saved_forms_read_alike", saved_forms_read_alike},
    {"bad_files_change_nothing", bad_files_change_nothing},
    {"a_rewrite_keeps_the_rest", a_rewrite_keeps_the_rest},
    {"a_failed_write_changes_nothing", a_failed_write_changes_nothing},
    {"writers_lose_nothing", writers_lose_nothing},
    {"the_environment_places_the_file", the_environment_places_the_file},
};

TEST_MAIN(tests)
