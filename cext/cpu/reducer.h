/* Reductions on the host. A tile's values come *along*, row after row, or *across*, with all the
 * rows' values for one position together. The running states of the rows lie side by side, in one
 * array for each of their fields. */
#pragma once

#include "core/program.h"
#include "cpu/loops.h"
#include "cpu/totals.h"

typedef struct {
    Reduction reduction;
    bool across;
    DType input;
    DType taken;   /* what the input must be cast to first */
    DType working; /* of the running value */
    DType output;
    int state_size; /* for each row */
    Item identity;
    bool may_settle; /* whether there is a value that no later element changes */
    Item settled;
    Loop fold;
    const TotalLoops *total; /* nullptr, or what stands in for `fold` on the input */
    FindFunction find;
} Reducer;

/* `rows` rows of `length` values, which start at `position` along the rows. */
typedef struct {
    int64_t rows;
    int64_t length;
    int64_t position;
} Patch;

/* Complex values are searched only along. */
bool reducers_may_run_across(const Program *program);

int reducer_prepare(Reducer *reducer, const Program *program, const Instruction *instruction,
                    bool across);

void reducer_start(const Reducer *reducer, char *states, int64_t rows);

/* `spare` is as large as `values`, and may be the same. */
void reducer_add(const Reducer *reducer, char *states, Patch patch, char *values, char *spare);

/* Whether the rest of every row is of no account. */
bool reducer_is_settled(const Reducer *reducer, const char *states, int64_t rows);

/* `later` holds the states of the part of each row that comes next. */
void reducer_merge(const Reducer *reducer, char *states, int64_t rows, char *later);

void reducer_finish(const Reducer *reducer, const char *states, int64_t rows, char *results);
