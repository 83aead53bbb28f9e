/* Stored choices select just the program that they were recorded from, or nothing. */
#include "api/plan.h"
#include "support.h"
#include "tune/measure.h"
#include "tune/record.h"
#include "tune/store.h"
#include "verify.h"

#include <stdlib.h>
#include <string.h>

#define PLANES "r2c:f32:4x8x6:axes=1,2"

static surefft_plan *dry_plan(const char *token) {
    surefft_problem problem = test_problem("%s", token);
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan = NULL;
    if (!EXPECT_OK(surefft_plan_create(&problem, &plan))) {
        exit(1);
    }
    return plan;
}

/* Takes the nth route wherever there is one, and a design far down the list for each kernel. */
static sf_program unusual_program(const surefft_plan *plan, int nth) {
    const sf_target *target = &plan->devices.device->target;
    sf_program routed, result;
    EXPECT_OK(sf_program_create(&plan->problem, target, NULL, &result));
    for (int i = 0; i < result.decision_count; i++) {
        result.decision[i].taken = nth % result.decision[i].count;
    }
    EXPECT_OK(sf_program_create(&plan->problem, target,
                                &(sf_advice){result.decision_count, 0, result.decision, NULL},
                                &routed));
    sf_program_destroy(&result);
    for (sf_design *d = routed.design; d < routed.design + routed.kernel_count; d++) {
        sf_candidates list;
        EXPECT_OK(sf_design_list(target, d, NULL, 2, &list));
        *d = list.candidate[list.count / 2].design;
        sf_design_finish(target, d);
        free(list.candidate);
    }
    const sf_advice advice = {routed.decision_count, routed.kernel_count, routed.decision,
                              routed.design};
    EXPECT_OK(sf_program_create(&plan->problem, target, &advice, &result));
    sf_program_destroy(&routed);
    return result;
}

static void store(const char *token, const sf_program *program) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info(test_device(), &info));
    sf_records records = {0};
    for (int direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        const sf_record times = {.direction = direction, .default_ns = 3000, .tuned_ns = 2000};
        EXPECT_OK(sf_records_add(&records, times));
    }
    EXPECT_OK(sf_program_record(program, &records));
    const sf_key key = sf_key_of(info.model, token);
    EXPECT_OK(sf_store_add(&key, records));
    EXPECT_OK(sf_store_save());
    free(records.record);
}

static void store_unusual(const char *token, int route) {
    surefft_plan *plan = dry_plan(token);
    sf_program program = unusual_program(plan, route);
    store(token, &program);
    sf_program_destroy(&program);
    surefft_plan_destroy(plan);
}

static void expect_same_kernels(const sf_program *a, const sf_program *b, const char *token) {
    for (int direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        const sf_design *design;
        for (int nth = 1; (design = sf_program_kernel(a, direction, nth)); nth++) {
            const sf_design *other = sf_program_kernel(b, direction, nth);
            EXPECT_THAT(other && memcmp(design, other, sizeof *design) == 0, "%s, kernel %d", token,
                        nth);
        }
    }
}

static void every_kind_of_program_is_recalled(void) {
    static const char *const tokens[] = {
        "c2c:f32:4000x1099:axes=1",      "r2c:f32:1499x329x225:inplace",
        "c2c:f64:900x32x32:axes=1,2",    "c2c:f32:200x262144:axes=1",
        "r2c:f64:100x100003:axes=1",     "r2c:f32:64x64x64",
        "r2c:f32:12x10:axes=1,0:inplace"};
    const folder temporary = begin_with_own_file();
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        surefft_plan *usual = dry_plan(tokens[i]);
        for (int route = 0; route < (((sf_passes *)usual->node)->program.decision_count ? 3 : 1);
             route++) {
            sf_program program = unusual_program(usual, route);
            store(tokens[i], &program);
            surefft_plan *tuned = dry_plan(tokens[i]);
            EXPECT_THAT(tuned->node->tuning.tuned_seconds == 4e-6, "%s", read_text(OWN).text);
            expect_same_kernels(&program, &((sf_passes *)tuned->node)->program, tokens[i]);
            surefft_plan_destroy(tuned);
            sf_program_destroy(&program);
        }
        surefft_plan_destroy(usual);
    }
    folder_remove(&temporary);
}

static void expect_distinct_records(const char *token) {
    surefft_plan *plan = dry_plan(token);
    sf_candidates list;
    EXPECT_OK(sf_design_list(&plan->devices.device->target,
                             ((sf_passes *)plan->node)->program.design, NULL, 100, &list));
    sf_record *records = calloc((size_t)list.count, sizeof *records);
    int confused = 0;
    for (int i = 0; records && i < list.count; i++) {
        const sf_design *design = &list.candidate[i].design;
        records[i] = sf_record_of_pass(SF_FORWARD, 1, 0, design->recipe);
        for (int other = 0; other < i; other++) {
            confused += memcmp(&records[i], &records[other], sizeof *records) == 0 &&
                        memcmp(design, &list.candidate[other].design, sizeof *design) != 0;
        }
    }
    EXPECT_THAT(records && list.count > 20 && confused == 0, "%s: %d of %d", token, confused,
                list.count);
    free(records);
    free(list.candidate);
    surefft_plan_destroy(plan);
}

/* Fails when the planner gains a choice that records do not carry. */
static void records_tell_designs_apart(void) {
    expect_distinct_records("c2c:f32:1499x9000:axes=0:forward");
    expect_distinct_records("c2c:f32:329x90000:axes=0:forward");
    expect_distinct_records("c2c:f64:90000x188:axes=1:forward");
}

static void recalled_programs_are_right(void) {
    const folder temporary = begin_with_own_file();
    for (int route = 0; route < 2; route++) {
        store_unusual(PLANES, route);
        EXPECT(is_tuned(PLANES));
        expect_right(PLANES);
    }
    folder_remove(&temporary);
}

static bool has_cluster(const void *size, int pass, int group_units, const sf_recipe *recipe) {
    (void)pass;
    (void)group_units;
    return recipe->tile.cluster == *(const int *)size;
}

/* Chains all of a problem's passes in clusters of one size, whatever the model says. */
static void store_in_clusters(const char *token, int size) {
    surefft_plan *plan = dry_plan(token);
    const sf_target *target = &plan->devices.device->target;
    sf_program usual, routed, result;
    EXPECT_OK(sf_program_create(&plan->problem, target, NULL, &usual));
    for (sf_decision *d = usual.decision; d < usual.decision + usual.decision_count; d++) {
        for (int route = 0; route < d->count; route++) {
            d->taken = d->route[route].medium == SF_SHARED ? route : d->taken;
        }
    }
    sf_advice advice = {usual.decision_count, 0, usual.decision, NULL};
    EXPECT_OK(sf_program_create(&plan->problem, target, &advice, &routed));
    for (sf_design *d = routed.design; d < routed.design + routed.kernel_count; d++) {
        EXPECT_THAT(sf_design_choose(target, &(sf_sieve){has_cluster, &size}, d) == SUREFFT_OK,
                    "%s has no design with clusters of %d", token, size);
    }
    advice =
        (sf_advice){routed.decision_count, routed.kernel_count, routed.decision, routed.design};
    EXPECT_OK(sf_program_create(&plan->problem, target, &advice, &result));
    store(token, &result);
    sf_program_destroy(&result);
    sf_program_destroy(&routed);
    sf_program_destroy(&usual);
    surefft_plan_destroy(plan);
}

static void clusters_are_right(void) {
    static const struct {
        const char *token;
        int size;
    } cases[] = {
        {"c2c:f32:3x67x47:axes=1,2:forward", 1},      /* a convolution loads from the slab */
        {"r2c:f32:3x141x225:axes=1,2:inplace", 8},    /* the last block has a row with no partner */
        {"r2c:f64:2x50x94:axes=1,2:inverse", 4},      /* columns are written to the other blocks */
        {"c2c:f32:2x10x12x32:axes=1,2,3:inverse", 2}, /* three passes, some of a single stage */
        {"c2c:f32:2x32768:axes=1:inplace:forward", 8},
        {"r2c:f32:2x65536:axes=1", 8},
        {"c2c:f32:3x64x48:axes=1,2:convolve=circular:filter=1,64,48:given", 4},
    };
    surefft_plan *probe = dry_plan(PLANES);
    const int largest = probe->devices.device->target.largest_cluster;
    surefft_plan_destroy(probe);
    if (largest < 8) {
        test_skip("this GPU has no clusters");
        return;
    }
    const folder temporary = begin_with_own_file();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        store_in_clusters(cases[i].token, cases[i].size);
        EXPECT(strstr(summarise(cases[i].token, SUREFFT_DRY_RUN).text, "in clusters of"));
        EXPECT_THAT(is_tuned(cases[i].token), "%s", cases[i].token);
        const surefft_problem problem = test_problem("%s", cases[i].token);
        const verify_result result =
            verify_problem(&problem, (verify_options){.seed = i + 1, .general = true});
        EXPECT_THAT(result.passed, "%s: %s", cases[i].token, result.message);
    }
    folder_remove(&temporary);
}

static void like_descriptions_share_an_entry(void) {
    const folder temporary = begin_with_own_file();
    store_unusual(PLANES, 1);
    EXPECT(is_tuned("r2c:4x8x6:axes=-2,-1:threads=3:measure"));
    EXPECT(is_tuned(PLANES ":signal=48,6,1:spectrum=32,4,1:forward:scratch:norm=none"));
    EXPECT(summarise(PLANES ":inverse", SUREFFT_DRY_RUN).info.default_seconds == 3e-6);
    EXPECT(!is_tuned(PLANES ":signal=50,6,1") && !is_tuned(PLANES ":inplace"));
    store_unusual(PLANES ":power", 0);
    EXPECT(is_tuned(PLANES ":power:memory=1000000:threads=3"));
    EXPECT(!is_tuned("r2c:4x8x6:axes=2,1") && !is_tuned("r2c:5x8x6:axes=1,2"));
    folder_remove(&temporary);
}

/* The first release stored a problem with options as it was described. */
static void entries_apply_in_any_spelling(void) {
    static const char *const spellings[][2] = {
        {"r2c:f32:9x100:axes=-1:lengths=0,128:window=blackman:norm=ortho",
         "r2c:9x100:axes=1:lengths=9,128:window=hamming:forward"},
        {"c2c:f32:30x64:axes=1:lengths=0,64:bins=0,64", "c2c:30x64:axes=-1"},
        {"dct4:f32:20x30:axes=1,0:signal=30,1:norm=ortho", "dct4:20x30:inverse"},
        {"r2c:f64:9x200:axes=1:convolve=full:filter=0,32",
         "r2c:f64:9x200:axes=-1:convolve=full:filter=1,32:given"},
        {"r2c:f16:9x200:axes=1:convolve=full:filter=0,32",
         "r2c:f16:9x200:axes=-1:convolve=full:filter=1,32:given"},
    };
    const folder temporary = begin_with_own_file();
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        EXPECT(!is_tuned(spellings[i][1]));
        store_unusual(spellings[i][0], 0);
        EXPECT_THAT(is_tuned(spellings[i][0]) && is_tuned(spellings[i][1]), "%s", spellings[i][0]);
        EXPECT(strstr(read_text(OWN).text, spellings[i][0]));
    }
    EXPECT(!is_tuned("r2c:9x100:axes=1:lengths=0,128:forward"));
    folder_remove(&temporary);
}

/* The token that a list prints for a child is the one to tune. */
static void children_take_stored_entries(void) {
    const folder temporary = begin_with_own_file();
    surefft_problem problem = test_problem("r2c:12x8x6:centered:forward");
    problem.device = "cuda:0,cuda:0";
    problem.flags |= SUREFFT_DRY_RUN;
    for (int tuned = 0; tuned < 2; tuned++) {
        surefft_plan *plan = NULL;
        char token[SUREFFT_TOKEN_BYTES] = "";
        EXPECT_OK(surefft_plan_create(&problem, &plan));
        const char *child = strstr(surefft_plan_text(plan), "child 2: ");
        if (EXPECT(child && sscanf(child, "child 2: %2047s", token) == 1) && child) {
            EXPECT((strstr(child, "\ntuned:") != NULL) == tuned);
            store_unusual(token, 0);
        }
        surefft_plan_destroy(plan);
    }
    folder_remove(&temporary);
}

static void other_choices_are_passed_over(void) {
    static const char *const edits[][2] = {
        {" threads=", " threads=9999"},
        {" blocks=", " blocks=77"},
        {" lines=", " lines=4294967296"},
        {" radices=", " radices=5,"},
        {" group=", " group=3"},
        {" kernel=1", " kernel=2"},
        {"=direct", "=rader"},
        {"=direct", "=winograd"},
        {"=shared", "=memory"},
        {" axes=2", " axes=2 axis=9 digits=7,7"},
        {" kernel=1", " kernel=1 novelty=on"},
        {"inverse pass", "#"},
        {"inverse time", "#"},
        {"\nend", "\nforward pass kernel=1\nend"},
        {"gpu ", "gpu another "},
    };
    const folder temporary = begin_with_own_file();
    const summary usual = summarise(PLANES, SUREFFT_DRY_RUN);
    store_unusual(PLANES, 1);
    const contents good = read_text(OWN);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        write_text(OWN, good.text);
        EXPECT(is_tuned(PLANES));
        write_text(OWN, replaced(good.text, edits[i][0], edits[i][1]).text);
        EXPECT_OK(surefft_tuning_export(NULL));
        const summary plan = summarise(PLANES, SUREFFT_DRY_RUN);
        EXPECT_THAT(plan.info.tuned_seconds == 0, "%s", edits[i][1]);
        EXPECT(strcmp(strstr(plan.text, "workspace"), strstr(usual.text, "workspace")) == 0);
    }
    folder_remove(&temporary);
}

/* The best trial has half the work, as if it had lost a pass. */
static void a_wrong_winner_is_refused(void) {
    static sf_measurement measurement;
    surefft_plan *whole = dry_plan("c2c:f32:8x6:forward");
    surefft_plan *rows = dry_plan("c2c:f32:8x6:axes=1:forward");
    EXPECT_OK(sf_devices_open(&whole->devices));
    measurement =
        (sf_measurement){.problem = &whole->problem, .device = whole->devices.device, .runs = 32};
    measurement.trial->program = unusual_program(whole, 0);
    sf_records records = {0};
    EXPECT_OK(sf_timer_open(&measurement.timer, measurement.problem, measurement.device));
    const surefft_status status =
        sf_measurement_compare(&measurement, &((sf_passes *)rows->node)->program, &records);
    if (status == SUREFFT_OK && records.count == 1) {
        test_skip("one pass was not timed as faster than two");
    } else {
        EXPECT_ERROR(status, SUREFFT_ERROR_DEVICE, "disagree");
    }
    free(records.record);
    sf_timer_close(&measurement.timer);
    sf_program_destroy(&measurement.trial->program);
    surefft_plan_destroy(rows);
    surefft_plan_destroy(whole);
}

static const test_case tests[] = {
    {"every_kind_of_program_is_recalled", every_kind_of_program_is_recalled},
    {"records_tell_designs_apart", records_tell_designs_apart},
    {"recalled_programs_are_right", recalled_programs_are_right},
    {"clusters_are_right", clusters_are_right},
    {"like_descriptions_share_an_entry", like_descriptions_share_an_entry},
    {"entries_apply_in_any_spelling", entries_apply_in_any_spelling},
    {"children_take_stored_entries", children_take_stored_entries},
    {"other_choices_are_passed_over", other_choices_are_passed_over},
    {"a_wrong_winner_is_refused", a_wrong_winner_is_refused},
};

TEST_MAIN(tests)
