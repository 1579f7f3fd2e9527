/* A key spells out a part of the graph, so that work which comes again is recognised. It lists all
 * that lowering reads from a node, and leaves out its memory and the value of a constant. Nodes are
 * numbered as the key meets them, and what is saved under a key names them by those numbers. */
#pragma once

#include "graph/node.h"

enum {
    KEY_WORDS = 8192,
    KEY_NODES = KEY_WORDS / 2,
    SHELF_ENTRIES = 128
};

typedef struct {
    /* A planned key says which reductions the current plan unrolls. Any other says which nodes have
     * handles, from which a plan would follow. */
    bool is_planned;
    uint64_t pass;
    uint64_t hash; /* set by shelf_find */
    uint64_t *end;
    int node_count;
    Node *nodes[KEY_NODES]; /* borrowed */
    uint64_t words[KEY_WORDS];
} Key;

void key_start(Key *key, bool is_planned);

/* There is room for a few layouts' worth before the first node. */
void key_add_words(Key *key, const int64_t *words, int count);

/* Adds the node and all that is behind it. False if the key is full. */
bool key_add_node(Key *key, Node *node);

/* Its place in `nodes`, where it must be. Nodes that have been freed since do no harm. */
int key_number_of(const Key *key, const Node *node);

typedef struct {
    uint64_t missed; /* the hash of the last key that was not found here */
    size_t key_bytes;
    char *data; /* the key, then what was saved */
} ShelfEntry;

/* Keeps bytes under the latest keys. */
typedef struct {
    ShelfEntry entries[SHELF_ENTRIES];
} Shelf;

/* What was saved under the finished key, aligned for any word; or nullptr. */
char *shelf_find(Shelf *shelf, Key *key);

/* Notes a key that was not found. Work that comes only once is not worth saving, so this says
 * whether it has missed before. */
bool shelf_missed_before(Shelf *shelf, const Key *key);

/* Room for `bytes` under a key that was not found. If memory is short, nullptr and no error. */
char *shelf_make_room(Shelf *shelf, const Key *key, size_t bytes);
