/* The call beneath cudarray.fft. */
#include "gpu/fourier.h"
#include "driver/cufft.h"
#include "graph/access.h"
#include "python/libraries.h"
#include "python/topic.h"

static bool has_dtypes_of_cufft(const Transform *transform)
{
    DType component = component_dtype(transform->source);
    return (component == FLOAT32 || component == FLOAT64) &&
           component == component_dtype(transform->target) &&
           (is_complex(transform->source) || is_complex(transform->target));
}

/* Completes the transform, whose dtypes and rank are set, and gives `result` its shape. */
static bool describe(Transform *transform, Layout *result, const Layout *source,
                     const int64_t *lengths)
{
    int first = source->ndim - (int)transform->rank;
    if (transform->rank < 1 || transform->rank > MAX_TRANSFORM_RANK || first < 0)
        return false;
    transform->count = 1;
    for (int axis = 0; axis < first; axis++) {
        transform->count *= source->shape[axis];
        layout_append(result, source->shape[axis], 0);
    }
    for (int axis = first; axis < source->ndim; axis++) {
        int64_t length = lengths[axis - first];
        int64_t halved = axis == source->ndim - 1 ? length / 2 + 1 : length;
        if (length < 1 || source->shape[axis] != (is_complex(transform->target) ? length : halved))
            return false;
        transform->lengths[axis - first] = length;
        layout_append(result, is_complex(transform->source) ? length : halved, 0);
    }
    return true;
}

static PyObject *run(const Transform *transform, bool inverse, Array *source, Array *result)
{
    Access accesses[] = {{.view = &source->view,
                          .mode = is_complex(transform->target) ? ACCESS_READ : ACCESS_UPDATE},
                         {.view = &result->view, .mode = ACCESS_OVERWRITE}};
    if (accesses_begin(accesses, 2, SIDE_DEVICE) < 0)
        return nullptr;
    uintptr_t alignment = (uintptr_t)2 * itemsize(component_dtype(transform->source));
    bool is_aligned = (uintptr_t)accesses[0].data % alignment == 0;
    int status =
        is_aligned ? fourier_run(transform, inverse, accesses[0].data, accesses[1].data) : 0;
    stats.kernels += is_aligned && status == 0;
    if (accesses_end(accesses, 2, SIDE_DEVICE, status) < 0)
        return nullptr;
    return Py_NewRef(is_aligned ? (PyObject *)result : Py_None);
}

static PyObject *fourier(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *source = nullptr;
    PyObject *given_lengths = nullptr;
    PyObject *dtype = nullptr;
    int inverse = 0;
    if (!PyArg_ParseTuple(args, "O&OOp:fourier", packed_array_converter, &source, &given_lengths,
                          &dtype, &inverse))
        return nullptr;
    int64_t lengths[MAX_DIMS];
    Transform transform = {.source = source->view.dtype,
                           .rank = parse_integers(given_lengths, lengths)};
    if (transform.rank < 0 || parse_dtype(dtype, &transform.target) < 0)
        return nullptr;
    LOCAL_LAYOUT(layout);
    if (!has_dtypes_of_cufft(&transform) ||
        !describe(&transform, &layout, &source->view.layout, lengths))
        return PyErr_Format(PyExc_ValueError, "cuFFT has no transform of %s %s to %s of lengths %R",
                            dtypes[transform.source].name, shape_text(&source->view.layout).text,
                            dtypes[transform.target].name, given_lengths);
    if (library_require(&cufft_library) < 0)
        return nullptr;
    Array *room = library_result(transform.target, DEVICE_CUDA, &layout);
    PyObject *result = room ? run(&transform, inverse, source, room) : nullptr;
    Py_XDECREF(room);
    return result;
}

const Topic fourier_topic = {
    .functions =
        (PyMethodDef[]){
            {"fourier", fourier, METH_VARARGS,
             DOC("fourier($module, a, lengths, dtype, inverse, /)",
                 "cuFFT's unscaled transform of the last axes.")},
            {nullptr},
        },
};
