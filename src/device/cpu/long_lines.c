/* Decides what becomes of a line that is too long for a lane of a tile: either one pass folds it,
 * or each digit of its length has a pass. */
#include "device/cpu/plan.h"

#include "base/integers.h"

#include <math.h>

enum {
    /* Digits leave the vectors ragged if there are fewer neighbouring lines than this. */
    FEWEST_FOR_DIGITS = 8,
    /* Up to this many vectors of lines, narrower vectors are better than ragged digits. */
    FEW_VECTORS = 4
};

static bool fits_lanes(int vector_bytes, int scalar_bytes, int length) {
    const sf_cpu_vectors vectors = sf_cpu_vectors_of(vector_bytes, scalar_bytes);
    sf_line line;
    return sf_line_room(length) <= vectors.capacity ||
           !isinf(sf_cpu_line_choose(&vectors, length, length, length, &line));
}

/* Returns how many lines there are if one end has enough neighbours for digits, and otherwise 0.
 * Digits read whole vectors of those, where a fold would fetch each line alone. */
static int64_t count_strided_lines(const sf_cpu_vectors *vectors, const sf_task *task) {
    const int64_t fewest = sf_max(vectors->lanes, FEWEST_FOR_DIGITS);
    const bool chunk_fills_lanes = task->length * 2 * vectors->bytes <= SF_CPU_LINE_BUDGET;
    for (int end = SF_LOAD; end <= SF_STORE && chunk_fills_lanes; end++) {
        const sf_layout *layout = &task->view[end].layout;
        const int64_t step = sf_abs(layout->stride[task->axis]) / sf_layout_grain(layout);
        const int64_t lines = sf_layout_count(layout, ~(1U << task->axis));
        if (step >= fewest && lines >= fewest) {
            return lines;
        }
    }
    return 0;
}

/* Returns as much of the pattern of a task's one pass as the choice of a fold depends on. */
static sf_pattern pattern_of(const sf_builder *builder, const sf_task *task) {
    const int64_t length = sf_task_line_length(task);
    const bool packed = sf_task_is_packed(task);
    sf_pattern pattern = sf_builder_start_pass(builder, task->axis, length).recipe.pattern;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_layout *layout = &task->view[end].layout;
        pattern.end[end].interleaved = !layout->imaginary && (task->real_end < 0 || packed);
        pattern.end[end].contiguous = layout->stride[task->axis] == layout->width;
    }
    pattern.end[SF_STORE].form = packed ? SF_PACKED : SF_COMPLEX;
    if (task->real_end >= 0 && !packed) {
        pattern.end[!task->real_end].points = (int)(length / 2 + 1);
    }
    return pattern;
}

/* A fold that convolves the whole line takes two or three times as long as digits that convolve
 * only one factor, if the others fill two vectors. Past the caches it also takes a third longer
 * than digits that convolve it all, unless it packs a real row. Digits are slow to reach strided
 * points, and their tiles can outweigh a fold where workspace is short. */
static bool digits_beat_fold(const sf_builder *builder, const sf_task *task,
                             const sf_pattern *pattern, const sf_cpu_recipe *recipe) {
    const bool is_plain = sf_problem_is_plain(builder->problem);
    if (recipe->fold.method != SF_BLUESTEIN || builder->line_budget < SF_CPU_LINE_BUDGET ||
        !(is_plain || builder->problem->kind[task->axis]) || !pattern->end[SF_LOAD].contiguous ||
        !pattern->end[SF_STORE].contiguous) {
        return false;
    }
    const sf_digits digits = sf_digits_choose(builder->target, pattern->scalar_bytes, task->length);
    return (digits.count > 0 && task->length / digits.length[0] >= 2 * recipe->lanes) ||
           (is_plain && !sf_task_is_packed(task) &&
            (int64_t)recipe->fold.padded * pattern->scalar_bytes >= SF_CPU_THIRD_CACHE);
}

bool sf_cpu_is_long_axis(const sf_builder *builder, const sf_task *task) {
    const int64_t length = sf_task_line_length(task);
    const int scalar_bytes = builder->problem->scalar_bytes;
    const sf_cpu_vectors vectors = sf_cpu_vectors_of(builder->target->vector_bytes, scalar_bytes);
    if (length > INT32_MAX) {
        return true;
    }
    if (fits_lanes(vectors.bytes, scalar_bytes, (int)length)) {
        return false;
    }
    const int64_t strided = count_strided_lines(&vectors, task);
    if (strided > 0) {
        const bool ragged =
            strided % vectors.lanes != 0 && strided < (int64_t)FEW_VECTORS * vectors.lanes;
        return !(ragged && vectors.bytes > 32 && fits_lanes(32, scalar_bytes, (int)length));
    }
    const sf_pattern pattern = pattern_of(builder, task);
    sf_cpu_recipe recipe;
    return isinf(sf_cpu_fold_choose(&vectors, &pattern, INFINITY, &recipe)) ||
           digits_beat_fold(builder, task, &pattern, &recipe);
}
