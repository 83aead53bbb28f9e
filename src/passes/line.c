/* The geometry of a line in a tile. */
#include "passes/line.h"

int sf_line_span(const sf_line *line, int stage) {
    const bool splits = stage < line->split_count;
    int span = splits ? line->rough : 1;
    for (int later = stage + 1; later < (splits ? line->split_count : line->stage_count); later++) {
        span *= line->radix[later];
    }
    return span;
}

int sf_line_pitch(const sf_line *line, int stage) {
    int pitch = 1;
    for (int later = line->stage_count - 1; later > stage; later--) {
        pitch = pitch * line->radix[later] + line->gap[later - 1];
    }
    return pitch;
}

int sf_line_footprint(const sf_line *line) {
    return line->radix[0] * sf_line_pitch(line, 0) + sf_line_least_gap(line, -1);
}

int sf_line_place(const sf_line *line, int sub_line, int slot) {
    int place = 0;
    int pitch = 1;
    for (int stage = line->stage_count - 1; stage >= 0; stage--) {
        int *rest = stage < line->split_count ? &sub_line : &slot;
        const bool highest = stage == 0 || stage == line->split_count;
        place += (highest ? *rest : *rest % line->radix[stage]) * pitch;
        *rest /= line->radix[stage];
        pitch = pitch * line->radix[stage] + (stage > 0 ? line->gap[stage - 1] : 0);
    }
    return place;
}

int sf_line_reverse(const sf_line *line, int k) {
    int sub_line = 0;
    for (int stage = 0; stage < line->split_count; stage++) {
        sub_line = sub_line * line->radix[stage] + k % line->radix[stage];
        k /= line->radix[stage];
    }
    return sub_line;
}

int sf_line_rough_inputs(const sf_line *line) {
    return line->split_count == 0 ? line->inputs : line->rough;
}

int sf_line_rough_outputs(const sf_line *line) {
    return line->split_count == 0 ? line->outputs : line->rough;
}

long long sf_bluestein_least(long long inputs, long long outputs) {
    /* The filter has the lags from 1 - inputs to outputs - 1. It is even, so when those two are
     * opposite they can share a slot. */
    return inputs + outputs - (inputs == outputs ? 2 : 1);
}
