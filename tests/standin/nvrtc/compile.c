/* Runs the host compiler. Its results are kept under a hash of all that goes into them. */
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nvrtc/program.h"
#include "nvrtc/syntax.h"
#include "runtime/image.h"

/* The options that change nothing here. */
static const char *const IGNORED_OPTIONS[] = {
    "--fmad=",
    "-fmad=",
    "--device-as-default-execution-space",
    "-default-device",
    "--disable-warnings",
    "--minimal",
    "--no-cache",
    "-w",
    "--use_fast_math",
    "-use_fast_math",
    "--generate-line-info",
    "-lineinfo",
    "--maxrregcount=",
    "-maxrregcount=",
    "--restrict",
    "-restrict",
    "--extra-device-vectorization",
    "--ftz=",
    "--prec-div=",
    "--prec-sqrt=",
    "--device-int128",
    "--diag-suppress=",
    "--minimal",
    "--no-source-include",
};

static const struct {
    const char *nvrtc;
    const char *host;
    const char *suffix;
} OPTIONS[] = {
    {"--gpu-architecture=sm_", "-D__CUDA_ARCH__=", "0"},
    {"-arch=sm_", "-D__CUDA_ARCH__=", "0"},
    {"--std=", "-std=", ""},
    {"-std=", "-std=", ""},
    {"--define-macro=", "-D", ""},
    {"-D", "-D", ""},
    {"--undefine-macro=", "-U", ""},
    {"-U", "-U", ""},
    {"--include-path=", "-I", ""},
    {"-I", "-I", ""},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool translate_option(const char *option, Strings *flags)
{
    for (size_t i = 0; i < COUNT(OPTIONS); i++) {
        if (starts_with(option, OPTIONS[i].nvrtc)) {
            const char *value = option + strlen(OPTIONS[i].nvrtc);
            strings_add(flags, format("%s%s%s", OPTIONS[i].host, value, OPTIONS[i].suffix));
            return true;
        }
    }
    for (size_t i = 0; i < COUNT(IGNORED_OPTIONS); i++) {
        if (starts_with(option, IGNORED_OPTIONS[i]))
            return true;
    }
    return false;
}

/* FNV-1a, with the terminator, so that the boundaries between texts count. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    while (*text++);
    return hash;
}

static uint64_t hash_program(const Program *program)
{
    uint64_t hash = hash_text(hash_text(FINGERPRINT, program->source), program->name);
    const Strings lists[] = {program->header_names, program->header_texts, program->options,
                             program->expressions};
    for (size_t list = 0; list < COUNT(lists); list++) {
        for (int i = 0; i < lists[list].count; i++)
            hash = hash_text(hash, lists[list].items[i]);
        hash = hash_text(hash, "");
    }
    return hash;
}

static char *join_lines(Strings lines)
{
    char *text = format("%s", "");
    for (int i = 0; i < lines.count; i++) {
        LOCAL *before = text;
        text = format("%s%s\n", before, lines.items[i]);
    }
    return text;
}

/* Leaves what NVRTC was given where recording.py reads it. */
static void record(const Program *program, const char *root, uint64_t hash)
{
    LOCAL *folder = format("%s/%016" PRIx64, root, hash);
    LOCAL *options = join_lines(program->options);
    LOCAL *expressions = join_lines(program->expressions);
    write_file(folder, "source", program->source);
    write_file(folder, "options", options);
    write_file(folder, "expressions", expressions);
    LOCAL *headers = format("%s/headers", folder);
    for (int i = 0; i < program->header_names.count; i++)
        write_file(headers, program->header_names.items[i], program->header_texts.items[i]);
}

/* Runs a step of compile.sh, with its messages in the folder's log. */
static bool run_step(const char *step, const char *folder, Strings flags)
{
    const char *arguments[flags.count + 5];
    arguments[0] = "/bin/sh";
    arguments[1] = SHIM "/compile.sh";
    arguments[2] = step;
    arguments[3] = folder;
    for (int i = 0; i <= flags.count; i++)
        arguments[4 + i] = i < flags.count ? flags.items[i] : nullptr;
    char *environment[] = {"PATH=" TOOL_PATH, "LC_ALL=C", nullptr};
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, arguments[0], nullptr, nullptr, (char **)arguments, environment) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0;
}

static void write_unit(const Program *program, const char *folder, const char *ending)
{
    LOCAL *name = quote(program->name);
    LOCAL *source = rewrite_dynamic_shared(program->source);
    LOCAL *unit = format("#line 1 %s\n%s\n\n%s", name, source, ending);
    write_file(folder, "unit.cpp", unit);
}

/* The name expressions come first, in their order. */
static char *entry_table(const Program *program, const char *scanned)
{
    Strings names = {};
    for (int i = 0; i < program->expressions.count; i++)
        strings_add(&names, format("%s", program->expressions.items[i]));
    find_kernels(scanned, &names);
    for (int i = 0; i < names.count; i++) {
        LOCAL *name = names.items[i];
        LOCAL *quoted = quote(name);
        names.items[i] = format("standin::entry(%s, %s),", quoted, name);
    }
    LOCAL *rows = join_lines(names);
    strings_free(&names);
    return format("#line 1 \"name expressions\"\nStandinEntry standin_entries[] = {\n%s{}};\n",
                  rows);
}

/* A header that is written in PTX has a namesake in the shim's folder. */
static char *host_header(const char *name, const char *text)
{
    LOCAL *path = format(SHIM "/replacements/%s", name);
    char *replacement = read_file(path, nullptr);
    return replacement ? replacement : rewrite_dynamic_shared(text);
}

static bool build_in(const char *folder, const Program *program, Strings flags)
{
    LOCAL *headers = format("%s/headers", folder);
    for (int i = 0; i < program->header_names.count; i++) {
        const char *name = program->header_names.items[i];
        LOCAL *text = host_header(name, program->header_texts.items[i]);
        write_file(headers, name, text);
    }
    LOCAL *expanded = nullptr;
    if (needs_preprocessing(program->source)) {
        write_unit(program, folder, "");
        if (!run_step("preprocess", folder, flags))
            return false;
        LOCAL *path = format("%s/expanded", folder);
        expanded = read_file(path, nullptr);
    }
    LOCAL *table = entry_table(program, expanded ? expanded : program->source);
    write_unit(program, folder, table);
    return run_step("compile", folder, flags);
}

static void build(Program *program, Strings flags, const char *cached)
{
    char folder[] = OBJECT_CACHE "/build-XXXXXX";
    if (!mkdtemp(folder))
        return;
    bool built = build_in(folder, program, flags);
    LOCAL *result = format("%s/%s", folder, built ? "image" : "log");
    if (built) {
        program->image = read_file(result, &program->image_size);
        (void)rename(result, cached);
    } else {
        program->log = read_file(result, nullptr);
    }
    remove_tree(folder);
}

/* Loading also finds functions that are declared and never defined. */
static bool lower_names(Program *program)
{
    Image image;
    const char *problem = standin_image_load(&image, program->image);
    if (problem) {
        program->log = format("%s: error: %s\n", program->name, problem);
        return false;
    }
    for (int i = 0; i < program->expressions.count; i++)
        strings_add(&program->lowered_names, format("%s", standin_entry_name(&image.entries[i])));
    standin_image_unload(&image);
    return true;
}

nvrtcResult program_compile(Program *program)
{
    [[gnu::cleanup(strings_free)]] Strings flags = {};
    bool reads_files = false;
    for (int i = 0; i < program->options.count; i++) {
        if (!translate_option(program->options.items[i], &flags)) {
            program->log = format("error: unrecognized option %s\n", program->options.items[i]);
            return NVRTC_ERROR_INVALID_OPTION;
        }
        reads_files |= flags.count > 0 && starts_with(flags.items[flags.count - 1], "-I");
    }
    uint64_t hash = hash_program(program);
    const char *recordings = getenv("STANDIN_RECORD");
    if (recordings)
        record(program, recordings, hash);

    LOCAL *cached = format(OBJECT_CACHE "/%016" PRIx64 ".so", hash);
    if (!reads_files)
        program->image = read_file(cached, &program->image_size);
    if (!program->image)
        build(program, flags, cached);
    return program->image && lower_names(program) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}
