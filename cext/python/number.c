#include "python/number.h"

#include "python/elementwise.h"
#include "python/hooks.h"

/* Whether the object is another library's array, which decides what an operator means. */
static bool claims_operators(PyObject *object)
{
    return overrides_numpy(object) || (!PyArray_Check(object) && !PyArray_IsAnyScalar(object) &&
                                       PyArray_GetPriority(object, NPY_PRIORITY) > NPY_PRIORITY);
}

static bool may_hold_numbers(PyObject *object)
{
    if (PyUnicode_Check(object) || PyBytes_Check(object))
        return false;
    return PyArray_IsAnyScalar(object) || PySequence_Check(object) ||
           PyObject_CheckBuffer(object) || PyObject_HasAttrString(object, "__array__");
}

/* Whether the operator is left to this operand's own type. */
static bool is_foreign(PyObject *object)
{
    return !is_familiar(object) && (claims_operators(object) || !may_hold_numbers(object));
}

/* As with NumPy's scalars, `[0] * a.sum()` repeats the list. */
static bool repeats(PyObject *count, PyObject *sequence)
{
    return is_scalar(count) && (PyList_Check(sequence) || PyTuple_Check(sequence));
}

static PyObject *binary(Op op, PyObject *left, PyObject *right, bool in_place)
{
    bool has_foreign = is_foreign(left) || is_foreign(right);
    if (has_foreign && in_place && overrides_numpy(right))
        return PyObject_CallMethod(left, "_update_with_foreign", "sO", ops[op].name, right);
    if (has_foreign || (op == OP_multiply && (repeats(left, right) || repeats(right, left))))
        Py_RETURN_NOTIMPLEMENTED;
    return apply_ufunc(op, (PyObject *[]){left, right},
                       (UfuncOptions){.out = in_place ? (Array *)left : nullptr});
}

#define DEFINE_OPERATOR(slot, op)                                                                  \
    PyObject *slot##_operator(PyObject *left, PyObject *right)                                     \
    {                                                                                              \
        return binary(OP_##op, left, right, false);                                                \
    }                                                                                              \
    PyObject *slot##_in_place(PyObject *left, PyObject *right)                                     \
    {                                                                                              \
        return binary(OP_##op, left, right, true);                                                 \
    }
OPERATORS(DEFINE_OPERATOR)

#define DEFINE_UNARY_OPERATOR(op)                                                                  \
    PyObject *op##_operator(PyObject *operand)                                                     \
    {                                                                                              \
        return apply_ufunc(OP_##op, &operand, (UfuncOptions){});                                   \
    }
DEFINE_UNARY_OPERATOR(negative)
DEFINE_UNARY_OPERATOR(positive)
DEFINE_UNARY_OPERATOR(absolute)
DEFINE_UNARY_OPERATOR(invert)

/* NumPy's operator, unlike its ufunc, takes these short cuts for every dtype. */
static Op operator_for_exponent(const Array *base, PyObject *exponent)
{
    int overflow = 0;
    long whole = PyLong_CheckExact(exponent) ? PyLong_AsLongAndOverflow(exponent, &overflow) : 0;
    if (whole == 2)
        return OP_square;
    if (!is_inexact(base->view.dtype) || overflow)
        return OP_power;
    if (whole == -1)
        return OP_reciprocal;
    return PyFloat_CheckExact(exponent) && PyFloat_AS_DOUBLE(exponent) == 0.5 ? OP_sqrt : OP_power;
}

static PyObject *power(PyObject *left, PyObject *right, PyObject *modulus, bool in_place)
{
    if (modulus != Py_None)
        Py_RETURN_NOTIMPLEMENTED;
    return binary(is_array(left) ? operator_for_exponent((Array *)left, right) : OP_power, left,
                  right, in_place);
}

PyObject *power_operator(PyObject *left, PyObject *right, PyObject *modulus)
{
    return power(left, right, modulus, false);
}

PyObject *power_in_place(PyObject *left, PyObject *right, PyObject *modulus)
{
    return power(left, right, modulus, true);
}

PyObject *divmod_operator(PyObject *left, PyObject *right)
{
    PyObject *quotient = floor_divide_operator(left, right);
    if (!quotient || quotient == Py_NotImplemented)
        return quotient;
    return Py_BuildValue("NN", quotient, remainder_operator(left, right));
}

PyObject *matmul_operator(PyObject *left, PyObject *right)
{
    if (is_foreign(left) || is_foreign(right))
        Py_RETURN_NOTIMPLEMENTED;
    return hook_call(HOOK_matmul, (PyObject *[]){left, right}, 2);
}

PyObject *matmul_in_place(PyObject *left, PyObject *right)
{
    PyObject *product = matmul_operator(left, right);
    if (!product || product == Py_NotImplemented)
        return product;
    const Layout *layout = &((Array *)left)->view.layout;
    PyObject *result = nullptr;
    if (is_array(product) && layout_same_shape(&((Array *)product)->view.layout, layout))
        /* A maximum with itself is a copy by the casting rules of `out=`, for every dtype. */
        result = apply_ufunc(OP_maximum, (PyObject *[]){product, product},
                             (UfuncOptions){.out = (Array *)left});
    else
        PyErr_Format(PyExc_ValueError, "in-place matrix multiplication must keep the shape %s",
                     shape_text(layout).text);
    Py_DECREF(product);
    return result;
}

PyObject *compare(PyObject *left, PyObject *right, int comparison)
{
    static const Op comparisons[] = {[Py_LT] = OP_less,    [Py_LE] = OP_less_equal,
                                     [Py_EQ] = OP_equal,   [Py_NE] = OP_not_equal,
                                     [Py_GT] = OP_greater, [Py_GE] = OP_greater_equal};
    /* Left to Python, these would compare identities and give one bool. */
    if ((comparison == Py_EQ || comparison == Py_NE) && is_foreign(right) &&
        !claims_operators(right))
        return PyObject_CallMethod(left, "_compare_to_object", "Oi", right, comparison == Py_EQ);
    return binary(comparisons[comparison], left, right, false);
}
