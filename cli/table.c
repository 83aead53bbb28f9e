/* Opens, converts and indexes tables. */
#include "table.h"

#include "report.h"

#include <stdlib.h>

static bool describe(int least_rank, int most_rank, const char *what, table *opened) {
    const char *path = opened->file.path;
    const array *stored = &opened->file.stored;
    if (stored->type.kind == 'c') {
        return FAIL("%s is complex; it must be real", path);
    }
    if (stored->rank < least_rank || stored->rank > most_rank) {
        return FAIL("%s has %d dimension%s; it must be %s", path, stored->rank,
                    stored->rank == 1 ? "" : "s", what);
    }
    opened->values = *stored;
    return table_set_type(opened, element_promote(stored->type, false).bytes);
}

bool table_open(const char *path, int rank, const char *what, table *opened) {
    *opened = (table){0};
    return !path || (npy_open(path, &opened->file) && describe(rank, rank, what, opened));
}

bool table_open_signals(const char *path, const input_format *format, bool takes_line,
                        const char *what, table *opened) {
    *opened = (table){0};
    if (!path || !input_open(path, format, &opened->file)) {
        return !path;
    }
    if ((opened->file.rate || takes_line) && opened->file.stored.rank == 1) {
        input_place_line(&opened->file, 2, 1);
    }
    return describe(2, 3, what, opened);
}

bool table_set_type(table *self, size_t scalar_bytes) {
    self->values.type = (element_type){.kind = 'f', .bytes = scalar_bytes};
    return array_pack(&self->values) ||
           FAIL("%s is too large: it would span more than 2^63 bytes", self->file.path);
}

bool table_load(table *self) {
    if (!self->file.stream) {
        return true;
    }
    self->mapped = mapping_of_input(&self->file, &self->values);
    return self->mapped.start ||
           (array_allocate(&self->values) && npy_read(&self->file, &self->values));
}

void table_close(table *self) {
    if (!self->mapped.start) {
        free(self->values.data);
    }
    mapping_close(&self->mapped);
    if (self->file.stream) {
        npy_close(&self->file);
    }
    *self = (table){0};
}

int64_t table_length(const table *self, int axis) {
    return array_length(&self->values, axis);
}

int64_t table_stride(const table *self, int axis) {
    return (int64_t)(self->values.strides[array_axis(&self->values, axis)] /
                     self->values.type.bytes);
}

double table_value(const table *self, int64_t offset) {
    const void *data = self->values.data;
    return self->values.type.bytes == sizeof(float) ? ((const float *)data)[offset]
                                                    : ((const double *)data)[offset];
}
