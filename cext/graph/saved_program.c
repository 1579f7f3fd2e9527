#include "graph/saved_program.h"

typedef enum {
    MEASURE,
    SAVE,
    RESTORE
} Direction;

typedef struct {
    Direction direction;
    char *data;
    const Key *key;
    size_t used;
} Cursor;

static inline void exchange(Cursor *cursor, void *field, size_t bytes)
{
    if (cursor->direction == SAVE)
        memcpy(cursor->data + cursor->used, field, bytes);
    else if (cursor->direction == RESTORE)
        memcpy(field, cursor->data + cursor->used, bytes);
    cursor->used += bytes;
}

/* `*owner` is a node of the key, or nullptr. */
static inline void exchange_owner(Cursor *cursor, void **owner)
{
    int number = cursor->direction == SAVE && *owner ? key_number_of(cursor->key, *owner) : NONE;
    exchange(cursor, &number, sizeof number);
    if (cursor->direction == RESTORE)
        *owner = number == NONE ? nullptr : cursor->key->nodes[number];
}

/* Returns the bytes that the program takes. */
static inline size_t exchange_program(Program *program, Cursor cursor)
{
    exchange(&cursor, program, offsetof(Program, extents));
    exchange(&cursor, program->extents, program->axis_count * sizeof(int64_t));
    exchange(&cursor, program->carries, sizeof program->carries);
    exchange(&cursor, program->instructions, program->instruction_count * sizeof(Instruction));
    for (int i = 0; i < program->index_count; i++)
        exchange(&cursor, &program->indexes[i], index_bytes(program));
    for (int slot = 0; slot < program->buffer_count; slot++)
        exchange_owner(&cursor, &program->buffers[slot].owner);
    for (int slot = 0; slot < program->constant_count; slot++) {
        exchange_owner(&cursor, &program->constant_owners[slot]);
        const Node *owner = program->constant_owners[slot];
        if (owner)
            program->constants[slot] = owner->constant;
        else
            exchange(&cursor, &program->constants[slot], sizeof(Item));
    }
    return cursor.used;
}

size_t saved_program_bytes(Program *program)
{
    return exchange_program(program, (Cursor){.direction = MEASURE});
}

void program_save(char *saved, Program *program, const Key *key)
{
    exchange_program(program, (Cursor){.direction = SAVE, .data = saved, .key = key});
}

void program_restore(Program *program, char *saved, const Key *key)
{
    exchange_program(program, (Cursor){.direction = RESTORE, .data = saved, .key = key});
}
