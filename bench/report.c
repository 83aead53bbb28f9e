/* Prints results. A figure that is not known leaves its column empty. */
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void bench_report_header(const bench_setup *setup) {
    const surefft_device_info *device = &setup->device;
    const bench_machine *machine = setup->machine;
    printf("# surefft %s on %s: %s (%s, %" PRId64 " %s)\n", surefft_version(), device->device,
           device->model, device->architecture, device->processors,
           strcmp(device->device, "cpu") == 0 ? "threads" : "multiprocessors");
    for (int i = 0; i < machine->peer_count; i++) {
        const bench_peer *peer = machine->peers[i];
        if (setup->peer_versions[i]) {
            printf("# peer: %s %s\n", peer->name, setup->peer_versions[i]);
        } else {
            printf("# no peer: %s was not found; %s\n", peer->name, peer->remedy);
        }
    }
    puts("# peer_ms is the fastest peer's time, and ratio is that over ours");
    fputs("group\tkind\tprecision\tshape\tbatch\tms\tpeer_ms\tratio\tsweeps\tpeer_sweeps\t"
          "workspace_mb\tpeer_workspace_mb\tplan_ms\terror\tbound\tok\tplacement",
          stdout);
    for (int i = 0; machine->peer_count > 1 && i < machine->peer_count; i++) {
        printf("\t%s_ms", machine->peers[i]->name);
    }
    putchar('\n');
    fflush(stdout);
}

/* A case counts only if it is right. */
static double ratio_of(const bench_result *result) {
    return result->right ? result->peer_ms / result->ms : NAN;
}

void bench_report_column(double value, int decimals, bool scientific) {
    putchar('\t');
    if (!isnan(value)) {
        printf(scientific ? "%.*e" : "%.*f", decimals, value);
    }
}

void bench_report_case(const bench_setup *setup, const bench_case *item,
                       const bench_result *result) {
    printf("%s\t%s\t%s\t%s\t%" PRId64, item->group, bench_kinds[item->problem.kind],
           bench_precisions[item->problem.precision], item->shape, item->problem.shape[0]);
    bench_report_column(result->ms, 5, false);
    bench_report_column(result->peer_ms, 5, false);
    bench_report_column(ratio_of(result), 2, false);
    bench_report_column(result->ms / result->sweep_ms, 2, false);
    bench_report_column(result->peer_ms / result->sweep_ms, 2, false);
    bench_report_column(result->workspace / 1e6, 3, false);
    bench_report_column(result->peer_workspace / 1e6, 3, false);
    bench_report_column(result->plan_ms, 1, false);
    bench_report_column(result->error, 2, true);
    bench_report_column(result->bound, 2, true);
    printf("\t%s\t%s", result->right ? "yes" : "no", bench_placements[bench_is_out_of_place(item)]);
    for (int i = 0; setup->machine->peer_count > 1 && i < setup->machine->peer_count; i++) {
        bench_report_column(result->each_peer_ms[i], 5, false);
    }
    putchar('\n');
    fflush(stdout);
}

static void report_group(const bench_suite *suite, const bench_result *results, const char *group) {
    int cases = 0;
    int right = 0;
    int compared = 0;
    double logarithms = 0;
    double minimum = INFINITY;
    for (int i = 0; i < suite->count; i++) {
        if (strcmp(suite->cases[i].group, group) != 0) {
            continue;
        }
        cases++;
        right += results[i].right;
        const double ratio = ratio_of(&results[i]);
        if (!isnan(ratio)) {
            compared++;
            logarithms += log(ratio);
            minimum = fmin(minimum, ratio);
        }
    }
    printf("# %s: %d of %d right", group, right, cases);
    if (compared > 0) {
        printf("; ratio over %d: geometric mean %.2f, minimum %.2f", compared,
               exp(logarithms / compared), minimum);
    }
    putchar('\n');
}

void bench_report_groups(const bench_suite *suite, const bench_result *results) {
    for (int i = 0; i < suite->count; i++) {
        int first = 0;
        while (strcmp(suite->cases[first].group, suite->cases[i].group) != 0) {
            first++;
        }
        if (first == i) {
            report_group(suite, results, suite->cases[i].group);
        }
    }
}
