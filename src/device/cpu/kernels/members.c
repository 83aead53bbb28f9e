/* Small members, one in each lane. A group of them is transposed into an image in which the member
 * is the fastest axis. The passes run on images, where every line has a vector of neighbours, and
 * the last image is transposed back. */
#include "base/integers.h"
#include "device/cpu/kernels/stages.h"

/* Between `count` members at `data` and an image, `grain` scalars at a time. If the members are
 * fewer than the image holds, the last is repeated. */
SF_INLINE void move_image(const sf_cpu_image *given, int group, char *data, int count, char *image,
                          int grain, bool storing) {
    const sf_cpu_image side = *given;
    const int size = SF_LANES / grain;
    const int64_t pitch = (int64_t)group * grain * (int64_t)sizeof(scalar);
    for (int member = 0; member < count || (!storing && member < group); member += size) {
        char *start[SF_LANES];
        SF_UNROLL
        for (int i = 0; i < size; i++) {
            start[i] = data + sf_min(member + i, count - 1) * side.stride;
        }
        for (int next = 0; next < side.scalars; next += SF_LANES) {
            const int64_t offset = sf_min(next, side.scalars - SF_LANES) * (int64_t)sizeof(scalar);
            char *column = image + offset * group + member * grain * (int64_t)sizeof(scalar);
            lanes square[SF_LANES];
            SF_UNROLL
            for (int i = 0; i < size; i++) {
                square[i] = load_lanes(storing ? column + i * pitch : start[i] + offset);
            }
            grain == 1 ? transpose(square) : transpose_numbers(square);
            SF_UNROLL
            for (int i = 0; i < size; i++) {
                store_lanes(storing ? start[i] + offset : column + i * pitch, square[i]);
            }
        }
    }
}

static void load_image(const sf_cpu_image *side, int group, char *data, int count, char *memory) {
    side->grain == 1 ? move_image(side, group, data, count, memory + side->at, 1, false)
                     : move_image(side, group, data, count, memory + side->at, 2, false);
}

static void store_image(const sf_cpu_image *side, int group, char *data, int count, char *memory) {
    side->grain == 1 ? move_image(side, group, data, count, memory + side->at, 1, true)
                     : move_image(side, group, data, count, memory + side->at, 2, true);
}

typedef struct {
    sf_pattern pattern;
    sf_arguments arguments;
    sf_cpu_job job;
} pass_on_images;

/* Every distance grows by the size of the group, which becomes the fastest loop. */
static void describe(const sf_cpu_job *job, char *memory, pass_on_images *made) {
    const sf_cpu_members *members = &job->recipe->members;
    const int64_t group = members->group;
    sf_arguments *arguments = &made->arguments;
    *made = (pass_on_images){*job->pattern, *job->arguments, *job};
    made->job.pattern = &made->pattern;
    made->job.arguments = arguments;
    made->job.prefetches = false;
    sf_loop_arguments *loop = arguments->loop;
    *loop = (sf_loop_arguments){.length = group};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        sf_port_arguments *port = &arguments->port[end];
        port->data = memory + members->image[end].at;
        port->stride *= group;
        port->partner *= group;
        port->imaginary *= members->image[end].grain == 1 ? group : 1;
        loop->stride[end] = members->image[end].grain * (int64_t)sizeof(scalar);
        made->pattern.end[end].across = true;
        made->pattern.end[end].contiguous = false;
    }
    arguments->line_count = group;
    for (int d = 0; d < members->loops; d++) {
        const sf_loop_arguments *inner = &job->arguments->loop[d];
        const sf_loop_arguments next = {inner->length, .stride = {inner->stride[SF_LOAD] * group,
                                                                  inner->stride[SF_STORE] * group}};
        if (d == job->arguments->paired_loop) {
            *++loop = next;
            arguments->paired_loop = (int)(loop - arguments->loop);
        } else if (d == 0 && next.stride[SF_LOAD] == group * loop->stride[SF_LOAD] &&
                   next.stride[SF_STORE] == group * loop->stride[SF_STORE]) {
            loop->length *= next.length;
        } else if (next.length > 1) {
            *++loop = next;
        }
        arguments->line_count *= next.length;
    }
    arguments->loop_count = (int)(loop - arguments->loop) + 1;
}

sf_cpu_kernel SF_NAME(run_members);

/* `job` is the first of as many as there are passes. `first` and `end` count members. */
void SF_NAME(run_members)(const sf_cpu_job *job, int64_t first, int64_t end, char *memory) {
    const int count = job->recipe->members.passes;
    const int group = job->recipe->members.group;
    const sf_cpu_job *last = job + count - 1;
    const sf_cpu_image *input = &job->recipe->members.image[SF_LOAD];
    const sf_cpu_image *output = &last->recipe->members.image[SF_STORE];
    pass_on_images passes[SF_MAX_CHAIN];
    int64_t work = 0;
    for (int i = 0; i < count; i++) {
        describe(job + i, memory, &passes[i]);
        work += work_of(&job[i].recipe->line[0]) * passes[i].arguments.line_count / SF_LANES;
    }
    if (output->padded) {
        memset(memory + output->at, 0, (size_t)output->scalars * (size_t)group * sizeof(scalar));
    }
    lookahead ahead = look_at_upcoming(job, work * (end - first) / group);
    for (; first < end; first += group) {
        const int present = (int)sf_min(group, end - first);
        char *from = job->arguments->port[SF_LOAD].data + first * input->stride;
        char *to = last->arguments->port[SF_STORE].data + first * output->stride;
        const int64_t bytes[2] = {group * input->stride, group * output->stride};
        if (job->prefetches) {
            look_ahead(&ahead, (region){(uintptr_t)from + (uintptr_t)bytes[0], 0, bytes[0], 1},
                       (region){(uintptr_t)to + (uintptr_t)bytes[1], 0, bytes[1], to != from},
                       work);
        }
        load_image(input, group, from, present, memory);
        for (int i = 0; i < count; i++) {
            transform_lanes(&passes[i].job, 0, passes[i].arguments.line_count,
                            memory + job->recipe->members.tile_at, &ahead);
        }
        store_image(output, group, to, present, memory);
    }
}
