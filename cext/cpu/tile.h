/* A tile is a box of a program's space small enough that its values stay in cache. A *room* holds
 * one value for each of its elements, densely. What does not lie in memory as in a room moves in
 * runs, along each of which every index advances by a fixed step. */
#pragma once

#include "cpu/box.h"

enum {
    SHORT_AXIS = 24 /* a call for each run costs more than it is worth along a shorter one */
};

typedef struct {
    const Program *program;
    bool across;  /* in a room, the kept axes vary faster than the reduced ones */
    bool streams; /* long stores go past the caches */
    int64_t size;
    int run_axis;
    int run_count; /* 0 until they are needed */
    /* For each run its length, its place in a room, and the value of each variable at its start. */
    int64_t *runs;
    Box box;
    int64_t strides[MAX_DIMS]; /* in a room */
} Tile;

static inline size_t tile_bytes(const Program *program, int64_t capacity)
{
    return capacity * (2 + program_variable_count(program)) * sizeof(int64_t);
}

/* Follows a change to the axes of the tile's box. */
void tile_locate(Tile *tile);

/* The tile's elements of a buffer: in place if they are adjacent and `may_alias`, or in `room`. */
char *tile_load(Tile *tile, const Index *index, char *buffer, int item_bytes, char *room,
                bool may_alias);

/* The elements that lie `offsets` after the index's own, each confined to the buffer. */
void tile_gather(const Tile *tile, const Index *index, const char *buffer, int item_bytes,
                 char *room, const int64_t *offsets);

/* Where the tile's elements of a buffer start if they lie as in a room, or else nullptr. */
char *tile_adjacent(const Tile *tile, const Index *index, char *buffer, int item_bytes);

/* `step` is `item_bytes`, or 0 to store one value throughout. */
void tile_store(Tile *tile, const Index *index, char *buffer, int item_bytes, const char *values,
                int64_t step);

void tile_positions(Tile *tile, const Index *index, int64_t *positions);
void tile_within(Tile *tile, const Index *index, char *flags);
