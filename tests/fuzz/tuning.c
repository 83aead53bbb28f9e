/* A tuning file is refused with its line, or else it is the same once written and read again, and
 * each entry selects either nothing or a program with just its choices. */
#include "device/gpu/plan.h"
#include "fuzz.h"
#include "problem/token.h"
#include "tune/entries.h"
#include "tune/record.h"

#include <stdlib.h>
#include <string.h>

/* An entry is only ever applied to the problem that its second line names. */
static bool find_problem(const char *entry, sf_problem *problem) {
    const char *start = strstr(entry, "\nproblem ");
    REQUIRE(start);
    start += strlen("\nproblem ");
    char *token = strndup(start, strcspn(start, "\n"));
    surefft_problem given = SUREFFT_INIT(surefft_problem);
    const bool found = sf_token_parse(token, &given) == SUREFFT_OK &&
                       sf_problem_create(&given, problem) == SUREFFT_OK && !problem->empty;
    free(token);
    return found;
}

static void recall(const sf_problem *problem, sf_records records) {
    sf_records choices = {0, records.record};
    for (int i = 0; i < records.count; i++) {
        if (records.record[i].kind != SF_RECORD_TIME &&
            problem->runs[records.record[i].direction]) {
            choices.record[choices.count++] = records.record[i];
        }
    }
    sf_target target;
    sf_program program;
    REQUIRE(sf_target_for_architecture(90, &target) == SUREFFT_OK);
    if (choices.count == 0 || !sf_program_recall(problem, &target, choices, &program)) {
        return;
    }
    sf_records own = {0};
    REQUIRE(sf_program_record(&program, &own) == SUREFFT_OK && own.count == choices.count);
    REQUIRE(memcmp(own.record, choices.record, (size_t)own.count * sizeof *own.record) == 0);
    free(own.record);
    sf_program_destroy(&program);
}

static void check_entries(const char *path, const sf_entries *entries) {
    sf_entries again = {0};
    REQUIRE(sf_tuning_file_write(path, entries) == SUREFFT_OK);
    REQUIRE(sf_tuning_file_read(path, &again) == SUREFFT_OK && again.count == entries->count);
    for (int i = 0; i < entries->count; i++) {
        const char *entry = entries->entry[i];
        REQUIRE(strcmp(entry, again.entry[i]) == 0 && sf_entries_find(entries, entry) == entry);
        sf_records records = {0};
        sf_problem problem;
        REQUIRE(sf_entry_read(entry, &records) == SUREFFT_OK);
        if (find_problem(entry, &problem)) {
            recall(&problem, records);
        }
        free(records.record);
    }
    sf_entries_clear(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const fuzz_path path = fuzz_place("tuning.txt");
    fuzz_write(path.text, data, bytes);
    sf_entries entries = {0};
    const surefft_status status = sf_tuning_file_read(path.text, &entries);
    if (status == SUREFFT_OK) {
        check_entries(path.text, &entries);
    } else {
        REQUIRE(status == SUREFFT_ERROR_FILE && strstr(surefft_last_error(), ", line "));
        REQUIRE(is_presentable(surefft_last_error()));
    }
    sf_entries_clear(&entries);
    return 0;
}
