#include "runtime/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the x86-64 ABI for thread-local storage. */
void *thread_local_address(const size_t module_and_offset[2]) __asm__("__tls_get_addr");

static size_t thread_local_bytes(const Elf64_Ehdr *header)
{
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz;
    }
    return 0;
}

const char *standin_image_load(Image *image, const void *bytes)
{
    const Elf64_Ehdr *header = bytes;
    if (strncmp(bytes, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64)
        return "it was not compiled by the stand-in's NVRTC";
    ssize_t size = (ssize_t)header->e_shoff + (ssize_t)header->e_shnum * header->e_shentsize;
    char path[] = OBJECT_CACHE "/image-XXXXXX";
    int file = mkstemp(path);
    if (file < 0)
        return "cannot write to " OBJECT_CACHE;
    bool written = write(file, bytes, size) == size;
    close(file);

    /* Images link to nothing, and find this library and libm in the global scope. */
    dlopen("libstandin.so", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    *image = (Image){.library = written ? dlopen(path, RTLD_NOW) : nullptr};
    unlink(path);
    if (!image->library)
        return written ? dlerror() : "cannot write to " OBJECT_CACHE;
    image->entries = dlsym(image->library, "standin_entries");
    while (image->entries && image->entries[image->entry_count].function)
        image->entry_count++;
    image->shared_bytes = thread_local_bytes(header);
    return nullptr;
}

void standin_image_unload(Image *image)
{
    dlclose(image->library);
}

void *standin_image_shared(const Image *image)
{
    size_t module_and_offset[2] = {};
    dlinfo(image->library, RTLD_DI_TLS_MODID, module_and_offset);
    return image->shared_bytes ? thread_local_address(module_and_offset) : nullptr;
}

const char *standin_entry_name(const StandinEntry *entry)
{
    Dl_info info;
    bool exported = dladdr(entry->function, &info) && info.dli_saddr == entry->function;
    return exported ? info.dli_sname : entry->expression;
}
