/* Sorts, searches and tallies. The package composes NumPy's functions from them, and gives them
 * only C-contiguous arrays. Scratch memory is temporary arrays. */
#include "gpu/sort.h"
#include "core/gate.h"
#include "cpu/order.h"
#include "gpu/tally.h"
#include "python/job.h"
#include "python/libraries.h"
#include "python/topic.h"

static int rows_converter(PyObject *object, void *result)
{
    if (!array_converter(object, result))
        return 0;
    const View *view = &((Array *)object)->view;
    if (layout_size(&view->layout) > 0 && view->layout.ndim > 0 &&
        layout_is_contiguous(&view->layout, 'C'))
        return 1;
    PyErr_SetString(PyExc_ValueError, "expected C-contiguous rows that are not empty");
    return 0;
}

static int dense_converter(PyObject *object, void *result)
{
    return rows_converter(object, result) && packed_array_converter(object, result);
}

static int64_t size_of(const Array *array)
{
    return layout_size(&array->view.layout);
}

static int64_t row_length(const Array *array)
{
    return array->view.layout.shape[array->view.layout.ndim - 1];
}

static PyObject *merge_sort(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *array = nullptr;
    int indexed = 0;
    if (!PyArg_ParseTuple(args, "O&p:merge_sort", dense_converter, &array, &indexed))
        return nullptr;
    MergeSort sort = {.dtype = array->view.dtype,
                      .rows = size_of(array) / row_length(array),
                      .length = row_length(array),
                      .indexed = indexed};
    int passes = merge_pass_count(&sort);
    Job job = {};
    int input = job_input(&job, array);
    int keys[2] = {NONE, NONE};
    int indices[2] = {NONE, NONE};
    for (int i = 0; i < 2 && i <= passes; i++) {
        if (!indexed || i == 1 || passes > 1)
            keys[i] = job_output(&job, sort.dtype, &array->view.layout);
        if (indexed)
            indices[i] = job_output(&job, INT64, &array->view.layout);
    }
    int status = -1;
    if (job_begin(&job)) {
        sort.input = job_data(&job, input);
        for (int i = 0; i < 2; i++) {
            sort.keys[i] = job_data(&job, keys[i]);
            sort.indices[i] = job_data(&job, indices[i]);
        }
        status = gpu_merge_sort(&sort);
    }
    return job_end(&job, status, indexed ? indices[0] : keys[0]);
}

static PyObject *argsort_on_host(PyObject *Py_UNUSED(module), PyObject *object)
{
    Array *array = nullptr;
    if (!rows_converter(object, (void *)&array))
        return nullptr;
    if (is_complex(array->view.dtype))
        return PyErr_Format(PyExc_TypeError, "expected real numbers");
    Argsort sort = {.dtype = array->view.dtype,
                    .rows = size_of(array) / row_length(array),
                    .length = row_length(array)};
    Job job = {.is_on_host = true};
    int input = job_input(&job, array);
    int indices = job_output(&job, INT64, &array->view.layout);
    int scratch = job_vector(&job, INT64, argsort_scratch_words(&sort));
    if (job_begin(&job)) {
        sort.input = job_data(&job, input);
        sort.indices = (int64_t *)job_data(&job, indices);
        sort.scratch = (int64_t *)job_data(&job, scratch);
        cpu_argsort(&sort);
    }
    return job_end(&job, 0, indices);
}

static int describe_radix_sort(RadixSort *sort, const Array *keys, const Array *payload)
{
    static const DType key_dtypes[] = {[RADIX_FLOAT32] = FLOAT32,
                                       [RADIX_FLOAT64] = FLOAT64,
                                       [RADIX_UINT32] = UINT32,
                                       [RADIX_UINT64] = UINT64};
    DType dtype = keys->view.dtype;
    while (sort->key < RADIX_UINT64 && key_dtypes[sort->key] != dtype)
        sort->key++;
    sort->count = row_length(keys);
    sort->has_payload = payload != nullptr;
    bool has_bits = sort->first_bit >= 0 && sort->first_bit < sort->end_bit &&
                    sort->end_bit <= 8 * itemsize(dtype);
    bool payload_fits = !payload || (is_integer(dtype) && payload->view.dtype == INT64 &&
                                     layout_same_shape(&keys->view.layout, &payload->view.layout));
    if (key_dtypes[sort->key] == dtype && has_bits && payload_fits)
        return gpu_radix_sort_measure(sort);
    PyErr_Format(PyExc_ValueError, "there is no such radix sort of %s", dtypes[dtype].name);
    return -1;
}

static PyObject *radix_sort(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *keys = nullptr;
    Array *payload = nullptr;
    RadixSort sort = {};
    if (!PyArg_ParseTuple(args, "O&ii|O&:radix_sort", dense_converter, &keys, &sort.first_bit,
                          &sort.end_bit, dense_converter, &payload))
        return nullptr;
    gate_pass();
    if (describe_radix_sort(&sort, keys, payload) < 0)
        return nullptr;
    Job job = {};
    int old_keys = job_input(&job, keys);
    int old_payload = job_input(&job, payload);
    int new_keys = job_output(&job, keys->view.dtype, &keys->view.layout);
    int new_payload = payload ? job_output(&job, INT64, &keys->view.layout) : NONE;
    int scratch = job_vector(&job, UINT8, max64((int64_t)sort.scratch_bytes, 1));
    int status = -1;
    if (job_begin(&job)) {
        sort.keys = job_data(&job, old_keys);
        sort.payload = (int64_t *)job_data(&job, old_payload);
        sort.sorted_keys = job_data(&job, new_keys);
        sort.sorted_payload = (int64_t *)job_data(&job, new_payload);
        sort.scratch = job_data(&job, scratch);
        status = gpu_radix_sort(sort, size_of(keys) / sort.count);
    }
    if (!payload)
        return job_end(&job, status, new_keys);
    PyObject *moved = job.has_begun ? Py_NewRef(job.arrays[new_payload]) : nullptr;
    PyObject *sorted = job_end(&job, status, new_keys);
    PyObject *pair = sorted ? PyTuple_Pack(2, sorted, moved) : nullptr;
    Py_XDECREF(sorted);
    Py_XDECREF(moved);
    return pair;
}

static PyObject *search_sorted(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *sorted = nullptr;
    Array *values = nullptr;
    int after_ties = 0;
    int on_host = 0;
    if (!PyArg_ParseTuple(args, "O&O&pp:search_sorted", rows_converter, &sorted, rows_converter,
                          &values, &after_ties, &on_host))
        return nullptr;
    DType dtype = values->view.dtype;
    Device device = view_device(&values->view);
    if (sorted->view.dtype != dtype || view_device(&sorted->view) != device ||
        (on_host ? is_complex(dtype) : device == DEVICE_CPU))
        return PyErr_Format(PyExc_TypeError, "expected two arrays of one dtype that suit the side");
    Job job = {.is_on_host = on_host};
    int haystack = job_input(&job, sorted);
    int needles = job_input(&job, values);
    int places = job_output(&job, INT64, &values->view.layout);
    int keys = on_host ? job_vector(&job, INT64, size_of(sorted)) : NONE;
    int status = 0;
    if (job_begin(&job)) {
        Search search = {job_data(&job, haystack), job_data(&job, needles), job_data(&job, places),
                         size_of(sorted), size_of(values)};
        if (on_host)
            cpu_search_sorted(search, dtype, after_ties, (int64_t *)job_data(&job, keys));
        else
            status = gpu_search_sorted(search, dtype, after_ties);
    }
    return job_end(&job, status, places);
}

static PyObject *tally(PyObject *Py_UNUSED(module), PyObject *args)
{
    Array *bins = nullptr;
    Array *weights = nullptr;
    long long bin_count = 0;
    if (!PyArg_ParseTuple(args, "O&L|O&:tally", dense_converter, &bins, &bin_count, dense_converter,
                          &weights))
        return nullptr;
    DType dtype = weights ? weights->view.dtype : INT64;
    if (!is_integer(bins->view.dtype) || bin_count < 1 || (dtype != INT64 && dtype != FLOAT64) ||
        (weights && size_of(weights) != size_of(bins)))
        return PyErr_Format(PyExc_ValueError, "expected integer bins, each with a 64-bit weight");
    Job job = {};
    int chosen = job_input(&job, bins);
    int amounts = job_input(&job, weights);
    int totals = job_vector(&job, dtype, bin_count);
    int scratch =
        dtype == FLOAT64 ? job_vector(&job, INT64, bin_count * TALLY_SCRATCH_WORDS) : NONE;
    int status = -1;
    if (job_begin(&job)) {
        status = gpu_tally(&(Tally){.bin_dtype = bins->view.dtype,
                                    .dtype = dtype,
                                    .bins = job_data(&job, chosen),
                                    .weights = job_data(&job, amounts),
                                    .totals = job_data(&job, totals),
                                    .scratch = job_data(&job, scratch),
                                    .count = size_of(bins),
                                    .bin_count = bin_count});
    }
    return job_end(&job, status, totals);
}

const Topic sort_topic = {
    .functions =
        (PyMethodDef[]){
            {"merge_sort", merge_sort, METH_VARARGS,
             DOC("merge_sort($module, rows, indexed, /)",
                 "The rows sorted stably, or the indices that sort them.")},
            {"argsort_on_host", argsort_on_host, METH_O,
             DOC("argsort_on_host($module, rows, /)", "The indices that sort real rows stably.")},
            {"radix_sort", radix_sort, METH_VARARGS,
             DOC("radix_sort($module, keys, first_bit, end_bit, payload=..., /)",
                 "Each row of `keys`, and of `payload`, in the stable order of the keys' bits.")},
            {"search_sorted", search_sorted, METH_VARARGS,
             DOC("search_sorted($module, sorted, values, after_ties, on_host, /)",
                 "Where each value belongs in `sorted`.")},
            {"tally", tally, METH_VARARGS,
             DOC("tally($module, bins, bin_count, weights=..., /)",
                 "The count, or the sum of the weights, in each bin.")},
            {nullptr},
        },
};
