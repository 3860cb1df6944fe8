// @options -cl-std=CL2.0
#include "check.h"

extern int later;
int blank, blank;
global float4 table[3] = {(float4)(1), (float4)(2, 3, 4, 5)};
static struct link { struct link *next; global int *value; } last = {0, &later}, first = {&last, &blank};
float4 *second = &table[1], *third = table + 2;
global int *constant fixed = &later;
constant char *name = "abc";
global int *literal = (global int[]){4, 5};
const int squares[] = {0, 1, 4, 9};
atomic_int ticket = ATOMIC_VAR_INIT(5);
bool flag = true;
int later = 7;

int count(void) { static int calls; return ++calls; }
int element(const int *p, int i) { return p[i]; }

TEST(initial_values)
{
    CHECK(blank == 0 && later == 7 && flag && ticket == 5);
    CHECK(second->z == 4 && third->w == 0 && third == &table[2]);
    CHECK(first.next == &last && *first.next->value == 7 && !last.next);
    CHECK(*fixed == 7 && name[2] == 'c' && literal[1] == 5);
    CHECK(squares[ZERO + 2] == 4 && element(squares, 3) == 9 && to_global(squares));
}

TEST(writes)
{
    *first.value = 3;
    second = table;
    CHECK(blank == 3 && second->y == 1);
    CHECK(count() == 1 && count() == 2);
    static global int *own = &later;
    int *addresses[] = {&blank, &later};
    CHECK(own == addresses[ZERO + 1]);
}
