/* Basic indexing and assignment. Other keys go to the package's hooks. */
#pragma once

#include "python/array.h"

/* Counts a negative index from the end, or raises IndexError. `axis` is NONE for a flat index. */
int check_index(int64_t *index, int64_t extent, int axis);

/* Adds to `offset` that of the element at `position` in row-major order, or raises IndexError. */
int offset_of_flat_position(const Layout *layout, int64_t position, int64_t *offset);

/* Whether the key picks one position. A boolean or a 0-d array does not. */
bool is_integer_key(PyObject *key);

/* Writes any array-like to the view, as NumPy's assignment converts and broadcasts it. */
int view_assign(const View *view, PyObject *value);

Py_ssize_t array_length(Array *self);
PyObject *array_iterate(Array *self);
PyObject *array_get_row(Array *self, Py_ssize_t index);
PyObject *array_get(Array *self, PyObject *key);
int array_set(Array *self, PyObject *key, PyObject *value);
