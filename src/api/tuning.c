/* The entry points for tuning files. */
#include "api/structs.h"
#include "base/status.h"
#include "tune/store.h"

surefft_status surefft_tuning_import(const char *path) {
    SF_TRY(sf_require(path, "path"));
    return sf_store_import(path);
}

surefft_status surefft_tuning_export(const char *path) {
    return path ? sf_store_export(path) : sf_store_save();
}
