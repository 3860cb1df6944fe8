#include "check.h"

typedef struct { char c; double d; short s[3]; } Mixed;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
struct aligned { char c; int i __attribute__((aligned(32))); };
typedef struct { int tag; union { float f; uint u; struct { ushort lo, hi; }; }; } Variant;
typedef struct { int x, y; } Point;
struct node { constant struct node *next; constant char *name; };

constant int numbers[] = {1, [4] = 5, 6, [1] = 2};
constant int *constant inner = &numbers[3] + 1;
constant int derived = numbers[4] * 2;
extern constant struct node second;
constant struct node first = {&second, "first"}, second = {&first, "second" + 1};
constant Point corner = (Point){.y = 2}, corners[][2] = {1, 2, 3, 4, {{5}}};
constant char words[][4] = {"abc", "de", {'f'}, "four"};

TEST(layout)
{
    CHECK(sizeof(Mixed) == 24 && __builtin_offsetof(Mixed, s[1]) == 18 && sizeof(Packed) == 5 && sizeof(struct aligned) == 64);
    char room[(size_t)&((Mixed *)0)->d];
    Packed p[2] = {{1, 2}, {3, 0x01020304}};
    CHECK(sizeof room == 8 && ((char *)p)[6] == 4 && p[1 + ZERO].i == 0x01020304);
    Variant v = {.f = 1};
    CHECK(v.tag == 0 && v.u == 0x3f800000 && v.hi == 0x3f80);
}

#define WIDTH 4
#pragma pack(push, 1)
typedef struct { char c; int i; } Tight;
_Pragma("pack(push, WIDTH)")
typedef struct { char c; float4 v; short s __attribute__((aligned(32))); Tight t; } Capped;
#pragma pack(pop)
typedef struct __attribute__((aligned(8))) { char c; long l; } Padded;
#pragma pack(pop)
#pragma pack(2)
typedef struct {
    char c;
#pragma pack()
    long l;
} Begun;
typedef struct { char c; long l; } Plain;

TEST(pragma_pack)
{
    CHECK(sizeof(Tight) == 5 && _Alignof(Tight) == 1 && sizeof(Begun) == 10 && sizeof(Plain) == 16);
    CHECK(sizeof(Capped) == 28 && __builtin_offsetof(Capped, v) == 4 && __builtin_offsetof(Capped, t) == 22);
    CHECK(sizeof(Padded) == 16 && __builtin_offsetof(Padded, l) == 1);
    Capped c[2] = {[1] = {1, (float4)(2), 3, {4, 5}}};
    CHECK(c[1 + ZERO].v.w == 2 && c[1 + ZERO].t.i == 5 && ((char *)c)[51] == 5);
}

TEST(constant_data)
{
    int z = ZERO;
    constant int own[] = {7, 8};
    CHECK(sizeof numbers == 24 && numbers[1 + z] == 2 && numbers[2] == 0 && *inner == 5 && inner - numbers == 4 && derived == 10 && own[1 + z] == 8);
    CHECK(first.next->next == &first && first.next->name[0] == 'e' && corner.y == 2 && !corner.x);
    CHECK(sizeof corners == 32 && corners[0][1].x == 3 && corners[1][0].x == 5 && corners[1][1].y == 0);
    CHECK(words[1][1] == 'e' && words[1][3] == 0 && words[2][0] == 'f' && words[3][3] == 'r');
}

TEST(initialisers)
{
    for (int round = 0; round < 2; round++) {
        int z = ZERO, table[] = {3, 1, 4}, changed[100] = {1, 2}, sparse[4] = {z + 1};
        struct { Point p[2]; int n; } s = {.p[0].y = 1, 2, 3, 4, .p[1] = {z + 9}};
        Point q = {5, 6}, both[] = {q, 7, 8};
        char text[8] = "hi";
        CHECK(table[2 + z] == 4 && changed[1] == 2 && changed[99] == 0 && sparse[0] == 1 && sparse[3] == 0);
        CHECK(s.p[0].x == 0 && s.p[0].y == 1 && s.p[1].x == 9 && s.p[1].y == 0 && s.n == 4);
        CHECK(sizeof both == 16 && both[0].y == 6 && both[1].x == 7 && text[1] == 'i' && text[7] == 0);
        changed[1] = changed[99] = sparse[3] = text[7] = s.p[0].x = 9;
        int *p = (int[]){1, 2, round};
        CHECK(p[2]++ == round && *&(int){4} == 4);
    }
}

constant uchar classes[256] = {['0' ... '9'] = 1, ['a' ... 'z'] = 2, 3, ['x'] = 4};

TEST(range_designators)
{
    int z = ZERO, calls = z, once[] = {[1 ... 3] = ++calls}, grid[3][4] = {[0 ... 1][1 ... 2] = calls++, 9};
    CHECK(classes['0' + z] == 1 && classes['9'] == 1 && classes[':'] == 0 && classes['a'] == 2 && classes['x'] == 4 && classes['{'] == 3);
    CHECK(calls == 2 && sizeof once == 16 && once[0] == 0 && once[1] == 1 && once[3] == 1);
    CHECK(grid[0][1] == 1 && grid[1][2] == 1 && grid[0][3] == 0 && grid[1][3] == 9 && grid[2][1] == 0);
    Point p = {z + 5, 6}, all[4] = {[0 ... 3] = p, [1 ... 2].y = 7, [2 ... 3] = {8}};
    CHECK(all[0].x == 5 && all[0].y == 6 && all[1].y == 7 && all[2].x == 8 && all[2].y == 0 && all[3].y == 0);
    char names[3][4] = {[0 ... 2] = "ab"};
    CHECK(names[z][1] == 'b' && names[1][2] == 0);
}

Point swapped(Point p) { int x = p.x; p.x = p.y, p.y = x; return p; }
Mixed mixed(void) { return (Mixed){.s = {1, 2, 3}}; }
int sum(const int a[], int n) { int s = 0; while (n--) s += *a++; return s; }

TEST(values)
{
    Point a = {1, 2}, b = swapped(a), c;
    CHECK(a.x == 1 && b.x == 2 && swapped(swapped(a)).y == 2 && mixed().s[2 + ZERO] == 3);
    c = a = swapped(a);
    CHECK(c.x == 2 && c.y == 1 && (ZERO ? a : corner).x == 0 && ({ b.y++; b; }).y == 2);
    a = (Point){a.y, a.x};
    CHECK(a.x == 1 && a.y == 2);
    int grid[2][3] = {1, 2, 3, 4, 5, 6}, (*row)[3] = grid + 1;
    CHECK(sum(*row, 3) == 15 && 1[grid][0] == 4 && row - grid == 1 && *row - 1 == &grid[0][2] && grid[0] < *row && row != NULL);
    __builtin_memcpy(&c, *row, sizeof c);
    CHECK(c.x == 4 && c.y == 5);
}

kernel void reads_its_argument(global int *verdicts, Point p) { CHECK(p.x == 7 && swapped(p).x == 8); }

kernel void changes_its_argument(global int *verdicts, Point p)
{
    reads_its_argument(verdicts, p);
    p.x++;
    CHECK(p.x == 8 && sum(&p.x, 2) == 16);
}
