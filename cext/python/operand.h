/* Anything that users pass where an array is expected. Opening and fixing may run Python code;
 * reading does not. */
#pragma once

#include "python/array.h"

/* Python's int, float and complex are weak: they take their dtype from the other operands. */
enum {
    WEAK_INT = DTYPE_COUNT,
    WEAK_FLOAT,
    WEAK_COMPLEX,
    TYPE_COUNT
};

typedef enum {
    OPERAND_WEAK,
    OPERAND_KNOWN,
    OPERAND_SCALAR,
    OPERAND_ARRAY,
    OPERAND_NUMPY
} OperandKind;

typedef struct {
    OperandKind kind;
    int type;         /* a DType, or one of the weak types */
    PyObject *object; /* owned; nullptr when closed */
    Item item;        /* if it is known */
} Operand;

/* A list is converted to `dtype`, unless that is DTYPE_COUNT. A failed operand is closed. */
int operand_open(Operand *operand, PyObject *object, DType dtype);
int operands_open(Operand *operands, PyObject *const *objects, int count);
void operands_close(Operand *operands, int count);

/* Whether the object's type has a claim of its own on NumPy's operators and ufuncs. */
bool overrides_numpy(PyObject *object);

/* Its own dtype, or the default one of a weak type. */
DType operand_default_dtype(const Operand *operand);

/* Makes a weak operand a known one of `dtype`. Raises OverflowError if it does not fit. */
int operand_fix(Operand *operand, DType dtype);

/* Makes a pending scalar a known one, by waiting for it. */
int operand_resolve(Operand *operand);

int operand_ndim(const Operand *operand);

/* The one device of the arrays among the operands and `out`, which may be nullptr; failing that, of
 * a scalar; failing that, the default. Scalars of the other device become known. */
int operands_device(Operand *operands, int count, const View *out, Device *device);

/* The operand's present value, cast to `dtype`. It is not weak. Gives a constant if it is known. */
Node *operand_read(const Operand *operand, DType dtype, Device device);

/* Likewise, but never a constant. */
Node *operand_read_array(const Operand *operand, DType dtype, Device device);

/* Gives NumPy's ComplexWarning if the cast drops an imaginary part. */
int warn_of_cast(int from, DType to);
