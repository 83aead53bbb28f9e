/* The one entry point that is kept for libsurefft_mpi. */
#include "api/services.h"

#include "api/buffers.h"
#include "base/status.h"

static void set_message(const char *text) {
    sf_set_message("%s", text);
}

static surefft_status check_device(const surefft_plan *plan, const char *name, sf_region region) {
    const sf_backend *backend = plan->device.backend;
    return backend->check ? backend->check(plan->engine, name, region)
                          : sf_plan_check_host(plan, name, region.begin);
}

static surefft_status copy_rows(void *context, const sf_rows *rows) {
    const surefft_plan *plan = context;
    return plan->device.backend->copy(plan->engine, rows);
}

const sf_services *surefft_internal_services(void) {
    static const sf_services services = {set_message, check_device, sf_plan_check_host, copy_rows,
                                         sf_parallel_for};
    return &services;
}
