/* The binary interface of DLPack 1.x, as far as cudarray uses it. */
#pragma once

#include <stdint.h>

enum {
    DL_MAJOR_VERSION = 1, /* another one may lay out everything after the deleter differently */
    DL_MINOR_VERSION = 0
};

enum {
    DL_CPU = 1,
    DL_CUDA = 2
};

enum {
    DL_READ_ONLY = 1,
    DL_IS_COPIED = 2
};

/* NumPy's kind letter for each of DLPack's type codes. 3 is an opaque handle and 4 is bfloat. */
#define DL_KINDS "iuf--cb"

typedef struct {
    int32_t type;
    int32_t id;
} DLDevice;

typedef struct {
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
} DLDataType;

typedef struct {
    void *data;
    DLDevice device;
    int32_t ndim;
    DLDataType dtype;
    int64_t *shape;
    int64_t *strides; /* in elements; nullptr means C order */
    uint64_t byte_offset;
} DLTensor;

/* What producers hand over, from before version 1 and since. `deleter` may be nullptr. */
typedef struct DLLegacy {
    DLTensor tensor;
    void *context;
    void (*deleter)(struct DLLegacy *self);
} DLLegacy;

typedef struct DLVersioned {
    uint32_t major;
    uint32_t minor;
    void *context;
    void (*deleter)(struct DLVersioned *self);
    uint64_t flags;
    DLTensor tensor;
} DLVersioned;

/* The names of their capsules. A consumer adds the prefix when it takes over calling `deleter`. */
#define DL_LEGACY_NAME "dltensor"
#define DL_VERSIONED_NAME "dltensor_versioned"
#define DL_USED "used_"
