/* Sizes a mapped pass's buffer, and chooses the kernel that works on it. */
#include "device/cpu/buffer.h"

#include "device/cpu/choice.h"
#include "device/cpu/line.h"
#include "passes/tables.h"

static sf_cpu_buffer buffer_for(const sf_pattern *pattern, int64_t lines) {
    const int64_t point_bytes = 2 * (int64_t)pattern->scalar_bytes;
    int64_t points = 0;
    bool across = false;
    for (const sf_end *shape = pattern->end; shape < pattern->end + 2; shape++) {
        if (shape->map.on) {
            points =
                sf_max(points, (int64_t)shape->points * (shape->form == SF_TWO_SPECTRA ? 2 : 1));
            across |= shape->across;
        }
    }
    /* A short line would make short loops. */
    across |= points <= 16;
    /* Whole vectors of lines, and a few cache lines of a strided axis, if the cache has room. */
    int64_t count = across ? 256 / point_bytes : 16;
    while (count < SF_CPU_BUFFERED_LINES && count * points * point_bytes < SF_CPU_FIRST_CACHE / 2) {
        count *= 2;
    }
    while (count > 1 && count * points * point_bytes > SF_CPU_SECOND_CACHE) {
        count /= 2;
    }
    count = sf_min(count, lines);
    across &= count > 2;
    /* Lines that are a power of two apart would share the cache's sets. */
    const int64_t pitch = 2 * points + (!across && points % 64 == 0 ? 16 : 0);
    return (sf_cpu_buffer){
        .lines = (int)count,
        .across = across,
        .line_stride = across ? 2 : pitch,
        .point_stride = across ? 2 * count : 2,
        .bytes = sf_round_up(count * pitch * pattern->scalar_bytes, SF_ALIGNMENT),
    };
}

sf_pattern sf_cpu_buffered_pattern(const sf_pattern *pattern, const sf_cpu_buffer *buffer) {
    sf_pattern inner = *pattern;
    inner.filtered = false;
    for (sf_end *shape = inner.end; shape < inner.end + 2; shape++) {
        if (shape->map.on) {
            *shape = (sf_end){
                .form = shape->form < SF_PACKED ? SF_COMPLEX : shape->form,
                .points = shape->points,
                .indexed = shape->factors || shape->form == SF_MIRRORED,
                .factors = shape->factors,
                .interleaved = true,
                .contiguous = !buffer->across,
                .across = buffer->across,
            };
        }
    }
    return inner;
}

double sf_cpu_choose_with_buffer(const sf_target *target, sf_pass *pass, int64_t lines) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    if (!sf_pattern_is_mapped(pattern)) {
        return sf_cpu_choose(target, pass, lines);
    }
    const sf_cpu_buffer buffer = buffer_for(pattern, lines);
    sf_pass inner = *pass;
    inner.recipe.pattern = sf_cpu_buffered_pattern(pattern, &buffer);
    double copying = 0; /* in cycles, for each line */
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (pattern->end[end].map.on) {
            inner.port[end] = (sf_port){.stride = buffer.point_stride, .imaginary = 1};
            inner.loop[0].stride[end] = buffer.line_stride;
            copying += 2.0 * pattern->end[end].points;
        }
    }
    const double cost = sf_cpu_choose(target, &inner, buffer.lines) * (1 + pattern->filtered);
    *sf_cpu_recipe_of(pass) = *sf_cpu_recipe_of(&inner);
    sf_cpu_recipe_of(pass)->buffer = buffer;
    return (double)lines * (cost / buffer.lines + copying);
}
