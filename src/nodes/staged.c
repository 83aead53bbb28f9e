/* A short-time or a chirp z-transform with a side that is planar or has a callback. Their kernels
 * take only plain arrays, and frames that overlap would give a callback its samples several times.
 * So such a side is *staged*: a child copies a chunk of its members between it and scratch, and
 * another child transforms them there. */
#include "nodes/parent.h"

/* The children for chunks of one size. */
typedef struct {
    sf_node *transform;
    sf_node *copy[2]; /* by side; NULL if that side is not staged */
} children;

typedef struct {
    sf_parent parent;
    sf_chunk members;
    /* A callback sees each element once, so the last chunk along an axis is not moved back to
     * overlap the one before it. It is shorter, and has children of its own. */
    children full, shorter;
    int64_t offset[2]; /* of each staged side in scratch */
} staged_node;

static int64_t staged_bytes(const sf_problem *problem, surefft_side side, int64_t members) {
    const sf_layout *layout = &problem->side[side];
    const int64_t scalars = sf_layout_count(layout, problem->transformed) * layout->width;
    return sf_side_needs_staging(problem, side) ? members * scalars * problem->scalar_bytes : 0;
}

/* Makes a side a packed array in scratch. Its strides then follow from its lengths. */
static void move_to_scratch(sf_problem *problem, surefft_side side) {
    problem->storage[side] = SF_AS_COMPUTED;
    problem->side[side].imaginary = 0;
    problem->strided[side] = problem->overlaps[side] = false;
}

/* The copy's signal is the caller's side, so its forward direction loads and its inverse stores. */
static surefft_status add_copy(sf_parent *parent, const sf_problem *chunk, surefft_side side,
                               sf_node **child) {
    sf_problem copy = sf_problem_select_copy(chunk, side);
    copy.strided[SUREFFT_SIGNAL] = true;
    move_to_scratch(&copy, SUREFFT_SPECTRUM);
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        copy.runs[chunk->reads[direction] == side ? SF_FORWARD : SF_INVERSE] =
            chunk->runs[direction];
    }
    return sf_parent_add_child(
        parent, copy, side == SUREFFT_SIGNAL ? "copying the signal" : "copying the spectrum",
        child);
}

static surefft_status add_children(sf_parent *parent, const sf_box *members, children *own) {
    sf_problem chunk = parent->local.problem;
    sf_problem_cut(&chunk, members);
    sf_problem transform = chunk;
    transform.in_place = false;
    transform.callback[SF_LOAD] = transform.callback[SF_STORE] = (sf_callback){0};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        transform.strided[side] = true;
        if (sf_side_needs_staging(&chunk, side)) {
            move_to_scratch(&transform, side);
            SF_TRY(add_copy(parent, &chunk, side, &own->copy[side]));
        }
    }
    return sf_parent_add_child(parent, transform, "the transform", &own->transform);
}

static surefft_status plan(sf_parent *parent) {
    staged_node *node = (staged_node *)parent;
    const sf_problem *problem = &parent->local.problem;
    /* cuFFT's offsets count from the start of the array, which a chunk would move. */
    const bool whole = sf_side_is_unchecked(problem, SUREFFT_SIGNAL) ||
                       sf_side_is_unchecked(problem, SUREFFT_SPECTRUM);
    const int64_t member_bytes =
        staged_bytes(problem, SUREFFT_SIGNAL, 1) + staged_bytes(problem, SUREFFT_SPECTRUM, 1);
    const int64_t most = whole ? SF_MAX_BYTES : parent->budget / sf_max(member_bytes, 1);
    node->members = sf_chunk_choose(problem, most);
    parent->own_scratch_bytes = 0;
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        node->offset[side] = parent->own_scratch_bytes;
        parent->own_scratch_bytes +=
            sf_round_up(staged_bytes(problem, side, node->members.count), SF_ALIGNMENT);
    }
    SF_TRY(add_children(parent, &node->members.box, &node->full));
    for (int axis = 0; axis < problem->rank; axis++) {
        sf_box rest = node->members.box;
        rest.length[axis] = problem->length[axis] % rest.length[axis];
        if (rest.length[axis] > 0) {
            return add_children(parent, &rest, &node->shorter);
        }
    }
    return SUREFFT_OK;
}

static surefft_status take_chunk(const sf_parent_run *run) {
    const staged_node *node = (const staged_node *)run->parent;
    const sf_problem *problem = &node->parent.local.problem;
    const children *own = run->is_shorter ? &node->shorter : &node->full;
    const sf_direction direction = run->run->direction;
    const surefft_side input = problem->reads[direction];
    const surefft_side output = problem->writes[direction];
    const sf_region *given = run->run->side;
    char *zero[SF_SIDES] = {0};
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        zero[side] = own->copy[side] ? run->scratch + node->offset[side] : given[side].zero;
    }
    if (own->copy[input]) {
        char *const ends[SF_SIDES] = {given[input].zero, zero[input]};
        SF_TRY(sf_parent_run_child(run, own->copy[input], SF_FORWARD, ends));
    }
    SF_TRY(sf_parent_run_child(run, own->transform, direction, zero));
    char *const ends[SF_SIDES] = {given[output].zero, zero[output]};
    return own->copy[output] ? sf_parent_run_child(run, own->copy[output], SF_INVERSE, ends)
                             : SUREFFT_OK;
}

static surefft_status queue(const sf_parent_run *run) {
    return sf_parent_take_chunks(run, &((const staged_node *)run->parent)->members, take_chunk);
}

const sf_parent_kind sf_staged_kind = {.title = "a transform through staging",
                                       .bytes = sizeof(staged_node),
                                       .plan = plan,
                                       .queue = queue,
                                       .shortens_last_chunk = true};
