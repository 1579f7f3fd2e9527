/* One thread's share of a program: its scratch memory, and the steps it runs on a tile. */
#pragma once

#include "cpu/schedule.h"
#include "cpu/tile.h"

typedef struct {
    const Program *program;
    const Schedule *schedule;
    Patch patch;            /* the tile, as rows */
    bool computes_in_place; /* stored values are made where they go, if they are adjacent there */
    int64_t room_bytes;
    int64_t state_bytes; /* of one reducer, for all the rows of a tile */
    char *rooms;
    char *states;
    char **values; /* by instruction */
    Tile tile;
} Worker;

/* The bytes that the states of one reducer take. */
int64_t worker_state_bytes(const Schedule *schedule, int64_t rows);

/* Lays a worker for tiles no larger than `largest` out in `memory`, and returns the bytes it takes.
 * With nullptr memory it only measures. */
size_t worker_place(Worker *worker, const Program *program, const Schedule *schedule, Patch largest,
                    char *memory);

/* `is_fresh` says that nothing else uses the outputs' memory, not even the program's loads. */
void worker_choose_stores(Worker *worker, bool is_fresh);

/* Lets other threads see what the worker has stored. */
void worker_end_task(const Worker *worker);

/* Runs one section of the schedule on the worker's tile. */
void worker_run(Worker *worker, int section);

/* Resets the reducers that a sweep feeds. */
void worker_start_sweep(Worker *worker, int phase);

/* Whether the rest of the sweep would change nothing. */
bool worker_is_settled(const Worker *worker);

/* Adds the states that another worker had after the next part of the same rows. */
void worker_merge(Worker *worker, char *later);
