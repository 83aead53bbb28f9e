/* Decides whether units can be transposed whole, and lays out their images. */
#include "device/cpu/plan.h"

#include "base/integers.h"

#include <math.h>

enum {
    LARGEST_UNIT = 4096 /* scalars: a larger one has enough lines of its own to fill the lanes */
};

/* The factor on this kernel's cost with vectors of 64 bytes, as fitted on a Xeon. Few such vectors
 * fit the first-level cache, so starting each pass takes a larger share of the time. */
static const double wide_slowness = 1.2;

/* A lone pass's only loop counts the units. A chain's last loop counts lines within them too. */
static int loops_within(const sf_cpu_units *units, const sf_pass *pass) {
    return units->count > 1 ? pass->loop_count : 0;
}

/* What one end of a pass covers of a unit; no scalars, if its strides do not suit an image. */
static sf_cpu_image image_of(const sf_cpu_units *units, const sf_pass *pass, int end) {
    const sf_end *spec = &pass->recipe.pattern.end[end];
    const sf_port *port = &pass->port[end];
    const int64_t parts = spec->form == SF_REAL ? 1 : 2;
    const int64_t second = spec->interleaved ? port->partner : port->imaginary * (parts - 1);
    int64_t count = spec->points * (parts + 2 * (spec->form == SF_TWO_SPECTRA));
    int64_t extent = sf_product(spec->points - 1, sf_abs(port->stride)) + 1 + spec->interleaved;
    int64_t steps = port->stride | second; /* negative if any is, and odd if any is */
    for (int d = 0; d < loops_within(units, pass); d++) {
        const sf_loop *loop = &pass->loop[d];
        const bool lacks_one = d == pass->paired_loop && pass->rows % 2;
        count = sf_product(count, 2 * loop->length - lacks_one) / 2;
        extent = sf_sum(
            extent, sf_product(2 * loop->length - 2 - lacks_one, sf_abs(loop->stride[end])) / 2);
        steps |= loop->length > 1 ? loop->stride[end] : 0;
    }
    extent = sf_sum(extent, sf_abs(second));
    if (steps < 0 || extent > LARGEST_UNIT || (spec->interleaved && steps % 2)) {
        return (sf_cpu_image){0};
    }
    return (sf_cpu_image){
        .scalars = (int)extent, .grain = 1 + spec->interleaved, .padded = count != extent};
}

/* An outer image is moved whole, so its only gaps may be the padding of real rows in place, which
 * the spectrum fills. */
static bool can_move(const sf_cpu_units *units, const sf_cpu_image outer[2], int end, int lanes) {
    const sf_cpu_image *other = &outer[!end];
    const bool covered = units->in_place && units->stride[end] == units->stride[!end] &&
                         !other->padded && other->scalars >= outer[end].scalars;
    return outer[end].scalars >= lanes && units->stride[end] > 0 &&
           units->stride[end] <= 2 * (int64_t)outer[end].scalars && (!outer[end].padded || covered);
}

/* Each array has an image, but a pass that keeps its layout may as well work in place. Returns the
 * scalars of one unit in all. */
static int64_t place_images(const sf_cpu_units *units, sf_cpu_recipe *recipes) {
    int64_t scalars = 0;
    for (int i = 0; i < units->count; i++) {
        const sf_pass *pass = units->pass[i];
        sf_cpu_image *image = recipes[i].members.image;
        bool same =
            pass->real_length == 0 && pass->port[SF_LOAD].stride == pass->port[SF_STORE].stride;
        for (int d = 0; d < loops_within(units, pass); d++) {
            same &= pass->loop[d].length == 1 ||
                    pass->loop[d].stride[SF_LOAD] == pass->loop[d].stride[SF_STORE];
        }
        image[SF_LOAD].at = i == 0 ? 0 : recipes[i - 1].members.image[SF_STORE].at;
        scalars += i == 0 ? image[SF_LOAD].scalars : 0;
        image[SF_STORE].at = same ? image[SF_LOAD].at : scalars;
        scalars += same ? 0 : image[SF_STORE].scalars;
    }
    return scalars;
}

static void lay_out(const sf_cpu_vectors *vectors, const sf_cpu_units *units,
                    sf_cpu_recipe *recipes) {
    const int scalar_bytes = vectors->bytes / vectors->lanes;
    const int64_t scalars = place_images(units, recipes);
    /* An odd number of vectors keeps an image's rows out of each other's sets in the cache. */
    const int64_t most =
        sf_min(sf_divide_up(units->units, vectors->lanes), SF_CPU_MOST_VECTORS - 1);
    const int64_t width =
        sf_min(SF_CPU_FIRST_CACHE / sf_max(scalars * vectors->bytes, 1) | 1, most);
    const int64_t image_bytes = sf_round_up(scalars * width * vectors->bytes, SF_ALIGNMENT);
    for (int i = 0; i < units->count; i++) {
        sf_cpu_recipe *recipe = &recipes[i];
        sf_cpu_members *members = &recipe->members;
        sf_cpu_line *line = &recipe->line[0];
        members->passes = units->count;
        members->group = (int)width * vectors->lanes;
        members->loops = loops_within(units, units->pass[i]);
        members->tile_at = image_bytes;
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            members->image[end].at *= width * vectors->bytes;
            members->image[end].stride = units->stride[end] * scalar_bytes;
        }
        sf_cpu_line_arrange(vectors, 0, SF_CPU_MOST_VECTORS, line);
        const int64_t places = line->width * line->footprint + line->line.length + 2;
        recipe->tile_bytes = image_bytes + sf_round_up(places * 2 * vectors->bytes, SF_ALIGNMENT);
    }
}

/* For a vector of units. */
static double choose_pass(const sf_cpu_vectors *vectors, const sf_cpu_units *units, int index,
                          sf_cpu_recipe *recipe) {
    const sf_pass *pass = units->pass[index];
    const sf_pattern *pattern = &pass->recipe.pattern;
    *recipe = (sf_cpu_recipe){.kernel = SF_CPU_MEMBERS, .lanes = vectors->lanes};
    double moves = pass->real_length > 0 ? 6 : 1;
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        recipe->members.image[end] = image_of(units, pass, end);
        if (recipe->members.image[end].scalars == 0 || pass->twiddle_order != 0 ||
            sf_pattern_is_shortened(pattern)) {
            return INFINITY;
        }
        moves += pattern->end[end].form == SF_ONE_SIDED ? 150.0 / pattern->length : 0;
    }
    double cost = sf_cpu_line_choose(vectors, pattern->length, sf_pattern_points(pattern, SF_LOAD),
                                     sf_pattern_points(pattern, SF_STORE), &recipe->line[0].line) +
                  vectors->slowness * moves * pattern->length + 15;
    for (int d = 0; d < loops_within(units, pass); d++) {
        cost *= (double)pass->loop[d].length;
    }
    return cost;
}

double sf_cpu_members_choose(const sf_cpu_vectors *vectors, const sf_cpu_units *units,
                             sf_cpu_recipe *recipes) {
    double cost = 0;
    for (int i = 0; i < units->count && !isinf(cost); i++) {
        cost += choose_pass(vectors, units, i, &recipes[i]);
    }
    if (isinf(cost)) {
        return cost;
    }
    const sf_cpu_image outer[2] = {recipes[0].members.image[SF_LOAD],
                                   recipes[units->count - 1].members.image[SF_STORE]};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        if (!can_move(units, outer, end, vectors->lanes)) {
            return INFINITY;
        }
        const int64_t scalars = sf_round_up(outer[end].scalars, vectors->lanes);
        const bool spills = scalars * vectors->bytes > SF_CPU_FIRST_CACHE;
        cost += (double)scalars * (vectors->slowness * (4 - outer[end].grain * 0.75) + spills);
    }
    lay_out(vectors, units, recipes);
    cost *= vectors->bytes == 64 ? wide_slowness : 1;
    return (double)sf_divide_up(units->units, vectors->lanes) * cost + 500.0 * units->count;
}
