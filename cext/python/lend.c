/* Lends an array's memory to other libraries: in a DLPack capsule, or as a bare device address. */
#include "core/gate.h"
#include "driver/driver.h"
#include "memory/coherence.h"
#include "python/array.h"
#include "python/dlpack_abi.h"
#include "python/topic.h"

/* The capsule owns this until a consumer takes it, and either one ends it through the deleter. */
typedef struct {
    union {
        DLLegacy legacy;
        DLVersioned versioned;
    };
    Array *array;
    Block *block;         /* the array's storage keeps it while it is exported */
    bool on_other_stream; /* the consumer's work is not ordered with ours */
    int64_t dimensions[]; /* the shape, then the strides */
} Loan;

/* Makes `side` the truth for the array's elements, and gives the address of the first. */
static Block *export_array(Array *array, Side side, char **first)
{
    const Layout *layout = &array->view.layout;
    int size = itemsize(array->view.dtype);
    bool is_empty = layout_size(layout) == 0;
    Block *block = storage_claim(array->view.storage);
    if (!block || block_export(block, side,
                               is_empty ? single_run(0, 0) : footprint_of(layout, size).runs) < 0)
        return nullptr;
    *first = is_empty ? nullptr : block->data[side] + layout->offset * size;
    return block;
}

/* The consumer may let go with work still queued. A failure shows at the next checked call. */
static void wait_for_consumer(void)
{
    if (!driver_enter_quietly())
        return;
    PyThreadState *thread = gate_release_gil();

    driver.cuCtxSynchronize();
    gate_acquire_gil(thread);
}

/* Called on any thread, with or without the GIL, and perhaps after the interpreter has gone. */
static void end_loan(Loan *loan)
{
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    if (loan->on_other_stream)
        wait_for_consumer();
    gate_pass();
    block_end_export(loan->block);
    Py_DECREF(loan->array);
    PyMem_Free(loan);
    PyGILState_Release(state);
}

static void delete_legacy(DLLegacy *self)
{
    end_loan(self->context);
}

static void delete_versioned(DLVersioned *self)
{
    end_loan(self->context);
}

static void destroy_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, DL_LEGACY_NAME) || PyCapsule_IsValid(capsule, DL_VERSIONED_NAME))
        end_loan(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static DLTensor describe(Loan *loan, Side side, char *first)
{
    const View *view = &loan->array->view;
    Layout layout = {.shape = loan->dimensions, .strides = loan->dimensions + view->layout.ndim};
    layout_copy(&layout, &view->layout);
    /* Consumers judge even the strides that mean nothing. */
    for (int axis = 0; axis < layout.ndim; axis++)
        layout.strides[axis] = layout.shape[axis] > 1 ? layout.strides[axis] : 1;
    if (layout_is_contiguous(&layout, 'C'))
        layout_make_contiguous(&layout, 'C');
    const char *kinds = DL_KINDS;
    return (DLTensor){
        .data = first,
        .device = {.type = side == SIDE_HOST ? DL_CPU : DL_CUDA},
        .ndim = layout.ndim,
        .dtype = {strchr(kinds, dtypes[view->dtype].kind) - kinds, 8 * itemsize(view->dtype), 1},
        .shape = layout.shape,
        .strides = layout.strides,
    };
}

static int check_has_device_side(const Array *array)
{
    if (view_device(&array->view) == DEVICE_CUDA)
        return 0;
    PyErr_SetString(PyExc_BufferError, "an array of the 'cpu' device has no memory on the GPU");
    return -1;
}

static PyObject *to_capsule(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    int on_gpu = 0;
    int is_versioned = 0;
    int is_copy = 0;
    int on_other_stream = 0;
    if (!PyArg_ParseTuple(args, "O&pppp:to_capsule", array_converter, &array, &on_gpu,
                          &is_versioned, &is_copy, &on_other_stream) ||
        (on_gpu && check_has_device_side(array) < 0))
        return nullptr;
    Side side = on_gpu ? SIDE_DEVICE : SIDE_HOST;
    char *first = nullptr;
    Loan *loan = allocate(sizeof *loan + 2 * sizeof(int64_t) * array->view.layout.ndim);
    Block *block = loan ? export_array(array, side, &first) : nullptr;
    if (!block) {
        PyMem_Free(loan);
        return nullptr;
    }
    loan->array = (Array *)Py_NewRef(array);
    loan->block = block;
    loan->on_other_stream = on_gpu && on_other_stream;
    DLTensor tensor = describe(loan, side, first);
    uint64_t flags = (array->writeable ? 0 : DL_READ_ONLY) | (is_copy ? DL_IS_COPIED : 0);
    if (is_versioned)
        loan->versioned = (DLVersioned){
            DL_MAJOR_VERSION, DL_MINOR_VERSION, loan, delete_versioned, flags, tensor};
    else
        loan->legacy = (DLLegacy){tensor, loan, delete_legacy};
    PyObject *capsule =
        PyCapsule_New(loan, is_versioned ? DL_VERSIONED_NAME : DL_LEGACY_NAME, destroy_capsule);
    if (!capsule)
        end_loan(loan);
    return capsule;
}

static PyObject *lend_for_good(PyObject *Py_UNUSED(module), PyObject *object)
{
    Array *array = nullptr;
    char *first = nullptr;
    if (!array_converter(object, (void *)&array) || check_has_device_side(array) < 0 ||
        !export_array(array, SIDE_DEVICE, &first))
        return nullptr;
    return PyLong_FromVoidPtr(first);
}

static PyObject *order_streams(PyObject *Py_UNUSED(module), PyObject *args)
{
    static CUevent event; /* a wait refers to the latest record, so one event serves all */
    unsigned long long earlier = 0;
    unsigned long long later = 0;
    Array *array = nullptr; /* its being on the GPU shows that the driver has started */
    if (!PyArg_ParseTuple(args, "O&KK:order_streams", array_converter, &array, &earlier, &later) ||
        check_has_device_side(array) < 0)
        return nullptr;
    gate_pass();
    const char *action = "order the work of two streams";
    if (driver_enter() < 0 ||
        (!event &&
         driver_check(driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), action) < 0) ||
        driver_check(driver.cuEventRecord(event, (CUstream)earlier), action) < 0 ||
        driver_check(driver.cuStreamWaitEvent((CUstream)later, event, 0), action) < 0)
        return nullptr;
    Py_RETURN_NONE;
}

const Topic lend_topic = {
    .functions =
        (PyMethodDef[]){
            {"to_capsule", to_capsule, METH_VARARGS,
             DOC("to_capsule($module, a, on_gpu, versioned, is_copy, on_other_stream, /)",
                 "A DLPack capsule over one side of the array, which is shared until it ends.")},
            {"lend_for_good", lend_for_good, METH_O,
             DOC("lend_for_good($module, a, /)",
                 "The device address of the first element. The array is shared from now on.")},
            {"order_streams", order_streams, METH_VARARGS,
             DOC("order_streams($module, a, earlier, later, /)",
                 "Makes the stream `later` wait for what is queued on `earlier`, on the GPU of "
                 "`a`.")},
            {nullptr},
        },
};
