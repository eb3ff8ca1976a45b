/* The blocks are the strongly connected components of the matrix's graph, by Tarjan's algorithm. */
#include "matfun/pattern.h"

#include <limits.h>
#include <math.h>
#include <string.h>

typedef struct {
    int n;
    const double *a;
    int *marks; /* 0 if unseen, the one-based height while on the stack, and INT_MAX once placed */
    int *stack, height;
    int *order, placed, *ends;
} search;

static bool comes_before(const search *s, int i, int j) {
    double first = fabs(s->a[(size_t)i * (s->n + 1)]), second = fabs(s->a[(size_t)j * (s->n + 1)]);
    return first > 256 * second || (i < j && second <= 256 * first);
}

static void place_component(search *s, int bottom) {
    int start = s->placed;
    for (int k = bottom; k < s->height; k++) {
        int row = s->stack[k], at = s->placed++;
        for (; at > start && comes_before(s, row, s->order[at - 1]); at--) s->order[at] = s->order[at - 1];
        s->order[at] = row;
        s->marks[row] = INT_MAX;
    }
    s->height = bottom;
    *s->ends++ = s->placed;
}

/* Returns the lowest mark that column j reaches. */
static int visit(search *s, int j) {
    s->stack[s->height++] = j;
    int lowest = s->marks[j] = s->height;
    for (int i = 0; i < s->n; i++)
        if (s->a[i + (size_t)j * s->n] != 0) {
            int reached = s->marks[i] ? s->marks[i] : visit(s, i);
            if (reached < lowest) lowest = reached;
        }
    if (lowest == s->marks[j]) place_component(s, lowest - 1);
    return lowest;
}

cs_status cs_order_by_pattern(cs_arena *arena, int n, const double *a, int *order, int *ends) {
    CS_ARENA_SCOPE(arena);
    search s = {.n = n, .a = a, .marks = cs_arena_ints(arena, n)};
    s.stack = cs_arena_ints(arena, n);
    s.order = order;
    s.ends = ends;
    if (arena->exhausted) return CS_ENOMEM;
    memset(s.marks, 0, n * sizeof *s.marks);
    for (int j = 0; j < n; j++)
        if (!s.marks[j]) (void)visit(&s, j);
    return CS_OK;
}
