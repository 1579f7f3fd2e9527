/* A kernel's parameters: the values that its source leaves open. They travel as one struct of
 * 8-byte words. The generator lists the ones it uses, and each launch fills the list in. */
#pragma once

#include "core/text.h"
#include "gpu/tiling.h"

enum {
    MAX_PARAMETER_WORDS = 4000
};

typedef enum : int16_t {
    PARAMETER_POINTER,  /* of instruction `which` */
    PARAMETER_CONSTANT, /* of instruction `which` */
    PARAMETER_OFFSET,   /* of index `which` */
    PARAMETER_LIMIT,    /* of index `which` */
    PARAMETER_STEP,     /* of index `which` along `variable` */
    PARAMETER_AXIS,     /* a divider by the extent of axis `which` */
    PARAMETER_PIECES,   /* a divider */
    PARAMETER_ROWS,
    PARAMETER_ROW_LENGTH,
    PARAMETER_PARTIALS,
    PARAMETER_TICKETS
} ParameterKind;

typedef struct {
    ParameterKind kind;
    int16_t which;
    int16_t variable;
} Parameter;

/* What one launch knows beyond its program. */
typedef struct {
    const Tiling *tiling;
    Grid grid;
    char *partials;
    char *tickets;
} Launch;

/* Appends the parameter's field of the struct, which is named p<number>. */
void parameter_declare(Text *text, const Program *program, Parameter parameter, int number);

/* Writes the parameter's value, and returns the word after it. */
uint64_t *parameter_pack(uint64_t *word, const Program *program, Parameter parameter,
                         const Launch *launch);
