"""Builds the extension from cext/ and, with nvcc, a library from cuda/*.cu.

Objects are compiled in parallel and kept under build/. One is rebuilt when its command, its source
or a header it includes has changed. CC, CFLAGS and LDFLAGS are honoured, and come last.
"""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

EXTENSION = "cudarray._core"
CUB_LIBRARY = "libcudarray_cub"
OBJECTS = Path("build", f"objects-{sys.implementation.cache_tag}")

# Results must be NumPy's to the bit, so a product and a sum are never contracted.
C_FLAGS = [
    "-std=c2x",  # C23, by the name that the older GCC of a CUDA 13.0 machine knows too
    "-O3",
    "-DNDEBUG",
    "-Wall",
    "-Wextra",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fwrapv",
    "-fPIC",
    "-fno-plt",
    "-falign-loops=32",  # a short loop that straddles two cache lines can run at half speed
    "-flto=auto",  # a call from Python crosses many small functions in many files
    "-fvisibility=hidden",
    "-pthread",
]
# The run path is for the CUB library, which lies beside the extension.
C_LIBRARIES = ["-ldl", "-lpthread", "-lm", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"]

# A driver cannot translate the PTX of a later nvcc, so each family of GPUs has its machine code.
ARCHITECTURES = [75, 80, 90, 100, 120]
NVCC_FLAGS = [
    "-std=c++20",  # the newest that every nvcc of CUDA 13 has
    "-O3",
    "--fmad=false",
    "--threads=0",
    "--compiler-options=-fPIC,-fvisibility=hidden",
    "--generate-code=arch=compute_75,code=compute_75",
    *(f"--generate-code=arch=compute_{number},code=sm_{number}" for number in ARCHITECTURES),
]


def cuda_wheels() -> str:
    """What stands in for a Toolkit that is missing, or whose nvcc is too old for GCC 16."""
    code = b"".join(path.read_bytes() for path in Path("cext").rglob("*.[ch]"))
    # These are hundreds of megabytes each, so only those whose headers are used are fetched.
    libraries = {name.decode() for name in re.findall(rb"#include <(cublas|cufft|cusolver)", code)}
    parts = sorted({"cccl", "crt", "cudart", "nvcc", "nvrtc", "nvvm", *libraries})
    return f"cuda-toolkit[{','.join(parts)}]==13.5.*"


@functools.cache
def is_usable(root: Path) -> bool:
    """Whether `root` has CUDA 13, with an nvcc that accepts the C++ compiler."""
    header, nvcc = root / "include/cuda.h", root / "bin/nvcc"
    trial = [nvcc, "--preprocess", "--x=cu", os.devnull]
    return (
        all(path.is_file() for path in (header, nvcc, root / "include/nvrtc.h"))
        and re.search(rb"#define CUDA_VERSION 13\d{3}\b", header.read_bytes()) is not None
        and subprocess.run(trial, capture_output=True, check=False).returncode == 0
    )


def installed_toolkit() -> Path | None:
    """The CUDA 13 Toolkit at CUDA_HOME or CUDA_PATH if one is set, or else in the usual places."""
    if named := os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH"):
        roots = [Path(named)]
    else:
        nvcc = shutil.which("nvcc")
        roots = [Path(nvcc).resolve().parents[1]] if nvcc else []
        roots.append(Path("/usr/local/cuda"))
    return next(filter(is_usable, roots), None)


def cuda_root() -> Path:
    wheel_roots = (Path(entry, "nvidia/cu13") for entry in sys.path)
    root = installed_toolkit() or next(filter(is_usable, wheel_roots), None)
    if root is None:
        raise CompileError(
            "found no CUDA 13 whose nvcc runs with this machine's g++: install GCC 16 with g++, "
            f"and set CUDA_HOME or pip install '{cuda_wheels()}'"
        )
    return root


def environment_words(name: str, default: str = "") -> list[str]:
    return shlex.split(os.environ.get(name, default))


def c_string(data: bytes) -> str:
    """A literal for each line. Question marks are escaped because of trigraphs."""
    lines = (
        re.sub(rb'[^ -~]|["?\\]', lambda match: b"\\%03o" % ord(match[0]), line).decode()
        for line in data.splitlines(keepends=True) or [b""]
    )
    return "\n".join(f'    "{line}"' for line in lines)


def write_embedded_headers() -> Path:
    """Generates the tables of headers that cext/gpu/compile.h declares."""
    headers = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for root, pattern in (("cuda", "*.cuh"), ("cudarray/include", "**/*.*h"))
        for path in sorted(Path(root).glob(pattern))
    }
    names = ",\n".join(c_string(name.encode()) for name in headers)
    texts = ",\n".join(c_string(text) for text in headers.values())
    code = (
        f"const char *const embedded_names[] = {{\n{names}\n}};\n"
        f"const char *const embedded_texts[] = {{\n{texts}\n}};\n"
        f"const int embedded_count = {len(headers)};\n"
    )
    source = Path("build/embedded.c")
    if not source.exists() or source.read_text() != code:
        source.parent.mkdir(exist_ok=True)
        source.write_text(code)
    return source


def execute(command: list[str], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if subprocess.run([*command, "-o", str(target)], check=False).returncode != 0:
        raise CompileError(f"could not build {target}")


def is_current(target: Path, command: list[str]) -> bool:
    try:
        if Path(f"{target}.command").read_text() != shlex.join(command):
            return False
        # The compiler's make rule: "target: input input \", with spaces in names escaped.
        rule = Path(f"{target}.d").read_text().partition(":")[2].replace("\\\n", " ")
        inputs = (Path(word.replace("\\ ", " ")) for word in re.findall(r"(?:\\ |\S)+", rule))
        built = target.stat().st_mtime_ns
        return all(path.stat().st_mtime_ns < built for path in inputs)
    except FileNotFoundError:
        return False


def compile_object(compiler: list[str], source: Path) -> str:
    target = OBJECTS / f"{source}.o"
    command = [*compiler, "-MD", "-MF", f"{target}.d", "-c", str(source)]
    if not is_current(target, command):
        record = Path(f"{target}.command")
        record.unlink(missing_ok=True)
        execute(command, target)
        record.write_text(shlex.join(command))
    return str(target)


def compile_objects(compiler: list[str], sources: list[Path]) -> list[str]:
    longest_first = sorted(sources, key=lambda source: -source.stat().st_size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return sorted(pool.map(lambda source: compile_object(compiler, source), longest_first))


def build_core(sources: list[Path], target: Path) -> None:
    compiler = [*environment_words("CC", "cc"), *C_FLAGS, *environment_words("CFLAGS")]
    folders = (sysconfig.get_path("include"), np.get_include(), cuda_root() / "include")
    includes = ["-Icext", *(f"-isystem{folder}" for folder in folders)]
    objects = compile_objects([*compiler, *includes], [*sources, write_embedded_headers()])
    execute([*compiler, "-shared", *objects, *C_LIBRARIES, *environment_words("LDFLAGS")], target)


def build_cub_library(sources: list[Path], target: Path) -> None:
    root = cuda_root()
    nvcc = [str(root / "bin/nvcc"), *NVCC_FLAGS]
    objects = compile_objects(nvcc, sources)
    # nvcc looks for the run-time library in lib64, and NVIDIA's wheels have it in lib.
    execute([*nvcc, "--shared", "--cudart=static", f"-L{root / 'lib'}", *objects], target)


class Build(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = len(self.extensions)

    def get_ext_filename(self, fullname: str) -> str:
        if fullname.endswith(CUB_LIBRARY):  # not a module, so its name has no ABI tag
            return fullname.replace(".", "/") + ".so"
        return super().get_ext_filename(fullname)

    def build_extension(self, ext: Extension) -> None:
        build = build_core if ext.name == EXTENSION else build_cub_library
        build([Path(source) for source in ext.sources], Path(self.get_ext_fullpath(ext.name)))


SOURCES = {
    EXTENSION: sorted(map(str, Path("cext").rglob("*.c"))),
    f"cudarray.{CUB_LIBRARY}": sorted(map(str, Path("cuda").glob("*.cu"))),
}

setup(
    ext_modules=[Extension(name, sources) for name, sources in SOURCES.items() if sources],
    cmdclass={"build_ext": Build},
    setup_requires=[] if installed_toolkit() else [cuda_wheels()],
)
