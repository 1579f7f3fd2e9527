/* Each file of this folder lists what it adds to the module and its types; module.c installs it. */
#pragma once

#include "core/base.h"

/* Each list ends with an empty entry, or is nullptr. */
typedef struct {
    PyMethodDef *functions;
    PyMethodDef *generic_methods;       /* of both arrays and scalars */
    PyMethodDef *functions_and_methods; /* functions, and generic methods of their first argument */
    PyMethodDef *array_methods;
    PyGetSetDef *array_attributes;
    int (*start)(PyObject *module);
} Topic;

#define DOC(signature, text) signature "\n--\n\n" text

/* The function and flags of a method that takes the three arguments of `Call`. */
#define FASTCALL(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL | METH_KEYWORDS
