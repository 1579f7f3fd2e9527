#include "python/promotion.h"

/* By operation and the types of its first and last operands. Empty until the loop is set. */
static Resolution remembered[UFUNC_COUNT][TYPE_COUNT][TYPE_COUNT];

static PyObject *numpy_type(int type)
{
    static PyTypeObject *const weak_types[] = {&PyLong_Type, &PyFloat_Type, &PyComplex_Type};
    return type < DTYPE_COUNT ? (PyObject *)descriptor_of((DType)type)
                              : (PyObject *)weak_types[type - WEAK_INT];
}

/* A tuple of the one or two operands' entries and the result's. */
static PyObject *pack_signature(Op op, PyObject *first, PyObject *last, PyObject *result)
{
    return ops[op].arity == 1 ? PyTuple_Pack(2, first, result)
                              : PyTuple_Pack(3, first, last, result);
}

static PyObject *call_resolve_dtypes(Op op, const int *types, UfuncOptions options)
{
    PyArray_Descr *wanted = nullptr;
    if (options.dtype && !PyArray_DescrConverter2(options.dtype, &wanted))
        return nullptr;
    PyObject *out = options.out ? numpy_type(options.out->view.dtype) : Py_None;
    PyObject *given = pack_signature(op, numpy_type(types[0]), numpy_type(types[1]), out);
    PyObject *signature =
        pack_signature(op, Py_None, Py_None, wanted ? (PyObject *)Py_TYPE(wanted) : Py_None);
    PyObject *casting =
        options.casting ? Py_NewRef(options.casting) : PyUnicode_FromString("same_kind");
    PyObject *names = Py_BuildValue("(ss)", "signature", "casting");
    PyObject *method = PyObject_GetAttrString(numpy_ufuncs[op], "resolve_dtypes");
    PyObject *result = nullptr;
    if (given && signature && casting && names && method)
        result = PyObject_Vectorcall(method, (PyObject *[]){given, signature, casting}, 1, names);
    Py_XDECREF(method);
    Py_XDECREF(names);
    Py_XDECREF(casting);
    Py_XDECREF(signature);
    Py_XDECREF(given);
    Py_XDECREF(wanted);
    return result;
}

RARE static int ask_numpy(Resolution *resolution, Op op, const int *types, UfuncOptions options)
{
    PyObject *answer = call_resolve_dtypes(op, types, options);
    int status = answer ? 0 : -1;
    *resolution = (Resolution){};
    for (int i = 0; status == 0 && i <= ops[op].arity; i++)
        status = dtype_from_descriptor((PyArray_Descr *)PyTuple_GET_ITEM(answer, i),
                                       &resolution->signature[i]);
    Py_XDECREF(answer);
    return status < 0 ? -1 : loop_find(&resolution->loop, op, resolution->signature);
}

int resolve_types(Resolution *resolution, Op op, const int *types)
{
    Resolution *known = &remembered[op][types[0]][types[1]];
    if (known->loop.function) {
        *resolution = *known;
        return 0;
    }
    if (ask_numpy(resolution, op, types, (UfuncOptions){}) < 0)
        return -1;
    *known = *resolution;
    return 0;
}

static bool casts_within_kind(DType from, DType to)
{
    static const char kinds[] = "buifc";
    return from == to || strchr(kinds, dtypes[from].kind) <= strchr(kinds, dtypes[to].kind);
}

int resolve_ufunc(Resolution *resolution, Op op, const Operand *operands, UfuncOptions options)
{
    int arity = ops[op].arity;
    const Operand *last = &operands[arity - 1];
    int types[2] = {operands->type, last->type};
    if (is_given(options.dtype) || options.casting) {
        if (ask_numpy(resolution, op, types, options) < 0)
            return -1;
        return options.out ? warn_of_cast(resolution->signature[arity], options.out->view.dtype)
                           : 0;
    }
    if (operands->kind == OPERAND_WEAK && last->kind == OPERAND_WEAK) {
        types[0] = operand_default_dtype(operands);
        types[1] = operand_default_dtype(last);
    }
    if (resolve_types(resolution, op, types) < 0)
        return -1;
    if (!options.out || casts_within_kind(resolution->signature[arity], options.out->view.dtype))
        return 0;
    return ask_numpy(resolution, op, types, options); /* for NumPy's own exception */
}

int resolve_common_dtype(DType *dtype, const Operand *operands)
{
    Resolution resolution;
    if (resolve_ufunc(&resolution, OP_maximum, operands, (UfuncOptions){}) < 0)
        return -1;
    *dtype = resolution.signature[0];
    return 0;
}

int check_has_loop(Op op, DType dtype)
{
    Resolution resolution;
    return resolve_types(&resolution, op, (int[]){dtype, dtype});
}
