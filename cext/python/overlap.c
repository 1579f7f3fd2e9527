/* Whether two arrays share memory. For two of ours, nothing is computed or moved. */
#include "python/array.h"
#include "python/topic.h"

constexpr uintptr_t MADE_UP_ADDRESS = 4096;

static PyObject *numpy_shares_memory;
static PyObject *numpy_may_share_memory;

/* Where exported or borrowed memory starts, which another storage may borrow too. Otherwise 0. */
static uintptr_t shared_address(const View *view)
{
    const Node *value = view->storage->value;
    if (value->kind != NODE_BLOCK || !node_reads_shared(value))
        return 0;
    return (uintptr_t)value->block->data[value->block->truth];
}

/* The addresses that a view spans, if its storage starts at `origin`. */
static Range span_of(const View *view, uintptr_t origin)
{
    Range span = layout_span(&view->layout);
    int64_t size = itemsize(view->dtype);
    return (Range){(int64_t)origin + span.start * size, (int64_t)origin + span.end * size};
}

/* A NumPy array that lies as the view does. It must never be read. */
static PyObject *stand_in(const View *view, uintptr_t origin)
{
    void *first = (void *)(origin + view->layout.offset * itemsize(view->dtype));
    return numpy_array_like(view->dtype, &view->layout, first);
}

static PyObject *test_views(PyObject *test, const View *a, const View *b, PyObject *max_work)
{
    bool is_one_storage = a->storage == b->storage;
    uintptr_t a_origin = is_one_storage ? MADE_UP_ADDRESS : shared_address(a);
    uintptr_t b_origin = is_one_storage ? MADE_UP_ADDRESS : shared_address(b);
    if (!a_origin || !b_origin || layout_size(&a->layout) == 0 || layout_size(&b->layout) == 0)
        Py_RETURN_FALSE;
    if (test == numpy_may_share_memory && !max_work) {
        Range first = span_of(a, a_origin);
        Range second = span_of(b, b_origin);
        return PyBool_FromLong(first.start < second.end && second.start < first.end);
    }
    PyObject *first = stand_in(a, a_origin);
    PyObject *second = first ? stand_in(b, b_origin) : nullptr;
    PyObject *result =
        second ? PyObject_CallFunctionObjArgs(test, first, second, max_work, nullptr) : nullptr;
    Py_XDECREF(first);
    Py_XDECREF(second);
    return result;
}

static PyObject *test_call(PyObject *test, const char *name, Call call)
{
    PyObject *values[3];
    if (parse_call(name, call, (const char *[]){"a", "b", "max_work", nullptr}, 2, values) < 0)
        return nullptr;
    if (is_array(values[0]) && is_array(values[1]))
        return test_views(test, &((Array *)values[0])->view, &((Array *)values[1])->view,
                          values[2]);
    return PyObject_CallFunctionObjArgs(test, values[0], values[1], values[2], nullptr);
}

static PyObject *shares_memory(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords)
{
    return test_call(numpy_shares_memory, "shares_memory", (Call){args, count, keywords});
}

static PyObject *may_share_memory(PyObject *Py_UNUSED(module), PyObject *const *args,
                                  Py_ssize_t count, PyObject *keywords)
{
    return test_call(numpy_may_share_memory, "may_share_memory", (Call){args, count, keywords});
}

/* A function of NumPy's, without the dispatch that would lead back here. */
static PyObject *implementation_of(const char *name)
{
    PyObject *function = import_attribute("numpy", name);
    PyObject *implementation =
        function ? PyObject_GetAttrString(function, "_implementation") : nullptr;
    Py_XDECREF(function);
    return implementation;
}

static int start(PyObject *Py_UNUSED(module))
{
    numpy_shares_memory = implementation_of("shares_memory");
    numpy_may_share_memory = numpy_shares_memory ? implementation_of("may_share_memory") : nullptr;
    return numpy_may_share_memory ? 0 : -1;
}

const Topic overlap_topic = {
    .functions =
        (PyMethodDef[]){
            {"shares_memory", FASTCALL(shares_memory),
             DOC("shares_memory($module, a, b, /, max_work=-1)",
                 "Whether some byte belongs to an element of both arrays.")},
            {"may_share_memory", FASTCALL(may_share_memory),
             DOC("may_share_memory($module, a, b, /, max_work=0)",
                 "Whether the spans of memory of the two arrays overlap.")},
            {nullptr},
        },
    .start = start,
};
