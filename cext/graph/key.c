#include "graph/key.h"

#include "graph/plan.h"

enum {
    MOST_NODE_WORDS = 2 + 3 * MAX_DIMS /* those of a view */
};

void key_start(Key *key, bool is_planned)
{
    key->is_planned = is_planned;
    key->pass = new_pass();
    key->end = key->words;
    key->node_count = 0;
}

static uint64_t *append(uint64_t *end, const int64_t *words, int count)
{
    for (int i = 0; i < count; i++)
        *end++ = words[i];
    return end;
}

void key_add_words(Key *key, const int64_t *words, int count)
{
    key->end = append(key->end, words, count);
}

/* The first word of a node that is met for the first time. Its lowest bit is 1. */
static uint64_t header_of(const Key *key, const Node *node)
{
    bool reduces = node->kind == NODE_REDUCE;
    bool plan_bit = key->is_planned ? reduces && plan_unrolls(node) : node->handles > 0;
    uint64_t op = reduces || node->kind == NODE_MAP ? node->op : 0;
    uint64_t reduction = reduces ? node->reduction : 0;
    return 1 | plan_bit << 1 | node->device << 2 | node->kind << 8 | node->dtype << 16 |
           node->layout.ndim << 24 | op << 32 | reduction << 48;
}

static int count_operands(const Node *node)
{
    int count = 0;
    while (node->operands[count])
        count++;
    return count;
}

static uint64_t *append_own_fields(uint64_t *end, const Node *node)
{
    end = append(end, node->dimensions, 2 * node->layout.ndim);
    switch (node->kind) {
    case NODE_VIEW:
        *end++ = node->view.offset;
        return append(end, node->view.strides, node->view.ndim);
    case NODE_ROLL:
    case NODE_UPDATE:
        return append(end, node->shifts, node->layout.ndim);
    case NODE_REDUCE:
        *end++ = node->axes;
        return end;
    case NODE_GATHER:
        *end++ = node->origin;
        return end;
    case NODE_DEFERRED:
        *end++ = (uintptr_t)node->deferred;
        *end++ = count_operands(node);
        return end;
    default:
        return end;
    }
}

/* A node that was met before is one word, whose lowest bit is 0. */
FLATTENED bool key_add_node(Key *key, Node *node)
{
    if (key->end > key->words + KEY_WORDS - MOST_NODE_WORDS || key->node_count == KEY_NODES)
        return false;
    if (node->counted.pass == key->pass) {
        *key->end++ = (uint64_t)node->counted.value << 1;
        return true;
    }
    node->counted = (Mark){key->pass, key->node_count};
    key->nodes[key->node_count++] = node;
    *key->end = header_of(key, node);
    key->end = append_own_fields(key->end + 1, node);
    for (Node **operand = node->operands; *operand; operand++) {
        if (!key_add_node(key, *operand))
            return false;
    }
    return true;
}

int key_number_of(const Key *key, const Node *node)
{
    int number = 0;
    while (key->nodes[number] != node)
        number++;
    return number;
}

static size_t key_bytes(const Key *key)
{
    return (key->end - key->words) * sizeof(uint64_t);
}

static ShelfEntry *entry_for(Shelf *shelf, const Key *key)
{
    return &shelf->entries[key->hash % SHELF_ENTRIES];
}

char *shelf_find(Shelf *shelf, Key *key)
{
    size_t bytes = key_bytes(key);
    key->hash = hash_bytes(key->words, bytes);
    const ShelfEntry *entry = entry_for(shelf, key);
    bool is_there = entry->key_bytes == bytes && memcmp(entry->data, key->words, bytes) == 0;
    return is_there ? entry->data + bytes : nullptr;
}

bool shelf_missed_before(Shelf *shelf, const Key *key)
{
    ShelfEntry *entry = entry_for(shelf, key);
    bool has_missed = entry->missed == key->hash;
    entry->missed = key->hash;
    return has_missed;
}

char *shelf_make_room(Shelf *shelf, const Key *key, size_t bytes)
{
    ShelfEntry *entry = entry_for(shelf, key);
    char *data = PyMem_Realloc(entry->data, key_bytes(key) + bytes);
    if (!data)
        return nullptr;
    entry->data = data;
    entry->key_bytes = key_bytes(key);
    return mempcpy(data, key->words, entry->key_bytes);
}
