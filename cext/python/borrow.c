/* Arrays over the memory of other libraries.
 *
 * Giving memory back runs its owner's code. So owners are held by the array's `base`, which no
 * evaluation releases, and never by its block. */
#include "core/gate.h"
#include "driver/driver.h"
#include "python/array.h"
#include "python/dlpack_abi.h"
#include "python/runtime.h"
#include "python/topic.h"

#define TAKEN_TENSOR "cudarray.dlpack_tensor"
#define DEVICE_OWNER "cudarray.device_owner"

/* A destructor may run while an exception is on its way, and has nobody to report to. */
static void run_quietly(void (*function)(void *), void *argument)
{
    PyObject *type = nullptr;
    PyObject *value = nullptr;
    PyObject *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    function(argument);
    PyErr_Restore(type, value, traceback);
}

static void delete_legacy(void *pointer)
{
    DLLegacy *managed = pointer;
    if (managed->deleter)
        managed->deleter(managed);
}

static void delete_versioned(void *pointer)
{
    DLVersioned *managed = pointer;
    if (managed->deleter)
        managed->deleter(managed);
}

static void destroy_legacy(PyObject *capsule)
{
    run_quietly(delete_legacy, PyCapsule_GetPointer(capsule, TAKEN_TENSOR));
}

static void destroy_versioned(PyObject *capsule)
{
    run_quietly(delete_versioned, PyCapsule_GetPointer(capsule, TAKEN_TENSOR));
}

static DType dtype_of_tensor(DLDataType type)
{
    if (type.code >= strlen(DL_KINDS) || type.bits % 8 != 0 || type.lanes != 1)
        return DTYPE_COUNT;
    return dtype_find(DL_KINDS[type.code], type.bits / 8);
}

/* (device, address, dtype, shape, strides or None, writeable) */
static PyObject *read_tensor(const DLTensor *tensor, uint64_t flags)
{
    if (tensor->ndim < 0 || tensor->ndim > MAX_DIMS || (tensor->ndim > 0 && !tensor->shape))
        return PyErr_Format(PyExc_BufferError, "the DLPack tensor is malformed: it has %d axes%s",
                            tensor->ndim, tensor->shape ? "" : " and no shape");
    DType dtype = dtype_of_tensor(tensor->dtype);
    if (dtype == DTYPE_COUNT)
        return PyErr_Format(PyExc_BufferError,
                            "cudarray has no dtype for DLPack's type code %d with %d bits and %d "
                            "lanes: convert the array first",
                            tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
    unsigned long long address = tensor->data ? (uintptr_t)tensor->data + tensor->byte_offset : 0;
    return Py_BuildValue("(ii)KONNN", tensor->device.type, tensor->device.id, address,
                         descriptor_of(dtype), tuple_of_integers(tensor->shape, tensor->ndim, 1),
                         tensor->strides ? tuple_of_integers(tensor->strides, tensor->ndim, 1)
                                         : Py_NewRef(Py_None),
                         PyBool_FromLong(!(flags & DL_READ_ONLY)));
}

static PyObject *read_versioned(const DLVersioned *managed)
{
    if (managed->major != DL_MAJOR_VERSION)
        return PyErr_Format(PyExc_BufferError, "the capsule is of DLPack %u.%u, not 1.x",
                            managed->major, managed->minor);
    return read_tensor(&managed->tensor, managed->flags);
}

static PyObject *refuse_capsule(PyObject *object)
{
    if (PyCapsule_IsValid(object, DL_USED DL_LEGACY_NAME) ||
        PyCapsule_IsValid(object, DL_USED DL_VERSIONED_NAME))
        return PyErr_Format(PyExc_BufferError, "the DLPack capsule has already been consumed");
    return PyErr_Format(PyExc_TypeError, "expected a DLPack capsule, not %R", object);
}

/* A capsule that is refused stays unconsumed, so its own destructor gives the tensor back. */
static PyObject *open_capsule(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    bool is_versioned = PyCapsule_IsValid(capsule, DL_VERSIONED_NAME);
    if (!is_versioned && !PyCapsule_IsValid(capsule, DL_LEGACY_NAME))
        return refuse_capsule(capsule);
    void *managed = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    /* A legacy tensor cannot say that it is immutable, as JAX's are. NumPy assumes so too. */
    PyObject *fields = is_versioned ? read_versioned(managed)
                                    : read_tensor(&((DLLegacy *)managed)->tensor, DL_READ_ONLY);
    if (!fields)
        return nullptr;
    PyObject *owner =
        PyCapsule_New(managed, TAKEN_TENSOR, is_versioned ? destroy_versioned : destroy_legacy);
    if (owner)
        PyCapsule_SetName(capsule,
                          is_versioned ? DL_USED DL_VERSIONED_NAME : DL_USED DL_LEGACY_NAME);
    return Py_BuildValue("NN", fields, owner);
}

/* The owner may reuse the memory on any stream. A failed wait shows at the next checked call. */
static void give_back(void *owner)
{
    if (driver_wait() < 0)
        PyErr_Clear();
    Py_DECREF((PyObject *)owner);
}

static void destroy_device_owner(PyObject *capsule)
{
    run_quietly(give_back, PyCapsule_GetPointer(capsule, DEVICE_OWNER));
}

/* Holds `owner` until our queued work has finished with its memory. */
static PyObject *hold_device_owner(PyObject *owner)
{
    PyObject *holder = PyCapsule_New(owner, DEVICE_OWNER, destroy_device_owner);
    if (holder)
        Py_INCREF(owner);
    return holder;
}

/* A kernel that followed a stray address would disable the GPU. */
static int check_on_our_gpu(const char *address)
{
    int ordinal = 0;
    CUresult result = driver.cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                   (CUdeviceptr)address);
    if (result == CUDA_ERROR_INVALID_VALUE)
        PyErr_Format(PyExc_BufferError, "the address %p is not in GPU memory", address);
    else if (result == CUDA_SUCCESS && ordinal != 0)
        PyErr_Format(PyExc_BufferError, "the memory is on GPU %d, and cudarray uses GPU 0",
                     ordinal);
    else
        return driver_check(result, "look up a GPU address");
    return -1;
}

static int check_device_span(const char *first, const Layout *layout, int size)
{
    Range span = layout_span(layout);
    gate_pass();
    if (driver_enter() < 0 || check_on_our_gpu(first + span.start * size) < 0)
        return -1;
    return check_on_our_gpu(first + span.end * size - 1);
}

static PyObject *borrow(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *device_name = nullptr;
    unsigned long long address = 0;
    PyObject *dtype_name = nullptr;
    PyObject *shape = nullptr;
    PyObject *strides = nullptr;
    PyObject *owner = nullptr;
    int writeable = 0;
    Device device = DEVICE_CPU;
    DType dtype = FLOAT64;
    LOCAL_LAYOUT(layout);
    if (!PyArg_ParseTuple(args, "OKOOOOp:borrow", &device_name, &address, &dtype_name, &shape,
                          &strides, &owner, &writeable) ||
        parse_device(device_name, &device) < 0 || parse_dtype(dtype_name, &dtype) < 0)
        return nullptr;
    layout.ndim = parse_integers(shape, layout.shape);
    if (layout.ndim < 0 || parse_integers(strides, layout.strides) < 0)
        return nullptr;
    char *first = (char *)address;
    if (device == DEVICE_CPU)
        return array_borrow(dtype, device, SIDE_HOST, first, &layout, owner, !writeable);
    PyObject *holder =
        check_device_span(first, &layout, itemsize(dtype)) < 0 ? nullptr : hold_device_owner(owner);
    PyObject *array =
        holder ? array_borrow(dtype, device, SIDE_DEVICE, first, &layout, holder, !writeable)
               : nullptr;
    Py_XDECREF(holder);
    return array;
}

const Topic borrow_topic = {
    .functions =
        (PyMethodDef[]){
            {"open_capsule", open_capsule, METH_O,
             DOC("open_capsule($module, capsule, /)",
                 "Consumes a DLPack capsule, and gives its tensor's fields and their owner.")},
            {"borrow", borrow, METH_VARARGS,
             DOC("borrow($module, device, address, dtype, shape, strides, owner, writeable, /)",
                 "An array over memory that `owner` keeps alive. The caller has checked that the "
                 "layout is sound and not empty.")},
            {nullptr},
        },
};
