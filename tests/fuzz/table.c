/* Text tables. The last byte chooses the options. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    unsigned choice = data[size - 1] ^ '\n';
    cs_table_options options = {.comment = '#',
                                .comment_is_default = true,
                                .header = choice % 3,
                                .row_labels = choice / 3 % 3,
                                .keep_totals = choice / 9 % 3,
                                .keep_blank_rows = choice / 27 % 3,
                                .columns = &(cs_column_name){.number = 2},
                                .column_count = choice / 81 == 1,
                                .decimal = choice / 81 == 2 ? ',' : 0};
    read_everything((cs_bytes){(const char *)data, size}, nullptr, &options);
    return 0;
}
