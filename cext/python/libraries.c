#include "python/libraries.h"

#include "graph/placement.h"
#include "memory/device.h"
#include "python/hooks.h"

int library_require(Library *library)
{
    if (library->is_ready)
        return 0;
    PyObject *name = PyUnicode_FromString(library->name);
    PyObject *found = name ? hook_call(HOOK_library_path, &name, 1) : nullptr;
    PyObject *path = found ? PyUnicode_EncodeFSDefault(found) : nullptr;
    int status = path ? library_load(library, PyBytes_AS_STRING(path)) : -1;
    if (path && status < 0 && PyErr_ExceptionMatches(PyExc_MemoryError)) {
        PyErr_Clear(); /* libraries allocate for themselves, and the pool may hold all there is */
        status = device_trim() < 0 ? -1 : library_load(library, PyBytes_AS_STRING(path));
    }
    Py_XDECREF(name);
    Py_XDECREF(found);
    Py_XDECREF(path);
    return status;
}

int packed_array_converter(PyObject *object, void *array)
{
    if (!array_converter(object, array))
        return 0;
    const View *view = &((Array *)object)->view;
    if (view_device(view) == DEVICE_CUDA && layout_is_contiguous(&view->layout, 'C') &&
        layout_size(&view->layout) > 0)
        return 1;
    PyErr_SetString(PyExc_ValueError, "expected a C-contiguous array with elements on the GPU");
    return 0;
}

Array *library_result(DType dtype, Device device, Layout *layout)
{

    layout_make_contiguous(layout, 'C');
    return (Array *)array_from_node(node_for_result(dtype, device, layout));
}
