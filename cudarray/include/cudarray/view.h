// cudarray::view<T, N>: how an array reaches a kernel. C++17, for host and device code alike.
#pragma once

#ifndef __CUDACC_RTC__
#include <stdexcept>
#endif

#ifdef __CUDACC__
#define CUDARRAY_ANYWHERE __host__ __device__
#else
#define CUDARRAY_ANYWHERE
#endif

namespace cudarray
{

using index_t = long long;

namespace detail
{

// What cudarray.Kernel raises as an IndexError. cext/gpu/user_kernel.c declares the same structure.
struct index_failure {
    index_t happened;
    index_t index;
    index_t extent;
    index_t axis; // -1 for a flat index
};

#ifdef __CUDACC__
static __device__ index_failure *failure_report; // in host memory; set by cudarray.Kernel
static __device__ int failure_is_claimed;

// Ends the thread: any element returned in place of the missing one could lead it to a fault or an
// endless loop. Not inlined, so that the symbol table shows which kernels can fail.
static __device__ __noinline__ void fail_index_check(index_t index, index_t extent, int axis)
{
    if (!failure_report)
        __trap();
    if (atomicExch(&failure_is_claimed, 1) == 0)
        *failure_report = {1, index, extent, axis};
    asm volatile("exit;" ::: "memory");
}
#endif

CUDARRAY_ANYWHERE inline index_t checked(index_t index, index_t extent, [[maybe_unused]] int axis)
{
    if (index < 0 || index >= extent) {
#ifdef __CUDA_ARCH__
        fail_index_check(index, extent, axis);
#else
        throw std::out_of_range("cudarray::view::at: index out of bounds");
#endif
    }
    return index;
}

} // namespace detail

// Does not own its elements, and is passed by value. Like a pointer, it is read-only if its element
// type is const. Strides count elements, and may be negative or zero.
template <class Element, int Rank> class view
{
    static_assert(Rank >= 0 && Rank <= 64, "a view has from 0 to 64 axes");
    static constexpr int slots = Rank > 0 ? Rank : 1;

  public:
    using element_type = Element;
    static constexpr int ndim = Rank;

    view() = default;

    CUDARRAY_ANYWHERE view(Element *data, const index_t (&shape)[slots],
                           const index_t (&strides)[slots])
        : data_(data)
    {
        for (int axis = 0; axis < slots; axis++) {
            shape_[axis] = shape[axis];
            strides_[axis] = strides[axis];
        }
    }

    // Over contiguous elements in row-major order.
    CUDARRAY_ANYWHERE view(Element *data, const index_t (&shape)[slots]) : data_(data)
    {
        index_t stride = 1;
        for (int axis = slots - 1; axis >= 0; axis--) {
            shape_[axis] = shape[axis];
            strides_[axis] = stride;
            stride *= shape[axis];
        }
    }

    // A writable view converts to a read-only one.
    template <class Other, class = decltype(static_cast<Element (*)[1]>((Other (*)[1]) nullptr))>
    CUDARRAY_ANYWHERE view(const view<Other, Rank> &other)
        : view(other.data_, other.shape_, other.strides_)
    {
    }

    CUDARRAY_ANYWHERE Element *data() const
    {
        return data_;
    }

    CUDARRAY_ANYWHERE index_t shape(int axis) const
    {
        return shape_[axis];
    }

    CUDARRAY_ANYWHERE index_t stride(int axis) const
    {
        return strides_[axis];
    }

    CUDARRAY_ANYWHERE index_t size() const
    {
        index_t count = 1;
        for (int axis = 0; axis < Rank; axis++)
            count *= shape_[axis];
        return count;
    }

    CUDARRAY_ANYWHERE index_t nbytes() const
    {
        return size() * index_t(sizeof(Element));
    }

    // Whether the elements are data()[0] to data()[size() - 1], in row-major order.
    CUDARRAY_ANYWHERE bool is_contiguous() const
    {
        bool contiguous = true;
        index_t expected = 1;
        for (int axis = Rank - 1; axis >= 0; axis--) {
            contiguous &= shape_[axis] == 1 || strides_[axis] == expected;
            expected *= shape_[axis];
        }
        return contiguous || expected == 0;
    }

    template <class... Indexes> CUDARRAY_ANYWHERE Element &operator()(Indexes... indexes) const
    {
        static_assert(sizeof...(Indexes) == Rank, "give one index for each axis");
        [[maybe_unused]] int axis = 0;
        index_t offset = 0;
        ((offset += index_t(indexes) * strides_[axis++]), ...);
        return data_[offset];
    }

    // An element if there is one axis, and otherwise a view without the first.
    CUDARRAY_ANYWHERE decltype(auto) operator[](index_t index) const
    {
        static_assert(Rank > 0, "a view without axes has the one element v()");
        if constexpr (Rank <= 1) {
            return data_[index * strides_[0]];
        } else {
            view<Element, Rank - 1> row;
            row.data_ = data_ + index * strides_[0];
            for (int axis = 1; axis < Rank; axis++) {
                row.shape_[axis - 1] = shape_[axis];
                row.strides_[axis - 1] = strides_[axis];
            }
            return row;
        }
    }

    // Counts elements in row-major order, whatever the strides, as numpy.ndarray.flat does.
    CUDARRAY_ANYWHERE Element &flat(index_t position) const
    {
        if (Rank != 1 && is_contiguous())
            return data_[position];
        index_t offset = 0;
        for (int axis = Rank - 1; axis > 0; axis--) {
            offset += position % shape_[axis] * strides_[axis];
            position /= shape_[axis];
        }
        return data_[offset + position * strides_[0]];
    }

    // Checked access, by one index for each axis or by one flat index.
    template <class... Indexes> CUDARRAY_ANYWHERE Element &at(Indexes... indexes) const
    {
        if constexpr (sizeof...(Indexes) == 1 && Rank != 1) {
            return flat(detail::checked(index_t(indexes)..., size(), -1));
        } else {
            [[maybe_unused]] int axis = 0;
            ((detail::checked(index_t(indexes), shape_[axis], axis), axis++), ...);
            return (*this)(indexes...);
        }
    }

    CUDARRAY_ANYWHERE Element &front() const
    {
        return *data_;
    }

    CUDARRAY_ANYWHERE Element &back() const
    {
        index_t offset = 0;
        for (int axis = 0; axis < Rank; axis++)
            offset += (shape_[axis] - 1) * strides_[axis];
        return data_[offset];
    }

  private:
    template <class, int> friend class view;

    // cext/python/kernel_arguments.c writes these.
    Element *data_;
    index_t shape_[slots];
    index_t strides_[slots];
};

} // namespace cudarray

#undef CUDARRAY_ANYWHERE
