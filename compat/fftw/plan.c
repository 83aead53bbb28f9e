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
    sf_shortcut shortcut; /* that of the step which was planned first, if any */
    array in, out;
    request asked;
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
    plan->asked.imaginary[INPUT] = asked->split ? imaginary_offset(in) : 0;
    plan->asked.imaginary[OUTPUT] = asked->split ? imaginary_offset(out) : 0;
    plan->in = in;
    plan->out = out;
    pthread_mutex_init(&plan->preparing, NULL);
    if (!asked->empty && !direct_step(plan, in.re == out.re)) {
        staged_steps(plan);
    }
    plan->shortcut = plan->directs[in.re == out.re].transform.shortcut;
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

static __attribute__((noinline)) void run_by_steps(handle plan, array in, array out) {
    if (plan->asked.empty) {
        return;
    }
    const step *transform = direct_step(plan, in.re == out.re);
    if (!transform || !step_run(transform, in.re, out.re)) {
        staged_run(staged_steps(plan), in, out);
    }
}

static inline void run(handle plan, array in, array out) {
    const sf_shortcut *shortcut = &checked(plan)->shortcut;
    if (shortcut->run && in.re && out.re && sf_shortcut_takes(shortcut, in.re, out.re)) {
        require(shortcut->run(shortcut->subject, (char *)in.re, (char *)out.re));
    } else {
        run_by_steps(plan, in, out);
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

/* FFTW's manual wants the parts as far apart as they were planned, and FFTW mostly does without. */
static void run_split(handle plan, array in, array out) {
    const request *asked = &checked(plan)->asked;
    const int64_t usual[2] = {
        asked->split ? asked->imaginary[INPUT] : side_is_complex(asked, INPUT),
        asked->split ? asked->imaginary[OUTPUT] : side_is_complex(asked, OUTPUT)};
    if (asked->empty ||
        (imaginary_offset(in) == usual[INPUT] && imaginary_offset(out) == usual[OUTPUT])) {
        run(plan, in, out);
    } else {
        staged_run(staged_steps(plan), in, out);
    }
}

void API(execute_split_dft)(handle plan, real *ri, real *ii, real *ro, real *io) {
    run_split(plan, (array){ri, ii}, (array){ro, io});
}

void API(execute_split_dft_r2c)(handle plan, real *in, real *ro, real *io) {
    run_split(plan, real_array(in), (array){ro, io});
}

void API(execute_split_dft_c2r)(handle plan, real *ri, real *ii, real *out) {
    run_split(plan, (array){ri, ii}, real_array(out));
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
