/* Creates, executes, describes and destroys plans.
 *
 * A plan runs one step of the library if it can, and is otherwise staged. FFTW's manual forbids
 * running an in-place plan out of place and the reverse, but FFTW often tolerates it and programs
 * do it. So whatever a run needs beyond what was planned is prepared on first use. */
#include "plan.h"

#include "report.h"
#include "staged.h"
#include "step.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    _Atomic bool tried;
    step transform; /* has no plan if the library cannot do this in one */
} direct;

struct API(plan_s) {
    request asked;
    array in, out;
    pthread_mutex_t preparing;
    direct directs[2]; /* out of place, and in place */
    _Atomic(staged *) fallback;
};

static const step *direct_step(handle plan, bool in_place) {
    direct *wanted = &plan->directs[in_place];
    if (!wanted->tried) {
        pthread_mutex_lock(&plan->preparing);
        if (!wanted->tried) {
            step_create(&plan->asked, in_place, &wanted->transform);
            wanted->tried = true;
        }
        pthread_mutex_unlock(&plan->preparing);
    }
    return wanted->transform.plan ? &wanted->transform : NULL;
}

static staged *staged_steps(handle plan) {
    if (!plan->fallback) {
        pthread_mutex_lock(&plan->preparing);
        if (!plan->fallback) {
            plan->fallback = staged_create(&plan->asked);
        }
        pthread_mutex_unlock(&plan->preparing);
    }
    return plan->fallback;
}

static void log_plan(handle plan) {
    char *text = API(sprint_plan)(plan);
    const int threads = plan->asked.threads;
    fprintf(stderr, "surefft: " PREFIX " plan on %d thread%s: %s\n", threads,
            threads == 1 ? "" : "s", text);
    free(text);
}

handle plan_create(const request *asked, array in, array out) {
    if (asked->invalid) {
        if (logs_plans()) {
            fputs("surefft: " PREFIX " plan is NULL: a rank, length or kind is invalid\n", stderr);
        }
        return NULL;
    }
    handle plan = allocated(calloc(1, sizeof *plan));
    plan->asked = *asked;
    plan->asked.threads = API(surefft_threads);
    request_sort(&plan->asked);
    plan->in = in;
    plan->out = out;
    pthread_mutex_init(&plan->preparing, NULL);
    if (!asked->empty && !direct_step(plan, in.re == out.re)) {
        staged_steps(plan);
    }
    if (logs_plans()) {
        log_plan(plan);
    }
    return plan;
}

void API(destroy_plan)(handle plan) {
    if (!plan) {
        return;
    }
    step_destroy(&plan->directs[false].transform);
    step_destroy(&plan->directs[true].transform);
    staged_destroy(plan->fallback);
    pthread_mutex_destroy(&plan->preparing);
    free(plan);
}

/* ---- Execution ---- */

static handle checked(handle plan) {
    if (!plan) {
        stop("it uses an FFTW plan that is NULL; check the lengths that it was planned with");
    }
    return plan;
}

static void run(handle plan, array in, array out) {
    if (checked(plan)->asked.empty) {
        return;
    }
    const step *transform = direct_step(plan, in.re == out.re);
    if (!transform || !step_run(transform, in.re, out.re)) {
        staged_run(staged_steps(plan), in, out);
    }
}

/* The arrays are interleaved if the plan has complex sides. A real side ignores `im`. */
static void run_interleaved(handle plan, void *in, void *out) {
    run(plan, complex_array(in), complex_array(out));
}

void API(execute)(handle plan) {
    checked(plan);
    run(plan, plan->in, plan->out);
}

void API(execute_dft)(handle plan, pair *in, pair *out) {
    run_interleaved(plan, in, out);
}

void API(execute_dft_r2c)(handle plan, real *in, pair *out) {
    run_interleaved(plan, in, out);
}

void API(execute_dft_c2r)(handle plan, pair *in, real *out) {
    run_interleaved(plan, in, out);
}

void API(execute_r2r)(handle plan, real *in, real *out) {
    run_interleaved(plan, in, out);
}

void API(execute_split_dft)(handle plan, real *ri, real *ii, real *ro, real *io) {
    run(plan, (array){ri, ii}, (array){ro, io});
}

void API(execute_split_dft_r2c)(handle plan, real *in, real *ro, real *io) {
    run(plan, real_array(in), (array){ro, io});
}

void API(execute_split_dft_c2r)(handle plan, real *ri, real *ii, real *out) {
    run(plan, (array){ri, ii}, real_array(out));
}

/* ---- Descriptions ---- */

void API(fprint_plan)(handle plan, FILE *output_file) {
    if (checked(plan)->asked.empty) {
        fputs("nothing to transform", output_file);
        return;
    }
    const step *transform = direct_step(plan, plan->in.re == plan->out.re);
    if (transform) {
        fputs(transform->token, output_file);
    } else {
        staged_print(staged_steps(plan), output_file);
    }
}

void API(print_plan)(handle plan) {
    API(fprint_plan)(plan, stdout);
}

char *API(sprint_plan)(handle plan) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *file = allocated(open_memstream(&text, &bytes));
    API(fprint_plan)(plan, file);
    fclose(file);
    return allocated(text);
}

/* The customary count for N complex points: 3 N log2 N additions and 2 N log2 N products. */
void API(flops)(handle plan, double *add, double *mul, double *fmas) {
    const request *asked = &checked(plan)->asked;
    double points = asked->empty ? 0 : asked->type == TYPE_C2C ? 1 : 0.5;
    double levels = 0;
    for (int i = 0; i < asked->count; i++) {
        const double length = (double)asked->axes[i].length;
        points *= length;
        levels += asked->axes[i].kind == KIND_LOOP ? 0 : log2(length);
    }
    *add = 3 * points * levels;
    *mul = 2 * points * levels;
    *fmas = 0;
}

double API(estimate_cost)(handle plan) {
    double add, mul, fmas;
    API(flops)(plan, &add, &mul, &fmas);
    return add + mul;
}

/* FFTW also gives 0 for a plan that it has not timed. */
double API(cost)(handle plan) {
    (void)plan;
    return 0;
}
