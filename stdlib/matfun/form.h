/* A Schur form that keeps what the input makes exact: its zero pattern, its scaling, its null space, and its
 * symmetry or normality. Private to matfun. */
#pragma once

#include "matfun/input.h"

/* How many times its noise an eigenvalue may be moved, where the alternative is to refuse the matrix. */
enum { CS_LENIENCE = 32 };

/* What is known about one row of the diagonal. */
typedef struct {
    double real, imaginary; /* its eigenvalue as first computed, folded into the upper half-plane */
    double size, noise;     /* the norm of its irreducible block, and the rounding error in that block */
    bool exact;             /* the input shows the eigenvalue with no arithmetic */
    int id;                 /* its first row, which follows it through reorderings */
} cs_eigenvalue;

/* Rows of the form on which the function is not the principal one. */
typedef struct {
    int start, size;
    double value; /* of a real cluster: its block is this times I plus a nilpotent staircase */
    int *widths;  /* the steps of that staircase, widest first and ended by 0; null if it is no cluster */
} cs_part;

/* a(order, order) = D Q T Qᵀ D⁻¹, where D = diag(scales). The parts fill the first `front` rows of T. */
typedef struct {
    int n;
    double *t, *q, *scales;
    int *order;
    cs_eigenvalue *eigenvalues;
    double coupling; /* the norm of what joins the irreducible blocks */
    bool singular;   /* to working precision; the eigenvalues that rounding hides are then exact zeros */
    cs_part *parts;
    int part_count, front;
} cs_form;

/* The form lives in the arena. */
cs_status cs_make_form(cs_arena *arena, const cs_input *input, cs_form *form);

/* Moves the eigenvalues whose id is flagged in `chosen` to the rows that start at `front`. */
cs_status cs_form_gather(cs_arena *arena, cs_form *form, const bool *chosen);

/* The X, size × the rest, that splits T's rows from `start` on: B X − X D = C for those rows [B C; 0 D].
 * Their spectral projector is [I X; 0 0]. It lives in the arena, and is null if that is exhausted. */
double *cs_form_splitter(cs_arena *arena, const cs_form *form, int start, int size);

/* f holds a function of T on each part's diagonal block, and on the block after the parts. Fills in the
 * blocks between these, and writes that function of the input to out. Destroys f. */
cs_status cs_form_restore(cs_arena *arena, const cs_form *form, double *f, double *out);
