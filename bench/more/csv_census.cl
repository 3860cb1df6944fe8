// Counts the fields and records of CSV text and finds its longest field, honouring quotes, one chunk per work-item.
// @kernel csv_census
// @global 8192
// @local 64
// @arg text in uchar 6100003 fill=10:127
// @arg field_counts out uint 8192
// @arg record_counts out uint 8192
// @arg longest_fields out uint 8192
// @arg text_size scalar uint 6100003
// @arg chunk scalar uint 745

__kernel void csv_census(__global const uchar *text, __global uint *field_counts, __global uint *record_counts,
                         __global uint *longest_fields, uint text_size, uint chunk)
{
    size_t id = get_global_id(0);
    size_t begin = id * chunk, end = min(begin + chunk, (size_t)text_size);
    uint fields = 0, records = 0, longest = 0, current = 0;
    bool quoted = false;
    for (size_t i = begin; i < end; i++) {
        uchar c = text[i];
        if (c == '"') {
            quoted = !quoted;
        } else if (!quoted && (c == ',' || c == '\n')) {
            fields++;
            if (c == '\n')
                records++;
            longest = max(longest, current);
            current = 0;
        } else if (c != '\r') {
            current++;
        }
    }
    field_counts[id] = fields;
    record_counts[id] = records;
    longest_fields[id] = max(longest, current);
}
