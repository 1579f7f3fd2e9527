/* Reading and writing under a boolean mask of an array's whole shape. */
#include "graph/masked_write.h"
#include "graph/selection.h"
#include "python/operand.h"
#include "python/runtime.h"
#include "python/topic.h"

static int check_mask(const View *mask, const View *masked)
{
    if (mask->dtype == BOOL && view_device(mask) == view_device(masked) &&
        layout_same_shape(&mask->layout, &masked->layout))
        return 0;
    PyErr_Format(PyExc_IndexError,
                 "a %s mask of shape %s does not match an array of shape %s on %s",
                 dtypes[mask->dtype].name, shape_text(&mask->layout).text,
                 shape_text(&masked->layout).text, device_name(view_device(masked)));
    return -1;
}

static PyObject *select_by_mask(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *mask = nullptr;
    Array *array = nullptr;
    if (!PyArg_ParseTuple(args, "O&|O&:select", array_converter, &mask, array_converter, &array) ||
        check_mask(&mask->view, array ? &array->view : &mask->view) < 0)
        return nullptr;
    Node *source = array ? view_read(&array->view) : nullptr;
    Node *chooser = source || !array ? view_read(&mask->view) : nullptr;
    Node *selection = chooser ? record_selection(source, chooser) : nullptr;
    node_release(chooser);
    node_release(source);
    return array_from_node(selection);
}

static int assign_operand(const View *view, const View *mask, Operand *operand)
{
    Device device = view_device(view);
    if (operand_ndim(operand) > 1) {
        PyErr_Format(PyExc_TypeError, "a value assigned under a mask has at most one axis, not %d",
                     operand_ndim(operand));
        return -1;
    }
    if (operand_fix(operand, view->dtype) < 0 || warn_of_cast(operand->type, view->dtype) < 0 ||
        operands_device(operand, 1, view, &device) < 0)
        return -1;
    Node *value = operand_read(operand, view->dtype, device);
    Node *chooser = value ? view_read(mask) : nullptr;
    int status = chooser ? view_write_masked(view, chooser, value) : -1;
    node_release(chooser);
    node_release(value);
    return status;
}

static PyObject *assign_masked(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    Array *mask = nullptr;
    PyObject *value = nullptr;
    Operand operand;
    if (!PyArg_ParseTuple(args, "O&O&O:assign_masked", array_converter, &array, array_converter,
                          &mask, &value) ||
        array_check_writeable(array) < 0 || check_mask(&mask->view, &array->view) < 0 ||
        operand_open(&operand, value, array->view.dtype) < 0)
        return nullptr;
    int status = assign_operand(&array->view, &mask->view, &operand);
    operands_close(&operand, 1);
    return status < 0 ? nullptr : PyBool_FromLong(status);
}

const Topic mask_topic = {
    .functions =
        (PyMethodDef[]){
            {"select", select_by_mask, METH_VARARGS,
             DOC("select($module, mask, a=..., /)",
                 "The elements of `a`, or the flat positions, at which the mask is set.")},
            {"assign_masked", assign_masked, METH_VARARGS,
             DOC("assign_masked($module, a, mask, value, /)",
                 "Does `a[mask] = value` and returns True, if that can fuse.")},
            {nullptr},
        },
};
