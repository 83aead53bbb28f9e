/* The short-time transform. Its children transform frames, and its kernel (kernels/frames.h) moves
 * them between the signal and scratch, a *chunk* of members and frames at a time.
 *
 * Going forward, the frames that lie within the signal are transformed where they lie, and only
 * those at its two *edges* are cut. Coming back, each chunk is transformed into scratch and added
 * up. Neighbouring chunks share the frames that overlap their border. The last one is moved back to
 * end with the array. */
#include "nodes/kernels/frames.h"

#include "nodes/parent.h"

#include <math.h>
#include <string.h>

_Static_assert((int)SF_PAD_ODD == (int)SUREFFT_PAD_ODD, "the kernel agrees with the header");

/* A sample whose squared weights add up to less than this part of the largest one cannot be
 * recovered. PyTorch draws the line at the same place. */
static const double least_weight = 1e-11;

/* The chunks and the children of one direction. */
typedef struct {
    sf_chunk members;
    int64_t frames; /* of a chunk; 0 going forward if only the edges go through scratch */
    int64_t edge;   /* the frames at each edge that have a place of their own in scratch, or 0 */
    sf_node *chunk_child, *edge_child;
    sf_node *middle_child; /* for the frames between the edges, going forward */
} schedule;

typedef struct {
    sf_parent parent;
    schedule schedule[2];
    sf_frames_job job;   /* with all that is the same in every run */
    int64_t gain_offset; /* among the tables, which start with the window */
} frames_node;

static int64_t count_frames(const sf_problem *problem) {
    return problem->length[problem->time_axis - 1];
}

/* Whether a direction divides by the window's overlapping squares. */
static bool has_gains(const sf_problem *problem, sf_direction direction) {
    return direction == (problem->is_adjoint ? SF_FORWARD : SF_INVERSE);
}

/* The most frames that reach beyond either end of the signal. */
static int64_t count_edge_frames(const sf_frames_job *job, int64_t frames) {
    const int64_t room = job->before + job->samples - job->frame;
    const int64_t inside = room < 0 ? 0 : room / job->hop + 1;
    return sf_min(frames, sf_max(sf_divide_up(job->before, job->hop), frames - inside));
}

/* The transform of that many frames of some members, between the spectrum and packed frames. */
static sf_problem describe_child(const sf_problem *whole, sf_direction direction,
                                 const sf_box *members, int64_t frames) {
    const int axis = whole->time_axis;
    sf_problem child = sf_problem_select_whole(whole);
    sf_problem_cut(&child, members);
    child.frame = 0;
    child.transformed = 1U << axis;
    child.runs[direction] = child.strided[SUREFFT_SPECTRUM] = true;
    child.length[axis - 1] = child.side[SUREFFT_SIGNAL].length[axis - 1] =
        child.side[SUREFFT_SPECTRUM].length[axis - 1] = frames;
    child.side[SUREFFT_SIGNAL].length[axis] = whole->frame;
    child.storage[SUREFFT_SIGNAL] = SF_AS_COMPUTED;
    if (direction == SF_INVERSE || whole->is_adjoint) {
        child.window[axis] = SUREFFT_NO_WINDOW;
        child.window_values[axis] = NULL;
    }
    return child;
}

static surefft_status add_packed_child(sf_parent *parent, sf_direction direction,
                                       const sf_box *members, int64_t frames, const char *role,
                                       sf_node **node) {
    const int axis = parent->local.problem.time_axis;
    sf_problem child = describe_child(&parent->local.problem, direction, members, frames);
    sf_layout order = {.rank = child.rank};
    for (int other = 0; other < child.rank; other++) {
        order.stride[other] = other == axis ? 1 : other == axis - 1 ? 2 : 3;
    }
    sf_layout_pack_like(&child.side[SUREFFT_SIGNAL], &order);
    child.strided[SUREFFT_SIGNAL] = true;
    return frames > 0 ? sf_parent_add_child(parent, child, role, node) : SUREFFT_OK;
}

static surefft_status add_middle_child(sf_parent *parent, schedule *own) {
    const sf_problem *whole = &parent->local.problem;
    const sf_box all = sf_problem_members(whole);
    sf_problem child = describe_child(whole, SF_FORWARD, &all, count_frames(whole) - 2 * own->edge);
    sf_layout *signal = &child.side[SUREFFT_SIGNAL];
    signal->stride[whole->time_axis - 1] =
        child.length[whole->time_axis - 1] > 1 ? whole->hop * signal->stride[whole->time_axis] : 0;
    child.strided[SUREFFT_SIGNAL] = child.overlaps[SUREFFT_SIGNAL] = true;
    child.storage[SUREFFT_SIGNAL] = whole->storage[SUREFFT_SIGNAL];
    return sf_parent_add_child(parent, child, "the frames within the signal", &own->middle_child);
}

/* Chooses the frames of a chunk and of the edges, given how many scratch should hold. */
static void choose_frames(const frames_node *node, sf_direction direction, int64_t most,
                          schedule *own) {
    const sf_problem *problem = &node->parent.local.problem;
    const sf_frames_job *job = &node->job;
    const int64_t frames = count_frames(problem);
    const int64_t edge = count_edge_frames(job, frames);
    if (direction == SF_FORWARD) {
        /* Frames that fill only a small part of scratch are all cut, since that saves launches. */
        enum {
            SMALL_PART = 8
        };
        const int64_t all = sf_product(
            frames, sf_layout_count(&problem->side[SUREFFT_SPECTRUM], ~problem->transformed));
        const bool few = edge > 0 && all <= most / SMALL_PART;
        const bool cuts_all =
            few || problem->is_adjoint || problem->in_place || 2 * edge >= frames || edge > most;
        own->frames = cuts_all ? sf_even_piece(frames, most) : 0;
        own->edge = cuts_all ? 0 : edge;
        return;
    }
    const int64_t shared = job->overlap - 1;
    own->frames =
        frames <= sf_max(most, 2 * job->overlap)
            ? frames
            : shared + sf_even_piece(frames - shared, sf_max(most, 2 * job->overlap) - shared);
    const bool folds = problem->is_adjoint && job->padding != SF_PAD_ZEROS;
    own->edge = folds && own->frames < frames ? edge : 0;
}

static surefft_status plan_direction(frames_node *node, sf_direction direction) {
    sf_parent *parent = &node->parent;
    const sf_problem *problem = &parent->local.problem;
    const int64_t frame_bytes = node->job.frame * node->job.width * problem->scalar_bytes;
    const int64_t most = problem->in_place ? SF_MAX_BYTES : parent->budget / frame_bytes;
    schedule *own = &node->schedule[direction];
    *own = (schedule){0};
    choose_frames(node, direction, most, own);
    const int64_t held = own->frames + 2 * own->edge;
    own->members = sf_chunk_choose(problem, most / sf_max(held, 1));
    parent->own_scratch_bytes =
        sf_max(parent->own_scratch_bytes,
               sf_round_up(own->members.count * held * frame_bytes, SF_ALIGNMENT));
    SF_TRY(
        add_packed_child(parent, direction, &own->members.box, own->frames,
                         direction == SF_FORWARD ? "frames that are cut" : "frames that are added",
                         &own->chunk_child));
    SF_TRY(add_packed_child(parent, direction, &own->members.box, own->edge,
                            "the frames at an edge", &own->edge_child));
    return own->frames == 0 ? add_middle_child(parent, own) : SUREFFT_OK;
}

static surefft_status plan(sf_parent *parent) {
    frames_node *node = (frames_node *)parent;
    const sf_problem *problem = &parent->local.problem;
    const sf_layout *signal = &problem->side[SUREFFT_SIGNAL];
    const int64_t overlap = sf_divide_up(problem->frame, problem->hop);
    const int64_t distinct = sf_min(count_frames(problem), overlap);
    const bool divides = problem->runs[problem->is_adjoint ? SF_FORWARD : SF_INVERSE];
    node->job = (sf_frames_job){
        .scalar_bytes = problem->scalar_bytes,
        .width = signal->width,
        .storage = problem->storage[SUREFFT_SIGNAL],
        .padding = problem->padding == SUREFFT_PAD_NONE ? SF_PAD_ZEROS : (int)problem->padding,
        .samples = signal->length[problem->time_axis],
        .frame = problem->frame,
        .hop = problem->hop,
        .before = sf_problem_before(problem),
        .overlap = overlap,
        .stride = signal->stride[problem->time_axis],
        .gain_count = divides ? (distinct - 1) * problem->hop + problem->frame : 0,
        .skipped = count_frames(problem) - distinct,
    };
    node->gain_offset = sf_round_up(problem->frame * (int64_t)sizeof(double), SF_ALIGNMENT);
    parent->own_table_bytes =
        node->gain_offset +
        sf_round_up(node->job.gain_count * (int64_t)sizeof(double), SF_ALIGNMENT);
    parent->own_scratch_bytes = 0;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        SF_TRY(problem->runs[direction] ? plan_direction(node, direction) : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

/* Refuses a window and a hop that lose a sample which lies before the end of the last frame. */
static surefft_status check_gains(const sf_frames_job *job, int64_t frames) {
    const int64_t end = sf_min(job->before + job->samples, (frames - 1) * job->hop + job->frame);
    for (int64_t place = job->before; place < end; place++) {
        if (sf_gain_at(job, sf_divide(place, job->hop)) == 0) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "frames of %lld samples every %lld cannot be inverted with this window, "
                           "since sample %lld gets no weight in any of them; use %s, or plan the "
                           "forward transform alone",
                           job->frame, job->hop, place - job->before,
                           place == 0 ? "padding or a window that does not start at 0"
                                      : "a shorter hop or another window");
        }
        /* One whole hop of the middle stands for all of it. */
        const int64_t checked = sf_max(job->before, (job->overlap - 1) * job->hop) + job->hop;
        place = place == checked ? sf_max(place, sf_min(end, frames * job->hop) - 1) : place;
    }
    return SUREFFT_OK;
}

static void fill_gains(const sf_frames_job *job, const double *window, double *gains) {
    double largest = 0;
    memset(gains, 0, (size_t)job->gain_count * sizeof *gains);
    for (int64_t start = 0; start + job->frame <= job->gain_count; start += job->hop) {
        for (int64_t j = 0; j < job->frame; j++) {
            gains[start + j] += window[j] * window[j];
            largest = fmax(largest, window[j] * window[j]);
        }
    }
    for (int64_t place = 0; place < job->gain_count; place++) {
        gains[place] = gains[place] > least_weight * largest ? 1 / gains[place] : 0;
    }
}

static surefft_status fill(const sf_parent *parent, char *tables) {
    const frames_node *node = (const frames_node *)parent;
    sf_frames_job job = node->job;
    double *window = NULL;
    const surefft_status status = sf_parent_find_window(parent, job.frame, &window);
    if (status == SUREFFT_OK) {
        memcpy(tables, window, (size_t)job.frame * sizeof *window);
        fill_gains(&job, window, (double *)(tables + node->gain_offset));
    }
    free(window);
    job.gains = (const double *)(tables + node->gain_offset);
    return status || job.gain_count == 0 ? status
                                         : check_gains(&job, count_frames(&parent->local.problem));
}

__attribute__((flatten)) static void take_block(void *job, int64_t block, int worker) {
    (void)worker;
    const sf_frames_job own = *(const sf_frames_job *)job; /* which no store can then change */
    sf_frames_block(&own, block, 0, 1);
}

/* A run's work on one chunk of members. */
typedef struct {
    const sf_parent_run *run;
    const schedule *schedule;
    sf_frames_job job;
} chunk;

static surefft_status run_kernel(chunk *own, int64_t first, int64_t count) {
    own->job.first = first;
    own->job.count = count;
    return sf_parent_run_kernel(own->run, own->schedule->members.count, count, &own->job);
}

/* Transforms frames between `samples` and the spectrum, from frame `first` on. */
static surefft_status transform(const sf_parent_run *run, sf_node *child, char *samples,
                                int64_t first) {
    const sf_problem *problem = &run->parent->local.problem;
    char *bins = run->run->side[SUREFFT_SPECTRUM].zero +
                 first * sf_side_step(problem, SUREFFT_SPECTRUM, problem->time_axis - 1);
    return sf_parent_run_child(run, child, run->run->direction, (char *[SF_SIDES]){samples, bins});
}

static surefft_status cut(chunk *own, sf_node *child, int64_t first, int64_t count) {
    own->job.held[0] = (sf_held_frames){own->run->scratch, first, count};
    SF_TRY(run_kernel(own, 0, count * own->job.frame));
    return transform(own->run, child, own->run->scratch, first);
}

static surefft_status go_forward(chunk *own, int64_t frames) {
    const schedule *sizes = own->schedule;
    for (int side = 0; side < 2 && sizes->edge > 0; side++) {
        SF_TRY(cut(own, sizes->edge_child, side * (frames - sizes->edge), sizes->edge));
    }
    for (int64_t first = 0; first < frames && sizes->frames > 0; first += sizes->frames) {
        SF_TRY(cut(own, sizes->chunk_child, sf_min(first, frames - sizes->frames), sizes->frames));
    }
    return SUREFFT_OK;
}

static surefft_status come_back(chunk *own, int64_t frames) {
    const schedule *sizes = own->schedule;
    sf_frames_job *job = &own->job;
    const int64_t frame_bytes = sizes->members.count * job->frame * job->width * job->scalar_bytes;
    job->held[0] = job->held[1] = job->held[2] =
        (sf_held_frames){own->run->scratch, 0, sizes->frames};
    for (int side = 0; side < 2 && sizes->edge > 0; side++) {
        sf_held_frames *edge = &job->held[1 + side];
        *edge =
            (sf_held_frames){own->run->scratch + (sizes->frames + side * sizes->edge) * frame_bytes,
                             side * (frames - sizes->edge), sizes->edge};
        SF_TRY(transform(own->run, sizes->edge_child, edge->data, edge->first));
    }
    for (int64_t done = 0, first = 0; done < job->samples;
         first += sizes->frames - (job->overlap - 1)) {
        first = job->held[0].first = sf_min(first, frames - sizes->frames);
        const int64_t next = first + sizes->frames;
        const int64_t end =
            next == frames ? job->samples : sf_min(job->samples, next * job->hop - job->before);
        SF_TRY(transform(own->run, sizes->chunk_child, own->run->scratch, first));
        SF_TRY(run_kernel(own, done, end - done));
        done = end;
    }
    return SUREFFT_OK;
}

static surefft_status take_chunk(const sf_parent_run *run) {
    const frames_node *node = (const frames_node *)run->parent;
    const sf_problem *problem = &node->parent.local.problem;
    const sf_direction direction = run->run->direction;
    const bool divides = has_gains(problem, direction);
    chunk own = {run, &node->schedule[direction], node->job};
    sf_frames_job *job = &own.job;
    job->adds = direction == SF_INVERSE;
    job->signal = run->run->side[SUREFFT_SIGNAL].zero;
    job->members = sf_chunk_members(problem, &own.schedule->members, SUREFFT_SIGNAL);
    job->padding = divides ? SF_PAD_ZEROS : job->padding;
    job->window = divides || job->adds ? (const double *)run->tables : NULL;
    job->gains = divides ? (const double *)(run->tables + node->gain_offset) : NULL;
    return (job->adds ? come_back : go_forward)(&own, count_frames(problem));
}

static surefft_status queue(const sf_parent_run *run) {
    const frames_node *node = (const frames_node *)run->parent;
    const sf_problem *problem = &node->parent.local.problem;
    const schedule *own = &node->schedule[run->run->direction];
    if (own->middle_child) {
        const int64_t time = own->edge * node->job.hop - node->job.before;
        char *samples = run->run->side[SUREFFT_SIGNAL].zero +
                        time * sf_side_step(problem, SUREFFT_SIGNAL, problem->time_axis);
        SF_TRY(transform(run, own->middle_child, samples, own->edge));
    }
    return own->frames + own->edge > 0 ? sf_parent_take_chunks(run, &own->members, take_chunk)
                                       : SUREFFT_OK;
}

const sf_parent_kind sf_frames_kind = {.title = "a short-time transform",
                                       .bytes = sizeof(frames_node),
                                       .plan = plan,
                                       .fill = fill,
                                       .queue = queue,
                                       .kernel = "surefft_frames",
                                       .take_block = take_block};
