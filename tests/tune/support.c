/* A tuning file of the test's own, and plans that consult it. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <verify.h>

folder begin_with_own_file(void) {
    const folder temporary = folder_create();
    EXPECT(chdir(temporary.path) == 0);
    setenv("SUREFFT_TUNING", OWN, 1);
    return temporary;
}

contents read_text(const char *path) {
    contents result = {""};
    FILE *file = fopen(path, "r");
    if (file) {
        EXPECT(fread(result.text, 1, sizeof result.text - 1, file) < sizeof result.text - 1);
        fclose(file);
    }
    return result;
}

/* By rename, since two writes in place can be too close in time for a file system to tell. */
void write_text(const char *path, const char *text) {
    FILE *file = fopen("next", "w");
    EXPECT(file && fputs(text, file) >= 0);
    EXPECT(file && fclose(file) == 0 && rename("next", path) == 0);
}

contents replaced(const char *text, const char *old, const char *by) {
    contents result;
    char *end = result.text;
    EXPECT_THAT(strstr(text, old), "no \"%s\" in %s", old, text);
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        end += sprintf(end, "%.*s%s", (int)(found - text), text, by);
    }
    sprintf(end, "%s", text);
    return result;
}

summary summarise(const char *token, uint32_t flags) {
    summary result = {.info = SUREFFT_INIT(surefft_plan_info)};
    surefft_problem problem = test_problem("%s", token);
    problem.flags |= flags;
    surefft_plan *plan = NULL;
    if (EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        EXPECT_OK(surefft_plan_get_info(plan, &result.info));
        snprintf(result.text, sizeof result.text, "%s", surefft_plan_text(plan));
    }
    surefft_plan_destroy(plan);
    return result;
}

bool is_tuned(const char *token) {
    return summarise(token, SUREFFT_DRY_RUN).info.tuned_seconds > 0;
}

void expect_right(const char *token) {
    const surefft_problem problem = test_problem("%s", token);
    const verify_result result = verify_problem(&problem, (verify_options){.seed = 1});
    EXPECT_THAT(result.passed, "%s: %s", token, result.message);
}
