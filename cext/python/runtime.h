/* The choice of device, and the functions that concern the library as a whole. */
#pragma once

#include "core/base.h"

/* "cpu" or "cuda"; None and nullptr mean the default. Starts the GPU if need be. */
int parse_device(PyObject *object, Device *device);

const char *device_name(Device device);

/* Gives the warning, once, if exports have been forcing uploads. Runs Python code. */
int warn_of_forced_uploads(void);
