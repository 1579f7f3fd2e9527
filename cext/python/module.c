/* Makes the module cudarray._core from its types and topics. */
#define IMPORTS_NUMPY
#include "core/numpy.h"

#include "python/array.h"
#include "python/topic.h"

/* clang-format off */
#define TOPICS(X) \
    X(axes) \
    X(borrow) \
    X(create) \
    X(dispatch) \
    X(elementwise) \
    X(flat) \
    X(formula) \
    X(fourier) \
    X(hooks) \
    X(join) \
    X(kernel) \
    X(lend) \
    X(linalg) \
    X(mask) \
    X(matmul) \
    X(overlap) \
    X(rearrange) \
    X(reduce) \
    X(runtime) \
    X(scan) \
    X(scatter) \
    X(shape) \
    X(sides) \
    X(sort) \
    X(take) \
    X(ufunc)
/* clang-format on */

#define DECLARE_TOPIC(name) extern const Topic name##_topic;
TOPICS(DECLARE_TOPIC)

/* Takes over `descriptor`. */
static int add_descriptor(PyTypeObject *type, const char *name, PyObject *descriptor)
{
    int status = descriptor ? PyObject_SetAttrString((PyObject *)type, name, descriptor) : -1;
    Py_XDECREF(descriptor);
    return status;
}

static int add_methods(PyTypeObject *type, PyMethodDef *method)
{
    for (; method && method->ml_name; method++) {
        if (add_descriptor(type, method->ml_name, PyDescr_NewMethod(type, method)) < 0)
            return -1;
    }
    return 0;
}

static int add_attributes(PyTypeObject *type, PyGetSetDef *attribute)
{
    for (; attribute && attribute->name; attribute++) {
        if (add_descriptor(type, attribute->name, PyDescr_NewGetSet(type, attribute)) < 0)
            return -1;
    }
    return 0;
}

static int add_functions_and_methods(PyObject *module, PyMethodDef *function)
{
    if (function && PyModule_AddFunctions(module, function) < 0)
        return -1;
    for (; function && function->ml_name; function++) {
        PyObject *added = PyDict_GetItemString(PyModule_GetDict(module), function->ml_name);
        if (add_descriptor(generic_type, function->ml_name, PyInstanceMethod_New(added)) < 0)
            return -1;
    }
    return 0;
}

static int add_topic(PyObject *module, const Topic *topic)
{
    if ((topic->functions && PyModule_AddFunctions(module, topic->functions) < 0) ||
        add_methods(generic_type, topic->generic_methods) < 0 ||
        add_functions_and_methods(module, topic->functions_and_methods) < 0 ||
        add_methods(array_type, topic->array_methods) < 0 ||
        add_attributes(array_type, topic->array_attributes) < 0)
        return -1;
    return topic->start ? topic->start(module) : 0;
}

static int fill_module(PyObject *module)
{
    if (PyArray_ImportNumPyAPI() < 0 || generic_type_create() < 0 || array_type_create() < 0 ||
        scalar_type_create() < 0 || PyModule_AddType(module, generic_type) < 0 ||
        PyModule_AddType(module, array_type) < 0 || PyModule_AddType(module, scalar_type) < 0)
        return -1;
#define TOPIC_ADDRESS(name) &name##_topic,
    const Topic *const topics[] = {TOPICS(TOPIC_ADDRESS)};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(topics); i++) {
        if (add_topic(module, topics[i]) < 0)
            return -1;
    }
    return 0;
}

PyMODINIT_FUNC PyInit__core(void) /* NOLINT(misc-use-internal-linkage): Python looks it up */
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cudarray._core",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && fill_module(module) < 0)
        Py_CLEAR(module);
    return module;
}
