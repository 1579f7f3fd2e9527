#include "python/buffer.h"

#include "core/gate.h"
#include "memory/coherence.h"
#include "memory/mirror.h"
#include "python/sides.h"

/* What a buffer's `internal` points at. */
typedef struct {
    Block *block; /* or nullptr; the storage keeps it until its export ends with the buffer */
    Py_ssize_t strides[];
} Export;

static bool asks_for(int flags, int request)
{
    return (flags & request) == request;
}

static const char *refusal(const Array *array, int flags)
{
    bool is_c = layout_is_contiguous(&array->view.layout, 'C');
    bool is_fortran = layout_is_contiguous(&array->view.layout, 'F');
    if (asks_for(flags, PyBUF_WRITABLE) && !array->writeable)
        return "the array is read-only";
    if (!is_c && (!asks_for(flags, PyBUF_STRIDES) || asks_for(flags, PyBUF_C_CONTIGUOUS)))
        return "the array is not C-contiguous";
    if (!is_fortran && asks_for(flags, PyBUF_F_CONTIGUOUS))
        return "the array is not Fortran-contiguous";
    if (!is_c && !is_fortran && asks_for(flags, PyBUF_ANY_CONTIGUOUS))
        return "the array is not contiguous";
    return nullptr;
}

/* While the device side is the truth, the host gets a read-only copy. */
static int get_snapshot(const Array *self, Py_buffer *buffer, int flags)
{
    if (asks_for(flags, PyBUF_WRITABLE)) {
        PyErr_SetString(PyExc_BufferError,
                        "the array's device side is exported, so its host side is read-only");
        return -1;
    }
    PyObject *copy = array_to_numpy(self);
    if (!copy)
        return -1;
    PyArray_CLEARFLAGS((PyArrayObject *)copy, NPY_ARRAY_WRITEABLE);
    int status = PyObject_GetBuffer(copy, buffer, flags);
    Py_DECREF(copy);
    return status;
}

/* Borrowed. Creating a list may collect garbage, and so run Python code. */
static PyObject *mirrors_of(Array *array)
{
    Array *owner = array->own.value ? array : (Array *)array->base;
    if (!owner->mirrors) {
        PyObject *list = PyList_New(0);
        if (owner->mirrors)
            Py_XDECREF(list);
        else
            owner->mirrors = list;
    }
    return owner->mirrors;
}

static int get_buffer(Array *self, Py_buffer *buffer, int flags)
{
    buffer->obj = nullptr;
    const char *reason = refusal(self, flags);
    if (reason) {
        PyErr_SetString(PyExc_BufferError, reason);
        return -1;
    }
    PyObject *mirrors = mirrors_of(self);
    Block *block = mirrors ? storage_claim(self->view.storage) : nullptr;
    if (!block)
        return -1;
    if (block->exports > 0 && block->truth == SIDE_DEVICE)
        return get_snapshot(self, buffer, flags);

    const Layout *layout = &self->view.layout;
    int size = itemsize(self->view.dtype);
    int64_t bytes = layout_size(layout) * size;
    Export *export = allocate(sizeof *export + layout->ndim * sizeof(Py_ssize_t));
    if (!export || mirror_keep_mapped(block, mirrors) < 0 ||
        block_export(block, SIDE_HOST, bytes ? fine_runs_of(layout, size) : single_run(0, 0)) < 0) {
        PyMem_Free(export);
        return -1;
    }
    /* numpy.ndarray(buffer=) asks like this, releases the buffer at once and goes on using it. */
    export->block = (flags & ~PyBUF_WRITABLE) == PyBUF_ANY_CONTIGUOUS ? nullptr : block;
    /* An empty array is contiguous, but memoryview judges that by its stride. */
    for (int axis = 0; axis < layout->ndim; axis++)
        export->strides[axis] = (bytes ? layout->strides[axis] : 1) * size;
    *buffer = (Py_buffer){
        .buf = block->data[SIDE_HOST] + (bytes ? layout->offset * size : 0),
        .obj = Py_NewRef(self),
        .len = bytes,
        .itemsize = size,
        .readonly = !self->writeable,
        .ndim = asks_for(flags, PyBUF_ND) ? layout->ndim : 1,
        .format = asks_for(flags, PyBUF_FORMAT) ? (char *)dtypes[self->view.dtype].format : nullptr,
        .shape = asks_for(flags, PyBUF_ND) && layout->ndim > 0 ? layout->shape : nullptr,
        .strides = asks_for(flags, PyBUF_STRIDES) && layout->ndim > 0 ? export->strides : nullptr,
        .internal = export,
    };
    return 0;
}

int array_get_buffer(Array *self, Py_buffer *buffer, int flags)
{
    int status = get_buffer(self, buffer, flags);
    /* NumPy discards this error and asks again another way, which would lose a Ctrl-C. */
    if (status < 0 && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
    return status;
}

void array_release_buffer(Array *Py_UNUSED(self), Py_buffer *buffer)
{
    Export *export = buffer->internal;
    if (export->block) {
        gate_pass();
        block_end_export(export->block);
    }
    PyMem_Free(export);
}
