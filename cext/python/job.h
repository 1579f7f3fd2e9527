/* Holds the inputs, results and scratch arrays of work that is not a fused program. */
#pragma once

#include "graph/access.h"
#include "python/array.h"

enum {
    MAX_JOB_ARRAYS = 5
};

/* A failure to add an array is kept until `job_begin` reports it. */
typedef struct {
    bool is_on_host;
    int count;
    bool has_failed;
    bool has_begun;
    Array *arrays[MAX_JOB_ARRAYS]; /* owned */
    Access accesses[MAX_JOB_ARRAYS];
} Job;

/* These three add an array and return its position, or NONE if there is none. New arrays are in C
 * order, on the device of the first input. */
int job_input(Job *job, Array *array);
int job_output(Job *job, DType dtype, const Layout *shape);
int job_vector(Job *job, DType dtype, int64_t count);

/* Whether the work may run. job_end follows either way. */
bool job_begin(Job *job);

/* nullptr for a position of NONE. */
char *job_data(const Job *job, int position);

/* `status` is that of the work. Returns the array at `result`, unless the job has failed. */
PyObject *job_end(Job *job, int status, int result);
