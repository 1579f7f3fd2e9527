#include <stdlib.h>
#include <string.h>

#include "nvrtc/program.h"
#include "runtime/control.h"

/* The product's kernel cache is keyed on the version, so this one is no real NVRTC's, and changes
 * with the shim. */
nvrtcResult nvrtcVersion(int *major, int *minor)
{
    standin_count(CALL_OTHER);
    *major = (int)standin_control.compiler_major;
    *minor = 100000 + FINGERPRINT % 900000;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
#define NAMED(name)                                                                                \
    case name:                                                                                     \
        return #name
    switch (result) {
        NAMED(NVRTC_SUCCESS);
        NAMED(NVRTC_ERROR_OUT_OF_MEMORY);
        NAMED(NVRTC_ERROR_INVALID_INPUT);
        NAMED(NVRTC_ERROR_INVALID_OPTION);
        NAMED(NVRTC_ERROR_COMPILATION);
        NAMED(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
        NAMED(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
        NAMED(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
        NAMED(NVRTC_ERROR_INTERNAL_ERROR);
    default:
        return "NVRTC_ERROR unknown";
    }
}

static Strings copy_strings(const char *const *items, int count)
{
    Strings strings = {};
    for (int i = 0; i < count; i++)
        strings_add(&strings, format("%s", items[i]));
    return strings;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *created, const char *source, const char *name,
                               int header_count, const char *const *texts, const char *const *names)
{
    if (!source || header_count < 0)
        return NVRTC_ERROR_INVALID_INPUT;
    Program *program = calloc(1, sizeof *program);
    if (!program)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    program->source = format("%s", source);
    program->name = format("%s", name && *name ? name : "default_program");
    program->header_names = copy_strings(names, header_count);
    program->header_texts = copy_strings(texts, header_count);
    *created = program;
    return NVRTC_SUCCESS;
}

static void forget_compilation(Program *program)
{
    strings_free(&program->options);
    strings_free(&program->lowered_names);
    free(program->log);
    free(program->image);
    program->log = program->image = nullptr;
    program->image_size = 0;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *destroyed)
{
    Program *program = *destroyed;
    if (!program)
        return NVRTC_ERROR_INVALID_PROGRAM;
    forget_compilation(program);
    strings_free(&program->header_names);
    strings_free(&program->header_texts);
    strings_free(&program->expressions);
    free(program->source);
    free(program->name);
    free(program);
    *destroyed = nullptr;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *const expression)
{
    if (program->image)
        return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    strings_add(&program->expressions, format("%s", expression));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    forget_compilation(program);
    program->options = copy_strings(options, count);
    nvrtcResult planned = standin_count(CALL_COMPILE);
    return planned ? planned : program_compile(program);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *const expression,
                                const char **name)
{
    if (!program->image)
        return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    for (int i = 0; i < program->lowered_names.count; i++) {
        if (strcmp(program->expressions.items[i], expression) == 0) {
            *name = program->lowered_names.items[i];
            return NVRTC_SUCCESS;
        }
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size)
{
    *size = (program->log ? strlen(program->log) : 0) + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
    const char *text = program->log ? program->log : "";
    memcpy(log, text, strlen(text) + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    *size = program->image_size;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    if (program->image)
        memcpy(cubin, program->image, program->image_size);
    return NVRTC_SUCCESS;
}
