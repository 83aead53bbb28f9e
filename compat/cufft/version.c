/* The version that the drop-in gives as cuFFT's. Only this file differs between the libraries. */
#include "interface.h"
#include "report.h"

/* The highest minor number that fits, since JAX refuses a cuFFT older than it was built with. */
static const int numbers[] = {
    [VERSION_MAJOR] = DROPIN_MAJOR, [VERSION_MINOR] = 9, [VERSION_PATCH] = 0};

static result get_version(int *version) {
    REQUIRE(version, "version");
    *version =
        1000 * numbers[VERSION_MAJOR] + 100 * numbers[VERSION_MINOR] + numbers[VERSION_PATCH];
    return RESULT_SUCCESS;
}

result cufftGetVersion(int *version) {
    return report(__func__, get_version(version));
}

static result get_number(int property, int *value) {
    REQUIRE(value, "value");
    if (property < VERSION_MAJOR || property > VERSION_PATCH) {
        return FAIL(RESULT_INVALID_TYPE,
                    "the property is %d; use MAJOR_VERSION, MINOR_VERSION or PATCH_LEVEL",
                    property);
    }
    *value = numbers[property];
    return RESULT_SUCCESS;
}

result cufftGetProperty(int property, int *value) {
    return report(__func__, get_number(property, value));
}

/* No header declares this function. NVIDIA's reports success, and has no effect that shows. */
result cufftDebug(void) {
    return RESULT_SUCCESS;
}
