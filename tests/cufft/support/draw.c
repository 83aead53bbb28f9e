/* Draws a plan from a seed. */
#include "draw.h"

#include "values.h"

/* The first of a pair may be long, and is used for at most one axis. */
static const long long lengths[][2] = {
    {4, 4},   {16, 3},   {64, 5},    {100, 8},  {47, 6},  {225, 2},  {256, 7}, {107, 4},
    {329, 9}, {1000, 1}, {1024, 12}, {1009, 2}, {30, 13}, {4096, 3}, {75, 16}, {32768, 2}};

typedef struct {
    uint64_t seed;
    int64_t count;
} dice;

static long long roll(dice *source, long long sides) {
    return (long long)(verify_hash(source->seed, source->count++) % (uint64_t)sides);
}

/* Members follow one another, or are interleaved. */
static trial_layout draw_layout(dice *source, const trial *subject, int end, bool unit_stride) {
    trial_layout layout = {.stride = unit_stride || roll(source, 2) ? 1 : 2 + roll(source, 2)};
    long long elements = 1;
    for (int axis = 0; axis < subject->rank; axis++) {
        layout.embed[axis] = trial_length(subject, end, axis) + roll(source, 2) * roll(source, 4);
        elements *= layout.embed[axis];
    }
    if (!unit_stride && roll(source, 4) == 0) {
        layout.distance = layout.stride;
        layout.stride *= subject->batch;
    } else {
        layout.distance = elements * layout.stride + roll(source, 2) * roll(source, 6);
    }
    return layout;
}

/* In place, both ends of each row must start at the same byte. */
static void draw_layouts(dice *source, trial *subject) {
    const int real_end = trial_is_real(subject, 1);
    const bool real = trial_is_real(subject, real_end);
    subject->layout[!real_end] = draw_layout(source, subject, !real_end, real && subject->in_place);
    subject->layout[real_end] = subject->in_place ? subject->layout[!real_end]
                                                  : draw_layout(source, subject, real_end, false);
    if (real && subject->in_place) {
        subject->layout[real_end].embed[subject->rank - 1] *= 2;
        subject->layout[real_end].distance *= 2;
    }
}

/* NVIDIA's library can be compared only at powers of two. */
static long long power_of_two_below(long long length) {
    return length < 2 ? 2 : 1LL << (63 - __builtin_clzll((unsigned long long)length));
}

trial draw_trial(uint64_t seed) {
    static const int types[2][3] = {{TYPE_C2C, TYPE_R2C, TYPE_C2R}, {TYPE_Z2Z, TYPE_D2Z, TYPE_Z2D}};
    const uint64_t pairs = sizeof lengths / sizeof *lengths;
    const uint64_t family = seed < FIRST_CALLBACK_SEED ? seed / SEEDS_IN_FAMILY : seed;
    dice source = {verify_hash(seed, 1), 0};
    trial subject = {.seed = seed};
    subject.type = types[(family + family / pairs) % 2][roll(&source, 3)];
    if (seed >= FIRST_HALF_SEED && seed < FIRST_CALLBACK_SEED) {
        subject.type = types[0][roll(&source, 3)];
        subject.half = seed / 2 % 2 ? VERIFY_BF16 : VERIFY_F16;
    }
    const bool comparable = subject.half && seed / 4 % 2;
    subject.rank = 1 + (int)roll(&source, 3);
    subject.batch = 1 + roll(&source, 5);
    subject.in_place = roll(&source, 3) == 0;
    subject.inverse = roll(&source, 2);
    const long long long_axis = roll(&source, subject.rank);
    for (int axis = 0; axis < subject.rank; axis++) {
        subject.n[axis] = lengths[family % pairs][axis != long_axis];
        subject.n[axis] = comparable ? power_of_two_below(subject.n[axis]) : subject.n[axis];
    }
    if (roll(&source, 4) > 0 && !comparable) {
        draw_layouts(&source, &subject);
    }
    return subject;
}
