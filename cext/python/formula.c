/* Applies the operations of cpu/formulas.h. The package checks users' arguments first. */
#include "cpu/formulas.h"
#include "python/elementwise.h"
#include "python/topic.h"

static PyObject *apply_to_operands(Op op, Operand *operands)
{
    const Formula *formula = formula_find(op, operand_default_dtype(&operands[0]));
    int arity = ops[op].arity;
    bool all_known = true;
    for (int i = 0; i < arity; i++) {
        if (operand_fix(&operands[i], formula->signature[i]) < 0)
            return nullptr;
        all_known &= operands[i].kind == OPERAND_KNOWN;
    }
    Device device = DEVICE_CPU;
    if (operands_device(operands, arity, nullptr, &device) < 0)
        return nullptr;
    if (all_known)
        return compute_at_once(op, operands, formula->signature, (Loop){formula->function, nullptr},
                               device);
    return result_from_node(map_operands(op, operands, formula->signature, device));
}

/* `self` is the operation's number. */
static PyObject *apply_formula(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    Op op = (Op)PyLong_AsLong(self);
    int arity = ops[op].arity;
    if (count != arity)
        return PyErr_Format(PyExc_TypeError, "%s() takes %d operands", ops[op].name, arity);
    Operand operands[MAX_ARITY];
    if (operands_open(operands, args, arity) < 0)
        return nullptr;
    PyObject *result = apply_to_operands(op, operands);
    operands_close(operands, arity);
    return result;
}

static int add_formula(PyObject *module, Op op)
{
    static PyMethodDef definitions[OP_COUNT];
    definitions[op] = (PyMethodDef){ops[op].name, (PyCFunction)(void (*)(void))apply_formula,
                                    METH_FASTCALL, nullptr};
    PyObject *number = PyLong_FromLong(op);
    PyObject *function = number ? PyCFunction_New(&definitions[op], number) : nullptr;
    int status = PyModule_AddObjectRef(module, ops[op].name, function);
    Py_XDECREF(function);
    Py_XDECREF(number);
    return status;
}

static int start(PyObject *module)
{
    for (Op op = (Op)UFUNC_COUNT; op < OP_COUNT; op++) {
        if (formula_find(op, FLOAT64) && add_formula(module, op) < 0)
            return -1;
    }
    return 0;
}

const Topic formula_topic = {.start = start};
