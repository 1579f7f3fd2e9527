#include "python/kernel_arguments.h"

#include <math.h>
#include <stdarg.h>

#include "core/cast.h"
#include "graph/host.h"
#include "python/operand.h"

static int refuse(Slot slot, PyObject *category, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *reason = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (reason)
        PyErr_Format(category, "%U %U", slot.label, reason);
    Py_XDECREF(reason);
    return -1;
}

/* The dtype of one whole element, or DTYPE_COUNT. A pair of floats, such as float2, is complex. */
static DType element_dtype(const Parameter *parameter)
{
    if (parameter->element_size == parameter->item_size)
        return dtype_find(parameter->kind, parameter->item_size);
    bool is_pair = parameter->kind == 'f' && parameter->element_size == 2 * parameter->item_size;
    return is_pair ? dtype_find('c', parameter->element_size) : DTYPE_COUNT;
}

int64_t parameter_bytes(const Parameter *parameter)
{
    if (parameter->form == FORM_VALUE)
        return parameter->element_size;
    int64_t words = parameter->form == FORM_POINTER ? 1 : 1 + 2 * max64(parameter->ndim, 1);
    return words * (int64_t)sizeof(int64_t);
}

int slot_check(Slot slot)
{
    if (slot.parameter->form == FORM_VIEW && element_dtype(slot.parameter) == DTYPE_COUNT)
        return refuse(slot, PyExc_TypeError,
                      "is a view of a type that is none of the dtypes: use a pointer");
    return 0;
}

static int refuse_non_array(Slot slot, PyObject *argument)
{
    if (PyArray_Check(argument))
        return refuse(slot, PyExc_TypeError,
                      "takes a cudarray array, not a NumPy array: pass cudarray.from_numpy(x), "
                      "with copy=False if the kernel's writes are to reach x");
    return refuse(slot, PyExc_TypeError, "takes a cudarray array, not %s",
                  Py_TYPE(argument)->tp_name);
}

static int refuse_dtype(Slot slot, DType wanted, DType given)
{
    return refuse(slot, PyExc_TypeError, "takes an array of %s, not %s", dtypes[wanted].name,
                  dtypes[given].name);
}

static int check_pointer(Slot slot, const View *view)
{
    const Parameter *parameter = slot.parameter;
    const Layout *layout = &view->layout;
    DType part = dtype_find(parameter->kind, parameter->item_size);
    if (part != DTYPE_COUNT && view->dtype != part && view->dtype != element_dtype(parameter))
        return refuse_dtype(slot, part, view->dtype);
    if (!layout_is_contiguous(layout, 'C'))
        return refuse(slot, PyExc_TypeError,
                      "is a pointer, so it takes a C-contiguous array: %s, or declare it as a "
                      "cudarray::view, which takes any strides",
                      layout_is_contiguous(layout, 'F')
                          ? "pass a.T if the kernel expects column-major order"
                          : "pass a copy");
    return 0;
}

static int fill_view(Slot slot, const View *view, int64_t *words)
{
    const Layout *layout = &view->layout;
    if (view->dtype != element_dtype(slot.parameter))
        return refuse_dtype(slot, element_dtype(slot.parameter), view->dtype);
    if (layout->ndim != slot.parameter->ndim)
        return refuse(slot, PyExc_TypeError, "takes a %d-dimensional array, not one of shape %s",
                      slot.parameter->ndim, shape_text(layout).text);
    for (int axis = 0; axis < layout->ndim; axis++) {
        words[1 + axis] = layout->shape[axis];
        words[1 + layout->ndim + axis] = layout->strides[axis];
    }
    return 0;
}

static int fill_array(Slot slot, PyObject *argument, char *bytes)
{
    bool is_pointer = slot.parameter->form == FORM_POINTER;
    if (!is_array(argument))
        return is_pointer && argument == Py_None ? 0 : refuse_non_array(slot, argument);
    const Array *array = (Array *)argument;
    if (view_device(&array->view) != DEVICE_CUDA)
        return refuse(slot, PyExc_TypeError,
                      "takes an array on the GPU, not on 'cpu': move it with to_device('cuda')");
    if ((is_pointer ? check_pointer(slot, &array->view)
                    : fill_view(slot, &array->view, (int64_t *)bytes)) < 0)
        return -1;
    if (slot.parameter->writes && !array->writeable)
        return refuse(slot, PyExc_ValueError,
                      "may be written, but the array is read-only: make its elements const, or "
                      "pass a copy");
    return 0;
}

/* A value fits any dtype of its own or a later class: bool, integer, float, complex. */
static int class_of(DType dtype)
{
    return (dtype != BOOL) + is_inexact(dtype) + is_complex(dtype);
}

/* The argument as a Python number, or None if it is not one. */
static PyObject *python_number(PyObject *argument, int *number_class)
{
    Item item = {};
    if (is_array(argument) && ((Array *)argument)->view.layout.ndim == 0) {
        const View *view = &((Array *)argument)->view;
        *number_class = class_of(view->dtype);
        if (view_get_item(view, view->layout.offset, &item) < 0)
            return nullptr;
        return item_to_python(view->dtype, &item);
    }
    if (is_scalar(argument) && scalar_resolve((Scalar *)argument) < 0)
        return nullptr;
    if (!is_scalar(argument) && !PyArray_CheckAnyScalar(argument))
        Py_RETURN_NONE;
    Operand operand;
    if (operand_open(&operand, argument, DTYPE_COUNT) < 0) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError))
            return nullptr;
        PyErr_Clear();
        Py_RETURN_NONE;
    }
    DType dtype = operand_default_dtype(&operand);
    *number_class = class_of(dtype);
    PyObject *number =
        operand.kind == OPERAND_WEAK ? Py_NewRef(argument) : item_to_python(dtype, &operand.item);
    operands_close(&operand, 1);
    return number;
}

/* These two return whether the number is in range, and leave no exception. */
static bool convert_integer(Item *item, DType dtype, PyObject *number)
{
    DType widest = is_signed(dtype) ? INT64 : UINT64;
    Item wide = {.uint64 = is_signed(dtype) ? (uint64_t)PyLong_AsLongLong(number)
                                            : PyLong_AsUnsignedLongLong(number)};
    bool overflowed = PyErr_Occurred();
    PyErr_Clear();
    *item = cast_item(dtype, widest, &wide);
    return !overflowed && cast_item(widest, dtype, item).uint64 == wide.uint64;
}

static bool convert_inexact(Item *item, DType dtype, PyObject *number)
{
    Py_complex value = PyComplex_AsCComplex(number);
    bool overflowed = PyErr_Occurred();
    PyErr_Clear();
    *item = cast_item(dtype, COMPLEX128, &(Item){.parts = {value.real, value.imag}});
    Item rounded = cast_item(COMPLEX128, dtype, item);
    return !overflowed && !isinf(rounded.parts[0]) == !isinf(value.real) &&
           !isinf(rounded.parts[1]) == !isinf(value.imag);
}

static int fill_number(Slot slot, DType dtype, PyObject *argument, char *bytes)
{
    int number_class = 0;
    PyObject *number = python_number(argument, &number_class);
    if (!number)
        return -1;
    Item item = {};
    int status = 0;
    if (number == Py_None || number_class > class_of(dtype))
        status =
            refuse(slot, PyExc_TypeError, "takes a scalar that converts to %s, not %s",
                   dtypes[dtype].name, Py_TYPE(number == Py_None ? argument : number)->tp_name);
    else if (!(is_inexact(dtype) ? convert_inexact : convert_integer)(&item, dtype, number))
        status = refuse(slot, PyExc_OverflowError, "is %s, which cannot hold %R",
                        dtypes[dtype].name, number);
    memcpy(bytes, &item, itemsize(dtype));
    Py_DECREF(number);
    return status;
}

static int fill_structure(Slot slot, PyObject *argument, char *bytes)
{
    int size = slot.parameter->element_size;
    bool has_bytes = PyBytes_Check(argument) || PyArray_IsScalar(argument, Void);
    Py_buffer buffer = {};
    if (has_bytes && PyObject_GetBuffer(argument, &buffer, PyBUF_SIMPLE) < 0)
        return -1;
    bool fits = buffer.len == size;
    if (fits)
        memcpy(bytes, buffer.buf, size);
    PyBuffer_Release(&buffer);
    return fits ? 0
                : refuse(slot, PyExc_TypeError,
                         "is a structure, so it takes %d bytes, as bytes or a NumPy record", size);
}

int slot_fill(Slot slot, PyObject *argument, char *bytes)
{
    if (slot.parameter->form != FORM_VALUE)
        return fill_array(slot, argument, bytes);
    DType dtype = element_dtype(slot.parameter);
    bool is_compound = slot.parameter->element_size != slot.parameter->item_size;
    if (dtype == DTYPE_COUNT ||
        (is_compound && (PyBytes_Check(argument) || PyArray_IsScalar(argument, Void))))
        return fill_structure(slot, argument, bytes);
    return fill_number(slot, dtype, argument, bytes);
}

int slot_place(Slot slot, char *address, char *bytes)
{
    if ((uintptr_t)address % slot.parameter->alignment != 0)
        return refuse(slot, PyExc_TypeError,
                      "takes an array that starts at a multiple of %d bytes: pass a copy",
                      slot.parameter->alignment);
    memcpy(bytes, (void *)&address, sizeof address);
    return 0;
}
