/* Plans and runs the steps of a staged transform. The work array has two parts, one of complex
 * numbers and one of reals, and a step's type says which of them it reads and writes. */
#include "staged.h"

#include "copy.h"
#include "report.h"
#include "step.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Three axes of a packed array and the four loops around them fit the library's rank. */
    AXES_OF_A_STEP = 3
};

typedef struct {
    step transform;
    bool is_complex[2]; /* by side */
} staged_step;

struct staged {
    const request *asked;
    request packed;
    int64_t part_reals[2]; /* the sizes of the real part and the complex part */
    _Atomic(real *) spare; /* a work array that no run is using, or NULL */
    int count;
    staged_step steps[MOST_AXES];
};

static void pack_and_reserve(staged *planned, request *part) {
    int64_t reals[2];
    request_pack(part, reals);
    for (side which = INPUT; which <= OUTPUT; which++) {
        int64_t *size = &planned->part_reals[side_is_complex(part, which)];
        *size = reals[which] > *size ? reals[which] : *size;
    }
}

static void add_step(staged *planned, request *part) {
    staged_step *added = &planned->steps[planned->count++];
    added->is_complex[INPUT] = side_is_complex(part, INPUT);
    added->is_complex[OUTPUT] = side_is_complex(part, OUTPUT);
    part->may_overwrite = true;
    pack_and_reserve(planned, part);
    if (!step_create(part, added->is_complex[INPUT] == added->is_complex[OUTPUT],
                     &added->transform)) {
        stop("a step of an FFTW plan was refused: %s", surefft_last_error());
    }
}

static request as_loops(const request *whole) {
    request part = *whole;
    for (int i = 0; i < part.count; i++) {
        part.axes[i].kind = KIND_LOOP;
    }
    return part;
}

/* Adds the step between the real and the complex part, along one axis. */
static void add_real_step(staged *planned, int index, bool backward) {
    request part = as_loops(planned->asked);
    part.type = backward ? TYPE_C2R : TYPE_R2C;
    part.backward = backward;
    part.axes[index].kind = KIND_HALVED;
    add_step(planned, &part);
}

/* Adds steps for the axes that the library transforms in place. */
static void add_steps_in_place(staged *planned, const request *whole) {
    request part = as_loops(whole);
    int taken = 0;
    for (int i = 0; i < whole->count; i++) {
        const int kind = whole->axes[i].kind;
        if (kind != KIND_LOOP) {
            part.axes[i].kind = kind;
            taken++;
        }
        if (taken == AXES_OF_A_STEP || (taken > 0 && i == whole->count - 1)) {
            add_step(planned, &part);
            part = as_loops(whole);
            taken = 0;
        }
    }
}

staged *staged_create(const request *asked) {
    staged *planned = allocated(calloc(1, sizeof *planned));
    planned->asked = asked;
    planned->packed = *asked;
    pack_and_reserve(planned, &planned->packed);

    request rest = *asked;
    int halved = -1;
    for (int i = 0; i < asked->count; i++) {
        if (asked->axes[i].kind == KIND_HALVED) {
            halved = i;
            rest.type = TYPE_C2C;
            rest.axes[i] =
                (request_axis){.length = asked->axes[i].length / 2 + 1, .kind = KIND_LOOP};
        }
    }
    if (asked->type == TYPE_R2C) {
        add_real_step(planned, halved, false);
    }
    add_steps_in_place(planned, &rest);
    if (asked->type == TYPE_C2R) {
        add_real_step(planned, halved, true);
    }
    return planned;
}

static void run_step(const staged_step *next, const array parts[2]) {
    if (!step_run(&next->transform, parts[next->is_complex[INPUT]].re,
                  parts[next->is_complex[OUTPUT]].re)) {
        stop("a step of an FFTW plan failed: %s", surefft_last_error());
    }
}

void staged_run(staged *planned, array in, array out) {
    const request *asked = planned->asked;
    const int64_t *sizes = planned->part_reals;
    real *work = atomic_exchange(&planned->spare, NULL);
    if (!work) {
        work = allocated(API(alloc_real)((size_t)(sizes[false] + sizes[true])));
    }
    const array parts[2] = {real_array(work + sizes[true]), complex_array((pair *)work)};
    copy_side(INPUT, asked, in, &planned->packed, parts[side_is_complex(asked, INPUT)]);
    for (int i = 0; i < planned->count; i++) {
        run_step(&planned->steps[i], parts);
    }
    copy_side(OUTPUT, &planned->packed, parts[side_is_complex(asked, OUTPUT)], asked, out);
    free(atomic_exchange(&planned->spare, work));
}

void staged_print(const staged *planned, FILE *file) {
    const int64_t reals = planned->part_reals[false] + planned->part_reals[true];
    fprintf(file, "staged through %zu bytes", (size_t)reals * sizeof(real));
    for (int i = 0; i < planned->count; i++) {
        fprintf(file, ", %s", planned->steps[i].transform.token);
    }
}

void staged_destroy(staged *planned) {
    if (!planned) {
        return;
    }
    for (int i = 0; i < planned->count; i++) {
        step_destroy(&planned->steps[i].transform);
    }
    free(planned->spare);
    free(planned);
}
