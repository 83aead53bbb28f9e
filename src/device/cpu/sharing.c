/* Cuts a pass's lines, or a chain's groups, into shares that threads take one after another. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "base/pool.h"

enum {
    /* The fewest points that a thread takes at a time: few enough to share a pass evenly, and
     * enough that threads rarely meet in a cache line or at the counter. */
    SHARE_POINTS = 1 << 13,
    /* For each thread, in a large pass. Nothing is fetched ahead for the first tile of a share. */
    SHARES = 16
};

typedef struct {
    sf_cpu_job job[SF_MAX_CHAIN];
    int64_t count;         /* of lines, members or groups */
    int64_t share, shares; /* the last takes what is left over */
    const sf_chain_arguments *chain;
    const sf_step *steps; /* the chain's passes */
    int passes;
} sharing;

static sf_cpu_job job_of(const sf_cpu_job *common, const sf_pass *pass,
                         const sf_arguments *arguments) {
    sf_cpu_job job = *common;
    job.pattern = &pass->recipe.pattern;
    job.recipe = sf_cpu_recipe_of(pass);
    job.arguments = arguments;
    job.prefetches = job.recipe->prefetches;
    return job;
}

static int64_t end_of_share(const sharing *all, int64_t index) {
    return index + 1 < all->shares ? (index + 1) * all->share : all->count;
}

/* A share is a multiple of `grain`, and at least `least`. */
static void share_out(sharing *all, int threads, int64_t least, int64_t grain, sf_loop_body *body) {
    all->share = threads == 1
                     ? all->count
                     : sf_round_up(sf_max(least, all->count / ((int64_t)SHARES * threads)), grain);
    all->shares = sf_max(1, (all->count + all->share / 2) / all->share);
    sf_parallel_for(all->shares, threads, body, all);
}

static void run_lines(void *context, int64_t index, int worker) {
    const sharing *all = context;
    sf_cpu_run(all->job, index * all->share, end_of_share(all, index),
               all->job->tiles + worker * all->job->tile_bytes);
}

/* A share has whole runs of the fastest loop if there are enough, so that no vector is cut short. A
 * buffer must hold the same lines for any number of threads, since the kernel rounds otherwise in a
 * vector that is not full. */
static int64_t grain_of(const sf_cpu_job *job) {
    const sf_cpu_recipe *recipe = job->recipe;
    const sf_arguments *arguments = job->arguments;
    if (recipe->buffer.lines > 0) {
        return recipe->buffer.lines;
    }
    if (recipe->kernel == SF_CPU_FOLDED || recipe->kernel == SF_CPU_MEMBERS) {
        return recipe->kernel == SF_CPU_MEMBERS ? recipe->members.group : 1;
    }
    const int64_t run = arguments->loop_count > 1 ? arguments->loop[0].length : INT64_MAX;
    return run <= arguments->line_count / (4 * (int64_t)job->threads)
               ? run
               : (int64_t)recipe->lanes *
                     (recipe->kernel == SF_CPU_LANES ? recipe->line[0].width : 1);
}

static surefft_status run_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    const sf_cpu_job *common = context;
    const sf_cpu_job job = job_of(common, pass, arguments);
    if (common->threads == 1 || sf_cpu_recipe_of(pass)->fold.team) {
        sf_cpu_run(&job, 0, arguments->line_count, common->tiles);
    } else {
        sharing all = {{job}, .count = arguments->line_count};
        share_out(&all, common->threads, sf_divide_up(SHARE_POINTS, job.pattern->length),
                  grain_of(&job), run_lines);
    }
    return SUREFFT_OK;
}

/* Makes `arguments` those of one group, in a thread's own slot. */
static void aim(const sharing *all, int pass, int64_t group, int slot, sf_arguments *arguments) {
    const sf_chain_arguments *chain = all->chain;
    const sf_link_arguments *link = &chain->link[pass];
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        arguments->port[end].gate = all->job[pass].arguments->port[end].gate;
        sf_chain_move_gate(&all->steps[pass].pass, end, group * chain->group_units,
                           &arguments->port[end]);
        arguments->port[end].data = all->job[pass].arguments->port[end].data +
                                    (link->slotted[end] ? slot : group) * link->stride[end];
    }
    arguments->line_count = (int64_t)link->unit_lines *
                            (group + 1 < chain->groups ? chain->group_units : chain->last_units);
}

/* Each pass fetches a slice of the next group's input and output. */
static void fetch_ahead(const sharing *all, int pass, int64_t group, sf_cpu_job *job) {
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const int outer = end == SF_LOAD ? 0 : all->passes - 1;
        const int64_t stride = all->chain->link[outer].stride[end];
        const int64_t slice = sf_max(stride, 0) / all->passes;
        job->upcoming[end].begin = (uintptr_t)all->job[outer].arguments->port[end].data +
                                   (uintptr_t)(group * stride + pass * slice);
        job->upcoming[end].bytes = slice;
    }
    if (job->upcoming[SF_STORE].begin == job->upcoming[SF_LOAD].begin) {
        job->upcoming[SF_STORE].bytes = 0;
    }
}

/* Where the cache has room for two groups, the next arrives during all the passes of this one. */
static void run_groups(void *context, int64_t index, int worker) {
    const sharing *all = context;
    const int64_t first = index * all->share;
    const int64_t end = end_of_share(all, index);
    const int64_t widest = sf_max(all->chain->link[0].stride[SF_LOAD],
                                  all->chain->link[all->passes - 1].stride[SF_STORE]);
    const bool fetches = all->job->prefetches && widest <= SF_CPU_SECOND_CACHE;
    sf_arguments arguments[SF_MAX_CHAIN];
    for (int pass = 0; pass < all->passes; pass++) {
        arguments[pass] = *all->job[pass].arguments;
    }
    for (int64_t group = first; group < end; group++) {
        for (int pass = 0; pass < all->passes; pass++) {
            aim(all, pass, group, worker, &arguments[pass]);
            sf_cpu_job job = all->job[pass];
            job.arguments = &arguments[pass];
            job.prefetches &= !fetches || group == first;
            if (fetches && !job.prefetches && group + 1 < end) {
                fetch_ahead(all, pass, group + 1, &job);
            }
            sf_cpu_run(&job, 0, arguments[pass].line_count,
                       all->job->tiles + worker * all->job->tile_bytes);
        }
    }
}

static surefft_status run_chain(void *context, const sf_step *step, sf_chain_run *run) {
    const sf_cpu_job *common = context;
    const int64_t groups = run->chain.groups;
    sharing all = {
        .count = groups, .chain = &run->chain, .steps = step + 1, .passes = step->chain.count};
    for (int pass = 0; pass < all.passes; pass++) {
        all.job[pass] = job_of(common, &step[1 + pass].pass, &run->pass[pass]);
    }
    const sf_cpu_recipe *recipe = sf_cpu_recipe_of(&step[1].pass);
    const int64_t points = run->pass->line_count * step[1].pass.recipe.pattern.length;
    if (recipe->members.passes > 1) {
        share_out(&all, common->threads, sf_divide_up(SHARE_POINTS, points), recipe->members.group,
                  run_lines);
        return SUREFFT_OK;
    }
    /* Where a few large groups would leave threads idle, the last are shared pass by pass. */
    if (groups < 8 * (int64_t)common->threads && points >= 4 * (int64_t)SHARE_POINTS) {
        all.count -= groups % common->threads;
    }
    if (all.count > 0) {
        share_out(&all, common->threads, 1, 1, run_groups);
    }
    for (int64_t group = all.count; group < groups; group++) {
        for (int pass = 0; pass < all.passes; pass++) {
            sf_arguments arguments = run->pass[pass];
            aim(&all, pass, group, 0, &arguments);
            (void)run_pass(context, &step[1 + pass].pass, &arguments);
        }
    }
    return SUREFFT_OK;
}

const sf_runner sf_cpu_runner = {run_pass, run_chain};
