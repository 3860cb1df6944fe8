// Pointers that are kept in memory, where bounds checks cannot follow them.

constant uint primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};
constant uint *constant tables[] = {primes, squares + 1};
constant uint *constant *constant second = tables + 1;

typedef struct { global const uint *at; uint step; } Cursor;

KERNEL(reached_through_another_variable) { out[I] = tables[in[I] & 1][I % 3]; }
KERNEL(reached_through_two) { out[I] = (*second)[I % 3]; }
KERNEL(copied_or_assigned) {
    Cursor all[3] = {{in, 1}, {in + 1, 2}, {in + 2, 3}}, c = all[in[I] % 3];
    if (in[I] & 4) c.at = out + ITEMS;
    out[I] = c.at[I] + c.step;
}
KERNEL(kept_as_an_integer) {
    ulong all[2] = {(ulong)in, (ulong)(in + 1)}, address = all[in[I] & 1];
    if (in[I] & 4) address = (ulong)(out + ITEMS);
    out[I] = ((global const uint *)address)[I];
}
KERNEL(made_by_arithmetic) {
    ulong first = (ulong)in, other = (ulong)(out + ITEMS);
    out[I] = ((global const uint *)(in[I] & 1 ? first ^ 4 : other))[I];
    out[I] += ((global const uint *)(first + (in[I] & 1) * (other - first)))[I];
}
